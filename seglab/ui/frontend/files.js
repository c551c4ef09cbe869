// The photos and other files that this browser keeps, in IndexedDB. A file goes by a secret id.

/** Fires "change" when `trouble` has changed. */
export const events = new EventTarget();
export const trouble = { refused: false };

const picked = new Map();
let writing = 0;

/** @type {(request: IDBRequest | IDBTransaction) => Promise<any>} */
const finished = (request) =>
  new Promise((resolve, reject) => {
    const succeed = () => resolve("result" in request && request.result);
    const fail = () => reject(request.error);
    Object.assign(request, { onsuccess: succeed, oncomplete: succeed, onerror: fail, onabort: fail });
  });

async function connect() {
  const request = indexedDB.open("seglab", 1);
  request.onupgradeneeded = () => request.result.createObjectStore("files");
  return finished(request);
}

/** Each use has a connection of its own, since iOS closes those of a tab in the background.
 * @type {(mode: IDBTransactionMode, work: (files: IDBObjectStore) => IDBRequest | undefined) => Promise<any>} */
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

/** `file` may be a promise. The tab warns against closing until it is stored.
 * @type {(id: string, file: Blob | Promise<Blob>) => Promise<void>} */
export async function keep(id, file) {
  writing++;
  try {
    picked.set(id, file);
    const whole = await file;
    /** @param {Blob | ArrayBuffer} value */
    const put = (value) => withFiles("readwrite", (files) => files.put(value, id));
    // Safari's private windows take no files, but they do take their bytes.
    await put(whole)
      .catch(async () => put(await whole.arrayBuffer()))
      .catch(noteTrouble);
  } catch (error) {
    picked.delete(id);
    throw error;
  } finally {
    writing--;
  }
}

/** The stored copy comes first: a phone may withdraw the original.
 * @type {(id: string) => Promise<(Blob & { name?: string }) | undefined>} */
export async function fileOf(id) {
  const stored = await withFiles("readonly", (files) => files.get(id)).catch(() => null);
  return stored instanceof ArrayBuffer ? new Blob([stored]) : (stored ?? picked.get(id));
}

/** Drop every file that `used()` does not list, here and on the server, along with those `others` there.
 * @type {(used: () => Set<string>, others?: string[]) => Promise<void>} */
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
