// Runs streamlit-drawable-canvas 0.13's frontend directly. Each gesture becomes an action, so none depends on a
// rerun, and the server's shapes replace the drawing only once they include every gesture.

import { element } from "./dom.js";
import * as journal from "./journal.js";

const backdrop = element("img", { alt: "The photo. Draw patches on it.", draggable: false });
const host = element("div", { className: "drawing" }, backdrop, element("div", { className: "canvas-root" }));

let library;
let offered; // the newest data from the server
let shown; // the data that the canvas has been loaded from
let drawing;
let before = null; // the shapes at the start of the gesture under way
let lastGesture = 0;
let answer;

// The shape tools act only on button 0, which touch events do not have.
if (window.TouchEvent && !("button" in TouchEvent.prototype)) {
  Object.defineProperty(TouchEvent.prototype, "button", { value: 0 });
}

const toolbar = (label) => host.querySelector(`[aria-label="${label}"]`);

export async function mountCanvas(parent, data) {
  if (host.parentNode !== parent) parent.append(host);
  offered = data;
  library ??= (await import("./drawable-canvas.js")).default;
  catchUp();
}

function catchUp() {
  if (!library || before || offered.actions < lastGesture) return;
  const same = (name) => JSON.stringify(shown?.[name]) === JSON.stringify(offered[name]);
  // Loading would drop the selection, so it is skipped when the shapes only echo the canvas's own.
  if (!["photo", "window", "redraws"].every(same) || shapes().length !== offered.shapes.length) {
    drawing = { objects: offered.shapes, load: (drawing?.load ?? 0) + 1 };
  }
  shown = offered;
  host.dataset.photo = shown.photo;
  if (backdrop.src !== shown.backdrop) backdrop.src = shown.backdrop;
  host.style.setProperty("--aspect", shown.options.canvasWidth / shown.options.canvasHeight);
  configure();
}

/** The tools are read from their controls, so that a change counts before the server has heard of it. */
function configure() {
  const chosen = (name) => {
    const input = document.querySelector(`.tool-${name} :is(:checked, [type=range])`);
    return input ? JSON.parse(input.value) : shown.chosen[name];
  };
  const tool = chosen("tool");
  const style = shown.styles[tool][Number(chosen("background"))];
  library({
    parentElement: host,
    data: { ...shown.options, strokeWidth: chosen("brush"), ...style, initialDrawing: drawing },
    setStateValue: (_, value) => (answer = value),
  });
  if (toolbar("Edit").ariaPressed !== String(tool === "edit")) toolbar("Edit").click();
  host.dataset.tool = tool;
}

function shapes() {
  toolbar("Update the app with this drawing").click();
  return answer.raw.objects.map((shape) => JSON.stringify(shape));
}

function without(all, others) {
  const counts = Map.groupBy(others, (shape) => shape);
  return all.filter((shape) => !counts.get(shape)?.pop()).map((shape) => JSON.parse(shape));
}

function begin() {
  if (before || !shown) return;
  configure();
  before = shapes();
}

function end() {
  if (!before) return;
  const after = shapes();
  const [removed, added] = [without(before, after), without(after, before)];
  before = null;
  if (removed.length || added.length) {
    lastGesture = journal.dispatch({ do: "draw", photo: shown.photo, window: shown.window, removed, added });
  }
  catchUp();
}

// A shape would stop growing where the mouse was last seen inside. Hold the mouse at the edge instead.
function holdAtEdge(event) {
  if (!before || host.dataset.tool === "edit" || !event.isTrusted) return;
  const box = host.getBoundingClientRect();
  const clientX = Math.min(Math.max(event.clientX, Math.ceil(box.left)), box.right);
  const clientY = Math.min(Math.max(event.clientY, Math.ceil(box.top)), box.bottom);
  if (clientX === event.clientX && clientY === event.clientY) return;
  event.stopImmediatePropagation();
  document.dispatchEvent(new MouseEvent("mousemove", { clientX, clientY, buttons: 1 }));
}

const isDelete = ({ target }) => target.closest('[aria-label="Delete selected"]');

host.addEventListener("pointerdown", ({ target, button }) => target.matches("canvas") && button === 0 && begin(), true);
host.addEventListener("click", (event) => isDelete(event) && begin(), true);
host.addEventListener("click", (event) => isDelete(event) && end());
// On the window, these come after the library's own listeners.
for (const type of ["mouseup", "touchend", "touchcancel"]) addEventListener(type, end);
addEventListener("mousemove", holdAtEdge, true);
addEventListener("mouseout", (event) => before && event.stopImmediatePropagation(), true);
addEventListener("keydown", ({ key, target }) => {
  const typing = target.matches("textarea, input:not([type=radio])");
  if (host.isConnected && !typing && ["Delete", "Backspace"].includes(key)) toolbar("Delete selected")?.click();
});
journal.events.addEventListener("change", () => shown && !before && host.isConnected && configure());
