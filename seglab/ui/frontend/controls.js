// Turns the use of a control into an action. `data-act` holds the action, and `data-kind` says what completes it.

import { isTyping } from "./dom.js";
import { keep } from "./files.js";
import { dispatch } from "./journal.js";
import { showLive } from "./live.js";
import * as pointer from "./pointer.js";
import { refresh, stepOf } from "./scene.js";
import { erase, randomId } from "./storage.js";
import { takePhoto } from "./webcam.js";
import { openLesson } from "./works.js";

const TYPING_PAUSE_MS = 500;

const checked = (control) => [...control.querySelectorAll(":checked")].map((input) => JSON.parse(input.value));

const VALUES = {
  one: (control) => checked(control)[0],
  many: checked,
  member: (_, { name }) =>
    [...document.querySelectorAll(".member :checked")]
      .filter((box) => box.name === name)
      .map((box) => Number(box.value)),
  step: (control) => stepOf(control.dataset.steers).value,
  flag: (_, input) => input.checked,
  slider: (_, input) => input.valueAsNumber,
  frame: (_, input) => input.valueAsNumber,
  number: (_, input) => input.valueAsNumber,
  text: (_, input) => input.value,
};

function act(control, details, options) {
  control.isEdited = false;
  control.actedAt = dispatch({ ...JSON.parse(control.dataset.act), ...details }, options);
  refresh();
}

function chooseTab(control, tab) {
  for (const each of control.children)
    Object.assign(each, { ariaSelected: each === tab, tabIndex: each === tab ? 0 : -1 });
  tab.focus();
  act(control, { value: tab.value });
}

function sendFiles(control, files) {
  const value = files.map(({ name, size }) => ({ id: randomId(), name, size }));
  for (const [index, { id }] of value.entries()) keep(id, files[index]);
  if (files.length) act(control, { value });
}

const CLICKS = {
  button: (control) => act(control),
  download: (control) => act(control, { id: randomId(), zone: -new Date().getTimezoneOffset() }),
  tabs: (control, { target }) => target.role === "tab" && chooseTab(control, target),
  live: (control) => showLive(() => CLICKS.download(control)),
  // The boxes follow at once, since the next click on one sends them all.
  members(control) {
    act(control);
    for (const box of document.querySelectorAll(".member input")) {
      box.checked = JSON.parse(control.value).includes(Number(box.value));
      box.closest("[data-act]").actedAt = control.actedAt;
    }
  },
  webcam: async (control) => sendFiles(control, await takePhoto()),
  lesson: (control) => openLesson(JSON.parse(control.dataset.act).name),
  "start over": () => erase().then(() => location.reload()),
  point(control, event) {
    const click = pointer.clicked(control, event);
    if (click) act(control, click);
  },
};

export function listen(panel) {
  const on = (type, handle) =>
    panel.addEventListener(type, (event) => {
      const control = event.target.closest("[data-act]");
      if (control) handle(control, control.dataset.kind, event);
    });

  // A finger that lands on a slider moves it at once. If the browser then takes the swipe for scrolling, undo that.
  on("pointerdown", (control, _, { target }) => Object.assign(control, { startedAt: target.value, isScrolled: false }));
  on("keydown", (control) => (control.isScrolled = false));
  on("pointercancel", (control, _, { target }) => {
    control.isScrolled = target.type === "range";
    if (control.isScrolled) target.dispatchEvent(new Event("input", { bubbles: true }));
  });

  on("pointerdown", (control, kind, event) => {
    if (kind === "point") pointer.paint(control, event, (stroke) => act(control, stroke));
  });
  on("click", (control, kind, event) => {
    if (!control.dataset.confirm || confirm(control.dataset.confirm)) CLICKS[kind]?.(control, event);
  });
  on("input", (control, kind, { target }) => {
    if (control.isScrolled) target.value = control.startedAt;
    if (kind === "slider") showValue(target);
    if (kind === "notes")
      act(control, { value: target.value }, { control: control.dataset.act, pause: TYPING_PAUSE_MS });
    else control.isEdited = ["number", "text", "step"].includes(kind) && !control.isScrolled;
    if (kind === "step") refresh();
  });
  on("change", (control, kind, { target }) => {
    if (kind === "files") {
      sendFiles(control, [...target.files]);
      target.value = "";
    } else if (VALUES[kind] && !control.isScrolled && target.reportValidity()) {
      act(
        control,
        { value: VALUES[kind](control, target) },
        target.type === "range" ? { control: control.dataset.act } : {},
      );
    }
  });
  on("keydown", (control, kind, { key, target }) => {
    const [first, last] = [control.firstChild, control.lastChild];
    const next = {
      ArrowRight: target.nextSibling ?? first,
      ArrowLeft: target.previousSibling ?? last,
      Home: first,
      End: last,
    }[key];
    if (kind === "tabs" && next) chooseTab(control, next);
    if (control.role === "button" && key === "Enter") act(control); // a point of a chart
  });
}

/** Write a slider's value beside it. */
export function showValue(slider) {
  const text = slider.dataset.pattern.replace("{}", slider.value);
  slider.closest("[data-act]").querySelector("output").value = slider.ariaValueText = text;
}

function closeMenus({ type, key = "", target }) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (type === "keydown" ? key === "Escape" : !menu.contains(target)) menu.open = false;
  }
}

function useKey(event) {
  const key = event.key.toLowerCase();
  if (!(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key) || isTyping(event)) return;
  const edit = document.querySelector(`.history [aria-label="${key === "y" || event.shiftKey ? "Redo" : "Undo"}"]`);
  edit?.click();
  if (edit) event.preventDefault();
}

// A click on a cluster's map counts as one on its checkbox.
addEventListener("click", ({ target, isTrusted }) => {
  // Plotly makes a click of its own for every press, and after a tap the browser's follows it.
  if (target.closest(".panel") || (isTrusted && target.matches(".nsewdrag"))) return;
  target.closest('[class*="st-key-cluster-"]')?.querySelector(".member input").click();
});
addEventListener("keydown", useKey);
addEventListener("pointerdown", closeMenus);
addEventListener("keydown", closeMenus);
