// The user's actions, numbered and stored at once, and sent again and again until the server confirms them.

import * as storage from "./storage.js";

const { record, token } = storage;

/** Fires "change" after an action or a reply, and "reconnect". */
export const events = new EventTarget();
export const link = { connected: true, awaiting: true, changes: 0, refusal: "" };

let post;
let known = false; // whether the server has this tab's state
let revision;
let lastRun;
let lastControl;
let waiting;

const announce = (type = "change") => events.dispatchEvent(new Event(type));

export function postWith(sender) {
  const isFirst = !post;
  post = sender;
  if (isFirst && lastRun) send(); // components do not mount in any set order
}

/**
 * Record an action, and give its number.
 * `control` names what it sets, so that it can replace the one before it. It is sent once the user has paused for
 * `pause` milliseconds, or with the next action.
 */
export function dispatch(action, { control, pause = 0 } = {}) {
  if (control && control === lastControl) record.pending.pop();
  lastControl = control;
  record.pending.push({ ...action, number: ++record.count });
  record.time = Date.now();
  storage.save();
  if (!pause) send();
  else if (pause < Infinity) {
    clearTimeout(waiting);
    waiting = setTimeout(send, pause);
    link.awaiting = true;
  }
  announce();
  return record.count;
}

/** Have the page drawn again, with all actions so far. */
export function send() {
  clearTimeout(waiting);
  link.awaiting = true;
  if (post && link.connected)
    post({
      token,
      revision,
      narrow: innerWidth <= 640,
      actions: record.pending,
      ...(known ? {} : { state: record.state }),
    });
}

export function introduce() {
  known = false;
  link.changes = 0;
  send();
}

/** Take the reply that heads every run. Gives whether it is a new one, from a server that knows this tab. */
export function receive(reply) {
  if (reply.run === lastRun) return false;
  lastRun = reply.run;
  if (reply.refusal) {
    link.refusal = reply.refusal;
    storage.setAside();
  }
  if (reply.token !== token) {
    introduce();
    return false;
  }
  known = true;
  link.changes = reply.changes;
  record.pending = record.pending.filter((action) => action.number > reply.actions);
  if (!record.pending.length) lastControl = undefined;
  if (reply.state) keep(reply);
  link.awaiting = record.pending.some((action) => action.do !== "delivered");
  // A page switch starts a run of its own, which may have cut off the one that carried the actions.
  if (link.awaiting && !reply.answers) send();
  announce();
  return true;
}

function keep(reply) {
  const waiting = record.pending.flatMap((action) => [action.value].flat().flatMap((file) => file?.id ?? []));
  const files = [...reply.files, ...waiting];
  const hasDropped = record.files.some((file) => !files.includes(file));
  Object.assign(record, { state: reply.state, blank: reply.blank, files });
  revision = reply.revision;
  storage.save();
  if (hasDropped) storage.dropUnusedFiles().catch(() => null);
}

// Streamlit drops what is sent while it is offline, and says only in this attribute that it is back.
const app = document.querySelector("[data-test-connection-state]");
new MutationObserver(() => {
  const connected = app.dataset.testConnectionState === "CONNECTED";
  if (connected === link.connected) return;
  link.connected = connected;
  if (connected) {
    introduce();
    announce("reconnect");
  }
  announce();
}).observe(app, { attributeFilter: ["data-test-connection-state"] });
