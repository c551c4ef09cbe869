// While the server works for this tab: fetch its news, send the files that it wants, and save those it has made.

import * as journal from "./journal.js";
import { takeColorTable } from "./live.js";
import * as storage from "./storage.js";

const UPLOADS_AT_ONCE = 3;
const OFFLINE_PAUSE_MS = 1000;
const HEARTBEAT_MS = 60_000;
const VISIT = new URL(`../../visits/${storage.token}`, import.meta.url).href;

/** Fires "change" when `activity` has. */
export const events = new EventTarget();
export const activity = { status: [], transfers: new Map(), watching: false };

const received = new Set();
let wanted = [];
let version;
let again = false;
let poll;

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
      take(await (await fetch(`${VISIT}?version=${version}`, { signal: poll.signal })).json());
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
  if (news.changes > journal.link.changes) {
    journal.link.changes = news.changes;
    journal.send();
  }
  for (const [id, { sends, request }] of activity.transfers)
    if (sends && !storage.record.files.includes(id)) request.abort();
  for (const product of news.ready ?? []) {
    if (!received.has(product.id)) transfer(product.id, false, (job) => download(product, job));
  }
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
  const job = { sends, request: new XMLHttpRequest() };
  activity.transfers.set(id, job);
  const next = await work(job).then(
    () => startUploads,
    () => pause().then(() => watchAfresh),
  );
  activity.transfers.delete(id);
  next();
  announce();
}

function request({ request }, method, path, body) {
  return new Promise((resolve, reject) => {
    request.open(method, VISIT + path);
    request.responseType = "blob";
    // Only a server that has forgotten this tab answers with JSON.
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
  const file = await storage.fileOf(id);
  const isReadable = await file
    ?.slice(0, 1)
    .arrayBuffer()
    .catch(() => null);
  if (!isReadable) return request(job, "DELETE", `/files/${id}`);
  if (offset >= file.size) return;
  showProgress(job, job.request.upload, `Sending ${file.name}`, ({ loaded }) => (offset + loaded) / file.size);
  await request(job, "PUT", `/files/${id}/${offset}/${file.size}`, file.slice(offset));
}

function save(blob, { name }) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), HEARTBEAT_MS); // nothing tells when the browser has saved it
}

function addPhoto(blob, { id, name }) {
  journal.dispatch({
    do: "upload",
    page: "chromaticity",
    purpose: "photo",
    value: [storage.keepFile(new File([blob], name), id)],
  });
}

async function download(product, job) {
  showProgress(job, job.request, `Fetching ${product.name}`, ({ loaded }) => loaded / product.size);
  const blob = await request(job, "GET", `/downloads/${product.id}`);
  received.add(product.id);
  journal.dispatch({ do: "delivered", id: product.id }, { pause: Infinity });
  await ({ crop: addPhoto, color_table: takeColorTable }[product.what] ?? save)(blob, product);
}

/** Have the server drop this tab's files, and begin again. */
export async function restart() {
  storage.forgetTab();
  await fetch(VISIT, { method: "DELETE", signal: AbortSignal.timeout(3000) }).catch(() => null);
  location.reload();
}

journal.events.addEventListener("reconnect", () => {
  for (const { request } of activity.transfers.values()) request.abort(); // they may hang on a dead connection
  version = undefined;
  poll?.abort();
});
storage.events.addEventListener("erased", restart);
setInterval(() => fetch(VISIT).catch(() => null), HEARTBEAT_MS);
addEventListener("pagehide", () => navigator.sendBeacon(`${VISIT}/leave`));
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
