// The user's actions, numbered and stored at once, and sent again and again until the server confirms them.

import { held } from "./parcels.js";
import * as storage from "./storage.js";

const { now } = storage;

/** Fires "change" after an action or a reply, "reconnect", and "leaving" before the tab turns to another work. */
export const events = new EventTarget();
/** `told` is what the server said of the last action. `replacing`: the page is about to be of something else. */
export const link = { connected: true, awaiting: true, replacing: false, changes: "", refusal: "", told: "" };

/** @type {(message: object) => void} */
let post;
let known = false; // whether the server has this work's state
/** @type {Applied} */
let applied = {};
let count = 0;
/** @type {string | undefined} */
let stamp;
/** @type {string} */
let lastRun;
/** @type {{ control?: string, action: Action } | undefined} */
let last;
/** @type {number} */
let waiting;

const announce = (type = "change") => events.dispatchEvent(new Event(type));

/** Those of all tabs on this work, open or closed. */
export const pending = () => storage.actions().filter(({ tab, number }) => !(number <= applied[tab]));
export const ownPending = () => pending().filter(({ tab }) => tab === now.tab);

/** @param {typeof post} sender */
export function postWith(sender) {
  const isFirst = !post;
  post = sender;
  if (isFirst && lastRun) send(); // components do not mount in any set order
}

/**
 * Record an action, and give its number.
 * `control` names what it sets, so that it can replace the one before it. It is sent once the user has paused for
 * `pause` milliseconds, or with the next action.
 * @type {(details: Details, options?: { control?: string, pause?: number }) => number}
 */
export function dispatch(details, { control, pause = 0 } = {}) {
  const action = { ...details, tab: now.tab, number: ++count, time: Date.now() };
  storage.addAction(action, control && control === last?.control ? last.action : undefined);
  last = { control, action };
  link.replacing ||= Boolean(action.replaces);
  if (!pause) send();
  else if (pause < Infinity) {
    clearTimeout(waiting);
    waiting = setTimeout(send, pause);
    link.awaiting = true;
  }
  announce();
  return count;
}

/** Have the page drawn again, with all actions so far. */
export function send() {
  clearTimeout(waiting);
  link.awaiting = true;
  const { state, revision = 0, pending: earlier = [] } = storage.record();
  if (post && link.connected)
    post({
      ...now,
      stamp,
      revision,
      confirmed: (ownPending()[0]?.number ?? count + 1) - 1,
      narrow: innerWidth <= 640,
      touch: matchMedia("(pointer: coarse)").matches,
      decimalComma: (0.5).toLocaleString().includes(","),
      held: held(),
      actions: pending(),
      ...(known ? {} : { record: { state, pending: earlier } }),
    });
}

export function introduce() {
  known = false;
  send();
}

/** Turn this tab to another work, or to a new one. */
export function show(work = storage.randomId()) {
  announce("leaving");
  storage.show(work);
  [applied, stamp, last] = [{}, undefined, undefined];
  link.replacing = true;
  introduce();
  announce();
}

/** Take the reply that heads every run. Gives whether it is a new one, from a server that knows this tab.
 * @param {Reply} reply */
export function receive(reply) {
  if (reply.run === lastRun) return false;
  lastRun = reply.run;
  if (reply.refusal && reply.tab === now.tab) {
    link.refusal = `This work cannot be opened, so it stays in the list and this is a new one. ${reply.refusal}`;
    show();
    return false;
  }
  if (reply.tab !== now.tab || !reply.applied) {
    introduce();
    return false;
  }
  known = true;
  if (reply.applied[now.tab] !== applied[now.tab]) {
    link.told = reply.told;
    // Undo shows the page of what it took back, and an opened work the one that it was saved on.
    if (reply.link) document.querySelectorAll(".st-key-navigation a")[reply.link].click();
  }
  applied = reply.applied;
  stamp = reply.record?.stamp ?? stamp;
  storage.confirm(reply.record, applied);
  const own = ownPending();
  link.changes = reply.changes;
  link.awaiting = own.some((action) => action.do !== "delivered");
  link.replacing = reply.replacing || own.some((action) => action.replaces);
  // A page switch starts a run of its own, which may have cut off the one that carried the actions.
  if (link.awaiting && !reply.answers) send();
  announce();
  link.told = "";
  return true;
}

/** Resolves once the server has applied all of this tab's actions.
 * @type {() => Promise<void>} */
export const caughtUp = () =>
  new Promise((resolve) => events.addEventListener("change", () => ownPending().length || resolve()));

// Streamlit drops what is sent while it is offline, and says only in this attribute that it is back.
export const app = document.querySelector("[data-test-connection-state]");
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

storage.events.addEventListener("newer", send);
storage.events.addEventListener("erased", () => show());
// A phone freezes a tab in the background, which then hears nothing of the others.
document.addEventListener("visibilitychange", () => {
  if (document.hidden || storage.record().stamp === stamp) return;
  link.replacing = true;
  send();
  announce();
});
