// What this browser keeps: a record of each tab's work in localStorage, and the files in IndexedDB.
// localStorage is written at once, so an action is safe even if a reload follows in the same instant.

const PREFIX = "seglab.work.";
const [TAB, OFFER] = ["seglab.tab", "seglab.offer"];

export const randomId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** This page load's secret. */
export const token = randomId();
/** Fires "change" when `trouble` may have changed, and "erased" when another tab has started over. */
export const events = new EventTarget();
export const trouble = { record: false, files: false };

function attempt(work) {
  try {
    return work();
  } catch {
    return undefined; // the browser refuses storage, or has no room
  }
}

const read = (id) => attempt(() => JSON.parse(localStorage.getItem(PREFIX + id)));
const ids = () =>
  (attempt(() => Object.keys(localStorage)) ?? [])
    .filter((key) => key.startsWith(PREFIX))
    .map((key) => key.slice(PREFIX.length));
const blank = () => ({ state: null, blank: true, files: [], pending: [], count: 0 });

let id = attempt(() => sessionStorage.getItem(TAB)) ?? randomId();
let erased = false;
export const record = read(id) ?? blank();

/** Two tabs never write one record: the one that lost it goes on under a new id. */
export function save({ claim = false } = {}) {
  if (erased) return;
  const writer = read(id)?.writer;
  if (!claim && writer && writer !== token) id = randomId();
  const isEmpty = record.blank && !record.pending.length && !record.count;
  const text = JSON.stringify({ ...record, writer: token });
  trouble.record = !attempt(() => {
    sessionStorage.setItem(TAB, id);
    localStorage.setItem(PREFIX + id, text);
    if (isEmpty) localStorage.removeItem(PREFIX + id);
    return true;
  });
  events.dispatchEvent(new Event("change"));
}

/** Leave the stored record as it is, and go on with an empty one. */
export function setAside() {
  id = randomId();
  Object.assign(record, blank());
  save();
}

/** Other tabs' work, newest first, as long as this tab has not answered the offer. */
export function earlierWork() {
  if (attempt(() => sessionStorage.getItem(OFFER))) return [];
  return ids()
    .filter((other) => other !== id)
    .map((other) => ({ ...read(other), id: other }))
    .filter((other) => !other.blank || other.pending?.length)
    .sort((a, b) => b.time - a.time);
}

export const closeOffer = () => attempt(() => sessionStorage.setItem(OFFER, "closed"));

export function continueWork(other) {
  closeOffer();
  erased = true;
  sessionStorage.setItem(TAB, other);
  location.reload();
}

const finished = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request.onerror = request.onabort = () => reject(request.error);
  });

const database = (async () => {
  const request = indexedDB.open("seglab", 1);
  request.onupgradeneeded = () => request.result.createObjectStore("files");
  return finished(request);
})();

async function withFiles(mode, work) {
  const transaction = (await database).transaction("files", mode);
  const request = work(transaction.objectStore("files"));
  await finished(transaction);
  return request?.result;
}

const picked = new Map();
let writing = 0;

function noteFileTrouble() {
  trouble.files = true;
  events.dispatchEvent(new Event("change"));
}

/** Keep a file, and give what an action says of it. */
export function keepFile(file, fileId = randomId()) {
  picked.set(fileId, file);
  record.files.push(fileId);
  writing++;
  withFiles("readwrite", (files) => files.put(file, fileId))
    .catch(noteFileTrouble)
    .finally(() => writing--);
  return { id: fileId, name: file.name, size: file.size };
}

/** The stored copy comes first: a phone may withdraw the original. */
export async function fileOf(fileId) {
  return (await withFiles("readonly", (files) => files.get(fileId)).catch(() => null)) ?? picked.get(fileId);
}

export async function dropUnusedFiles() {
  const stored = await withFiles("readonly", (files) => files.getAllKeys());
  const used = new Set([record, ...ids().map(read)].flatMap((each) => each?.files ?? []));
  for (const key of picked.keys()) if (!used.has(key)) picked.delete(key);
  await withFiles("readwrite", (files) => {
    for (const key of stored) if (!used.has(key)) files.delete(key);
  });
}

/** Remove the work of all tabs. Nothing is stored after this. */
export async function erase() {
  erased = true;
  attempt(() => {
    for (const other of ids()) localStorage.removeItem(PREFIX + other);
    for (const key of [TAB, OFFER]) sessionStorage.removeItem(key);
  });
  await withFiles("readwrite", (files) => files.clear()).catch(() => null);
}

export function forgetTab() {
  erased = true;
  attempt(() => sessionStorage.removeItem(TAB));
}

addEventListener("storage", ({ key, newValue }) => {
  if (key !== PREFIX + id) return;
  if (newValue) save();
  else events.dispatchEvent(new Event("erased"));
});
addEventListener("beforeunload", (event) => writing && !erased && event.preventDefault());

save({ claim: true });
if (!earlierWork().length) closeOffer();
dropUnusedFiles().catch(noteFileTrouble);
