// The photos and other files that this browser keeps, in IndexedDB. A file goes by a secret id.

/** Fires "change" when `trouble` has changed. */
export const events = new EventTarget();
export const trouble = { refused: false };

const picked = new Map();
let writing = 0;

const finished = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request.onerror = request.onabort = () => reject(request.error);
  });

async function connect() {
  const request = indexedDB.open("seglab", 1);
  request.onupgradeneeded = () => request.result.createObjectStore("files");
  return finished(request);
}

/** Each use has a connection of its own, since iOS closes those of a tab in the background. */
async function withFiles(mode, work) {
  const database = await connect();
  try {
    const transaction = database.transaction("files", mode);
    const request = work(transaction.objectStore("files"));
    await finished(transaction);
    return request?.result;
  } finally {
    database.close();
  }
}

function noteTrouble() {
  trouble.refused = true;
  events.dispatchEvent(new Event("change"));
}

/** `file` may be a promise. The tab warns against closing until it is stored. */
export async function keep(id, file) {
  writing++;
  try {
    picked.set(id, file);
    const whole = await file;
    await withFiles("readwrite", (files) => files.put(whole, id)).catch(noteTrouble);
  } catch (error) {
    picked.delete(id);
    throw error;
  } finally {
    writing--;
  }
}

/** The stored copy comes first: a phone may withdraw the original. */
export async function fileOf(id) {
  return (await withFiles("readonly", (files) => files.get(id)).catch(() => null)) ?? picked.get(id);
}

/** Drop every file that `used()` does not list, here and on the server, along with those `others` there. */
export async function keepOnly(used, others = []) {
  const stored = (await withFiles("readonly", (files) => files.getAllKeys()).catch(noteTrouble)) ?? [];
  const kept = used();
  const unused = [...new Set([...stored, ...picked.keys(), ...others])].filter((id) => !kept.has(id));
  if (!unused.length) return;
  for (const id of unused) picked.delete(id);
  const dropping = withFiles("readwrite", (files) => unused.map((id) => files.delete(id)).at(-1));
  const request = { method: "POST", body: `${unused.join("\n")}\n`, signal: AbortSignal.timeout(3000) };
  await Promise.allSettled([dropping, fetch(new URL("../../forget", import.meta.url), request)]);
}

addEventListener("beforeunload", (event) => writing && event.preventDefault());
