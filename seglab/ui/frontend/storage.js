// The works that this browser keeps in localStorage, which is written at once, even if a reload follows in the
// same instant. A work has one record, and each action that the record does not hold yet has a key of its own.
// So several tabs can share a work, and none ever writes over another's change.

import * as files from "./files.js";

const [WORK, ACTION] = ["seglab.work.", "seglab.action."];
const [SHOWN, LAST_TAB, OFFER] = ["seglab.tab", "seglab.previous", "seglab.offer"];
const NO_TAB = "0".repeat(32);
/** @type {WorkRecord} */
const BLANK = { state: null, revision: 0, blank: true, files: [] };
const IDLE_ACTIONS = ["set_view", "set_views", "place_start", "open_lesson", "download", "delivered", "dismiss"];
const DAY_MS = 86_400_000;

export const randomId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** Fires "change" when the list or `trouble` may have changed, "newer" when another tab has changed this tab's
 * work, and "erased" when one has deleted it. */
export const events = new EventTarget();
export const trouble = { refused: false };

/** @param {Action} action */
const isChange = (action) => !IDLE_ACTIONS.includes(action.do);
const announce = (type = "change") => events.dispatchEvent(new Event(type));

/** @type {<T>(work: () => T) => T | undefined} */
function attempt(work) {
  try {
    return work();
  } catch {
    return undefined; // the browser refuses storage, or has no room
  }
}

/** What localStorage would not take lasts as long as the page. */
const unstored = new Map();
let isErased = false;

/** @param {string} prefix */
const keys = (prefix) =>
  [...new Set([...(attempt(() => Object.keys(localStorage)) ?? []), ...unstored.keys()])].filter((key) =>
    key.startsWith(prefix),
  );
/** @param {string} key */
const read = (key) => unstored.get(key) ?? attempt(() => JSON.parse(localStorage.getItem(key) ?? "null"));
/** @type {(key: string, value: string) => void} */
const remember = (key, value) => attempt(() => sessionStorage.setItem(key, value));
/** @param {string} key */
const recall = (key) => attempt(() => sessionStorage.getItem(key));

/** @type {(key: string, value: WorkRecord | Action) => void} */
function write(key, value) {
  if (isErased) return;
  if (attempt(() => localStorage.setItem(key, JSON.stringify(value)) ?? true)) unstored.delete(key);
  else unstored.set(key, value);
  trouble.refused = unstored.size > 0;
  announce();
}

/** @param {string} key */
function drop(key) {
  unstored.delete(key);
  attempt(() => localStorage.removeItem(key));
}

/** The ids of the shown work, of this tab as long as it shows that, and of the tab before a reload. */
export const now = { work: recall(SHOWN) ?? randomId(), tab: randomId(), previous: recall(LAST_TAB) ?? NO_TAB };
let newest = BLANK;

/** The shown work's. A work that nobody has touched is not stored.
 * @returns {WorkRecord} */
export function record() {
  const stored = read(WORK + now.work);
  return stored && (stored.revision ?? 0) >= newest.revision ? stored : newest;
}

/** Each tab's in their order, and the tabs by who began first.
 * @returns {Action[]} */
export function actions(work = now.work) {
  const all = keys(`${ACTION}${work}.`).map(read).filter(Boolean);
  const starts = new Map(all.sort((a, b) => b.number - a.number).map(({ tab, time }) => [tab, time]));
  return all.sort((a, b) => starts.get(a.tab) - starts.get(b.tab) || a.number - b.number);
}

/** @param {Action} action */
const keyOf = ({ tab, number }) => `${ACTION}${now.work}.${tab}.${number}`;

/** @type {(action: Action, replaced?: Action) => void} */
export function addAction(action, replaced) {
  write(keyOf(action), action);
  if (replaced) drop(keyOf(replaced));
  if (!read(WORK + now.work)) write(WORK + now.work, { ...newest, time: Date.now() });
}

/** Take the server's record, if it sent one, and drop the actions that are now safe in it.
 * @type {(given: WorkRecord | undefined, applied: Applied) => void} */
export function confirm(given, applied) {
  const [key, before] = [WORK + now.work, record()];
  const done = actions().filter(({ tab, number }) => number <= applied[tab]);
  if (given) newest = given;
  if (given && given.revision >= (before.revision ?? 0) && (read(key) || !given.blank)) {
    const time = done.some(isChange) || !before.time ? Date.now() : before.time;
    write(key, { ...given, time, thumbnail: before.thumbnail });
  }
  for (const action of done) if (!unstored.has(key) || unstored.has(keyOf(action))) drop(keyOf(action));
  remember(LAST_TAB, now.tab);
  const ids = [...before.files, ...idsIn(done)];
  if (given && ids.some((id) => !given.files.includes(id))) files.keepOnly(usedFiles, ids);
}

/** @type {(listed: Action[]) => string[]} */
const idsIn = (listed) => listed.flatMap(({ value }) => [value].flat().flatMap((file) => file?.id ?? []));

/** @returns {Set<string>} */
export function usedFiles() {
  const records = [newest, ...keys(WORK).map(read)];
  return new Set([...records.flatMap((each) => each?.files ?? []), ...idsIn(keys(ACTION).map(read).filter(Boolean))]);
}

/** @param {WorkRecord["thumbnail"]} thumbnail */
export function setThumbnail(thumbnail) {
  const stored = read(WORK + now.work);
  if (stored) write(WORK + now.work, { ...stored, thumbnail });
}

/** Newest first, without those that hold nothing.
 * @returns {(WorkRecord & { id: string })[]} */
export function works() {
  return keys(WORK)
    .map((key) => ({ ...read(key), id: key.slice(WORK.length) }))
    .filter(({ id, blank, pending }) => !blank || [...actions(id), ...(pending ?? [])].some(isChange))
    .sort((a, b) => b.time - a.time);
}

/** @type {(id: string, given: WorkRecord) => void} */
export function addWork(id, given) {
  if (!read(WORK + id)) write(WORK + id, { ...given, time: Date.now() });
}

/** @param {string} work */
export function show(work) {
  Object.assign(now, { work, tab: randomId(), previous: NO_TAB });
  newest = BLANK;
  remember(SHOWN, work);
  closeOffer();
}

/** With its files, unless another work has them too.
 * @param {string} id */
export function deleteWork(id) {
  const ids = [id, ...(read(WORK + id)?.files ?? [])];
  for (const key of [WORK + id, ...keys(`${ACTION}${id}.`)]) drop(key);
  trouble.refused = unstored.size > 0;
  announce();
  return files.keepOnly(usedFiles, ids);
}

/** Remove every work, here and on the server. Nothing is stored after this. */
export function erase() {
  const ids = [now.work, ...keys(WORK).map((key) => key.slice(WORK.length)), ...usedFiles()];
  isErased = true;
  for (const key of [...keys(WORK), ...keys(ACTION)]) drop(key);
  for (const key of [SHOWN, LAST_TAB, OFFER]) attempt(() => sessionStorage.removeItem(key));
  return files.keepOnly(() => new Set(), ids);
}

let isOfferClosed = Boolean(recall(OFFER));

/** The newest other work, as long as this tab has not answered the offer to continue it. */
export const offered = () => !isOfferClosed && works().find(({ id }) => id !== now.work);

export function closeOffer() {
  isOfferClosed = true;
  remember(OFFER, "closed");
  announce();
}

addEventListener("storage", ({ key, newValue }) => {
  if (key === WORK + now.work) {
    const stored = JSON.parse(newValue ?? "null");
    if (!stored) announce("erased");
    else if (stored.revision > newest.revision) announce("newer");
    // Two tabs stored their replies in the same instant, and the older landed last.
    else if (stored.revision < newest.revision) write(key, { ...stored, ...newest });
  }
  if (key?.startsWith(WORK)) announce();
});

addEventListener("beforeunload", (event) => unstored.size && !isErased && works().length && event.preventDefault());

remember(SHOWN, now.work);
const listed = [now.work, ...works().map(({ id }) => id)].map((id) => WORK + id);
for (const key of keys(WORK)) {
  if (!listed.includes(key) && read(key)?.time < Date.now() - DAY_MS) deleteWork(key.slice(WORK.length));
}
if (!offered()) closeOffer();
files.keepOnly(usedFiles);
