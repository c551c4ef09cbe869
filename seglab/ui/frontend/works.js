// The list of this browser's works, in the header's menu.

import { button, element } from "./dom.js";
import * as journal from "./journal.js";
import * as scene from "./scene.js";
import * as storage from "./storage.js";

const THUMBNAIL_SIDE = 96;

export const when = ({ time }) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

const menu = () => document.querySelector("[data-works]")?.closest("details");

export function openList() {
  menu().open = true;
}

function turnTo(id) {
  menu().open = false;
  if (id !== storage.now.work) journal.show(id);
}

/** The copy that this browser has already, or else a new one. */
export function openLesson(name) {
  const copy = storage.works().find(({ origin }) => origin === `the lesson ${name}`);
  if (copy && copy.id !== storage.now.work) journal.show(copy.id);
  storage.closeOffer();
  journal.dispatch({ do: "open_lesson", name, id: storage.randomId() });
}

function remove({ id }, title) {
  if (!confirm(`Delete “${title}” with its photos from this browser?`)) return;
  if (id === storage.now.work) journal.show();
  storage.deleteWork(id);
}

function entry(work) {
  const [title, isShown] = [work.title ?? "Earlier work", work.id === storage.now.work];
  const about = [isShown && "Shown", when(work), work.origin && `from ${work.origin}`].filter(Boolean).join(" · ");
  const picture = work.thumbnail ? element("img", { src: work.thumbnail.uri, alt: "" }) : element("i");
  const text = element("span", {}, element("b", {}, title), element("small", {}, about));
  const open = element("button", { type: "button", className: "work", onclick: () => turnTo(work.id) }, picture, text);
  const bin = Object.assign(
    button("", () => remove(work, title), "icon plain"),
    { ariaLabel: `Delete ${title}` },
  );
  [open.ariaCurrent, bin.dataset.icon] = [isShown, "delete"];
  return element("div", { className: "row" }, open, bin);
}

/** Only while it is open: the next person at this computer sees no name or photo unasked. */
function fillList() {
  const entries = menu()?.open ? [...storage.works().map(entry), button("New work", () => turnTo())] : [];
  document.querySelector("[data-works]")?.replaceChildren(...entries);
}

function keepThumbnail() {
  const [{ cover, thumbnail }, shown] = [storage.record(), scene.now.scene];
  if (shown.photo !== cover || thumbnail?.photo === cover) return;
  const { image } = shown.pictures[0];
  const canvas = element("canvas", { width: THUMBNAIL_SIDE, height: THUMBNAIL_SIDE });
  const side = Math.min(image.width, image.height);
  const corner = [(image.width - side) / 2, (image.height - side) / 2];
  canvas.getContext("2d").drawImage(image, ...corner, side, side, 0, 0, THUMBNAIL_SIDE, THUMBNAIL_SIDE);
  storage.setThumbnail({ photo: cover, uri: canvas.toDataURL("image/jpeg", 0.6) });
}

addEventListener("toggle", ({ target }) => target === menu() && fillList(), true);
storage.events.addEventListener("change", () => menu()?.open && fillList());
scene.events.addEventListener("arrived", keepThumbnail);
