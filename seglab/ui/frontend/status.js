// What the browser itself has to say: progress, a lost connection, storage trouble, and earlier work.

import { button, element } from "./dom.js";
import * as files from "./files.js";
import * as journal from "./journal.js";
import * as storage from "./storage.js";
import * as transfers from "./transfers.js";
import { openList, when } from "./works.js";

const MOST_LINES = 3;
const FLASH_MS = 3000;
const toast = document.body.appendChild(element("div", { className: "status", role: "status", hidden: true }));
const banner = element("div", { className: "banner" });
let bannerShows;

let flashed = [];
let flashing;

/** Confirm something for a moment. */
function flash(text) {
  flashed = text ? [{ text, isDone: true }] : [];
  clearTimeout(flashing);
  if (text) flashing = setTimeout(flash, FLASH_MS);
  showStatus();
}

function lines() {
  if (!journal.link.connected)
    return [{ text: "No connection. You can go on: your changes will follow.", isDone: true }];
  const { status, transfers: running } = transfers.activity;
  const all = [...flashed, ...[...running.values()].filter((job) => job.text), ...status];
  const asked = journal.ownPending().some((action) => ["download", "upload"].includes(action.do));
  return asked && !all.length ? [{ text: "Waiting for the server" }] : all.slice(0, MOST_LINES);
}

function showStatus() {
  const shown = lines();
  toast.hidden = !shown.length;
  while (toast.children.length > shown.length) toast.lastChild.remove();
  shown.forEach(({ text, done, isDone }, index) => {
    const line = toast.children[index] ?? toast.appendChild(element("div", {}, element("span"), element("progress")));
    line.firstChild.textContent = line.lastChild.ariaLabel = text;
    line.lastChild.style.display = isDone ? "none" : "";
    if (typeof done === "number") line.lastChild.value = done;
    else line.lastChild.removeAttribute("value");
  });
  const { watching, transfers: running } = transfers.activity;
  document.body.dataset.busy = String(journal.link.awaiting || watching || running.size > 0);
}

function offer(work) {
  return element(
    "div",
    { className: "notice row" },
    element("span", {}, `This browser has work from ${when(work)}`),
    button("Continue it", () => journal.show(work.id), "primary"),
    ...(storage.works().length > 1 ? [button("Choose another", openList)] : []),
    button("Not now", storage.closeOffer),
  );
}

function showBanner() {
  const earlier = storage.offered();
  const warnings = [journal.link.refusal].filter(Boolean);
  if (storage.trouble.refused)
    warnings.push("This browser will not keep your work. Press Save work, or make room by deleting some under Works.");
  else if (files.trouble.refused)
    warnings.push("This browser will not keep your photos. After a reload you will have to upload them again.");
  const showing = JSON.stringify([earlier?.id, warnings]);
  if (showing === bannerShows) return;
  bannerShows = showing;
  const notices = warnings.map((text) => element("div", { className: "notice warning", role: "alert" }, text));
  banner.replaceChildren(...(earlier ? [offer(earlier)] : []), ...notices);
}

/** @type {Map<string, number>} When each of the server's messages came on screen, by the action that dismisses it. */
let seen = new Map();
const dismissers = () => [...document.querySelectorAll(".st-key-notices [data-act]")];

new MutationObserver(() => {
  seen = new Map(dismissers().map(({ dataset: { act } }) => [act, seen.get(act) ?? performance.now()]));
}).observe(document.body, { childList: true, subtree: true, characterData: true });

// A message is about the user's last step. It leaves with the page, or with the next step once there was time to read it.
function dismissOld({ target, isTrusted }) {
  if (!isTrusted || target.closest(".st-key-notices")) return;
  for (const each of dismissers())
    if (target.closest("a") || performance.now() - seen.get(each.dataset.act) > FLASH_MS) each.click();
}

addEventListener("click", dismissOld, true);

export function mountBanner(parent) {
  parent.append(banner);
  showBanner();
}

journal.events.addEventListener("change", () => (journal.link.told ? flash(journal.link.told) : showStatus()));
transfers.events.addEventListener("change", showStatus);
for (const { events } of [storage, files]) events.addEventListener("change", showBanner);
showStatus();
