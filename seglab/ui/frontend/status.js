// What the browser itself has to say: progress, a lost connection, storage trouble, and earlier work.

import { button, element } from "./dom.js";
import * as journal from "./journal.js";
import * as storage from "./storage.js";
import * as transfers from "./transfers.js";

const MOST_LINES = 3;
const toast = document.body.appendChild(element("div", { className: "status", role: "status", hidden: true }));
const banner = element("div", { className: "banner" });
let bannerShows;

let flashed = [];

/** Confirm something for a moment. */
export function flash(text) {
  flashed = [{ text, isDone: true }];
  showStatus();
  setTimeout(() => {
    flashed = [];
    showStatus();
  }, 2500);
}

function lines() {
  if (!journal.link.connected) return [{ text: "No connection. You can go on: your changes will follow." }];
  const { status, transfers: running } = transfers.activity;
  const all = [...flashed, ...[...running.values()].filter((job) => job.text), ...status];
  const asked = storage.record.pending.some((action) => ["download", "upload"].includes(action.do));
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
  document.body.dataset.busy = journal.link.awaiting || watching || running.size > 0;
}

function offer(earlier) {
  const when = ({ time }) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const options = earlier.map((work) => new Option(when(work), work.id));
  const choice = element("select", { ariaLabel: "Earlier work" }, ...options);
  const decline = () => {
    storage.closeOffer();
    showBanner();
  };
  return element(
    "div",
    { className: "notice row" },
    element("span", {}, "This browser has work from ", earlier.length > 1 ? choice : when(earlier[0])),
    button("Continue it", () => storage.continueWork(choice.value), "primary"),
    button("Not now", decline),
  );
}

function showBanner() {
  const earlier = storage.earlierWork();
  const warnings = [journal.link.refusal].filter(Boolean);
  if (storage.trouble.record)
    warnings.push("This browser will not keep your work. Press Save work before you close or reload the tab.");
  else if (storage.trouble.files)
    warnings.push("This browser will not keep your photos. After a reload you will have to upload them again.");
  const showing = JSON.stringify([earlier.map((work) => work.id), warnings]);
  if (showing === bannerShows) return;
  bannerShows = showing;
  const notices = warnings.map((text) => element("div", { className: "notice warning", role: "alert" }, text));
  banner.replaceChildren(...(earlier.length ? [offer(earlier)] : []), ...notices);
}

export function mountBanner(parent) {
  parent.append(banner);
  showBanner();
}

journal.events.addEventListener("change", showStatus);
transfers.events.addEventListener("change", showStatus);
storage.events.addEventListener("change", showBanner);
showStatus();
