// While the server works for this tab: fetch its news, send the files that it wants, and save those it has made.

import * as files from "./files.js";
import * as journal from "./journal.js";
import { takeColorTable } from "./live.js";
import * as storage from "./storage.js";

const UPLOADS_AT_ONCE = 3;
const OFFLINE_PAUSE_MS = 1000;
const HEARTBEAT_MS = 60_000;
const SMALLEST_PIECE = 2 ** 15;

/** Fires "change" when `activity` has. */
export const events = new EventTarget();
export const activity = { status: [], transfers: new Map(), watching: false };

const received = new Set();
let piece = 1_000_000; // bytes of an upload in one request: nginx takes no more by default
let wanted = [];
let version;
let again = false;
let poll;

const visit = () => new URL(`../../works/${storage.now.work}/${storage.now.tab}`, import.meta.url).href;
const announce = () => events.dispatchEvent(new Event("change"));
const pause = () => new Promise((resolve) => setTimeout(resolve, OFFLINE_PAUSE_MS));

/** Follow the news until the server has nothing more to do. */
export async function watch() {
  again = true;
  if (activity.watching) return;
  activity.watching = true;
  announce();
  while (again) {
    again = false;
    poll = new AbortController();
    try {
      take(await (await fetch(`${visit()}?version=${version}`, { signal: poll.signal })).json());
    } catch {
      if (!poll.signal.aborted) await pause();
      again = true;
    }
  }
  activity.watching = false;
  announce();
}

function watchAfresh() {
  version = undefined;
  poll?.abort();
  watch();
}

function take(news) {
  version = news.version;
  activity.status = news.status ?? [];
  wanted = news.wanted ?? [];
  again ||= news.busy;
  if (news.forgotten) journal.introduce();
  else if (news.changes !== journal.link.changes) {
    journal.link.changes = news.changes;
    journal.send();
  }
  for (const [id, { sends, request }] of activity.transfers) if (sends && !storage.usedFiles().has(id)) request.abort();
  for (const product of news.ready ?? []) {
    if (!received.has(product.id)) transfer(product.id, false, (job) => download(product, job));
  }
  for (const id of news.photos ?? []) if (!received.has(id)) transfer(id, false, (job) => keepPhoto(id, job));
  startUploads();
  announce();
}

function startUploads() {
  const sending = () => [...activity.transfers.values()].filter((job) => job.sends).length;
  while (wanted.length && sending() < UPLOADS_AT_ONCE) {
    const file = wanted.shift();
    transfer(file.id, true, (job) => upload(file, job));
  }
}

/** A transfer that fails is not repeated blindly: the next news says what is still needed, and from where. */
async function transfer(id, sends, work) {
  if (activity.transfers.has(id)) return;
  const job = { sends, request: new XMLHttpRequest(), visit: visit() };
  activity.transfers.set(id, job);
  const next = await work(job).then(
    () => startUploads,
    () => {
      if (job.text && job.request.status > 409) job.text += `: refused (${job.request.status}). Trying again`;
      announce();
      return pause().then(() => watchAfresh);
    },
  );
  activity.transfers.delete(id);
  next();
  announce();
}

function request({ request, visit }, method, path, body) {
  return new Promise((resolve, reject) => {
    request.open(method, visit + path);
    request.responseType = "blob";
    // Only a server that has forgotten this work answers with JSON.
    const succeeded = () =>
      request.status >= 200 && request.status < 300 && request.response?.type !== "application/json";
    request.onloadend = () => (succeeded() ? resolve(request.response) : reject(new Error(`${method} ${path}`)));
    request.send(body);
  });
}

function showProgress(job, target, text, fraction) {
  job.text = text;
  target.onprogress = (event) => {
    job.done = fraction(event);
    announce();
  };
  announce();
}

async function upload({ id, offset }, job) {
  const file = await files.fileOf(id);
  const isReadable = await file
    ?.slice(0, 1)
    .arrayBuffer()
    .catch(() => null);
  if (!isReadable) return request(job, "POST", `/files/${id}/lost`);
  let sent = offset;
  showProgress(
    job,
    job.request.upload,
    `Sending ${file.name ?? "a photo"}`,
    ({ loaded }) => (sent + loaded) / file.size,
  );
  while (sent < file.size) {
    const part = file.slice(sent, sent + piece); // Safari sends a stored file as empty unless it is sliced
    try {
      await request(job, "POST", `/files/${id}/${sent}/${file.size}`, part);
      sent += part.size;
    } catch (error) {
      if (job.request.status !== 413 || part.size <= SMALLEST_PIECE) throw error;
      piece = Math.min(piece, Math.ceil(part.size / 2));
    }
  }
}

/** The server makes some photos itself: a crop, and those of an opened work. */
async function keepPhoto(id, job) {
  if (!(await files.fileOf(id))) {
    showProgress(job, job.request, "Storing a photo in this browser", () => undefined);
    await files.keep(id, request(job, "GET", `/files/${id}`));
  }
  received.add(id);
}

function save(blob, { name }) {
  // A phone adds the extension of a blob's type to a name that has another.
  const href = URL.createObjectURL(new Blob([blob], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), HEARTBEAT_MS); // nothing tells when the browser has saved it
}

async function addWork(blob, { id }) {
  const { record, show } = JSON.parse(await blob.text());
  storage.addWork(id, record);
  return show;
}

async function download(product, job) {
  showProgress(job, job.request, `Fetching ${product.name}`, ({ loaded }) => loaded / product.size);
  const blob = await request(job, "GET", `/downloads/${product.id}`);
  const isToShow = await ({ another_work: addWork, color_table: takeColorTable }[product.what] ?? save)(blob, product);
  received.add(product.id);
  journal.dispatch({ do: "delivered", id: product.id }, { pause: product.what === "another_work" ? 0 : Infinity });
  if (isToShow) await journal.caughtUp().then(() => journal.show(product.id));
}

const leave = () => navigator.sendBeacon(`${visit()}/leave`);

function startAfresh() {
  for (const { request } of activity.transfers.values()) request.abort(); // they may hang on a dead connection
  version = undefined;
  poll?.abort();
}

journal.events.addEventListener("reconnect", startAfresh);
journal.events.addEventListener("leaving", () => leave() && poll?.abort());
setInterval(() => fetch(visit()).catch(() => null), HEARTBEAT_MS);
addEventListener("pagehide", leave);
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
