// Runs streamlit-drawable-canvas 0.13's frontend directly. Each gesture becomes an action, so none depends on a
// rerun, and the server's shapes replace the drawing only once they include every gesture.

import { button, element, isTyping, write } from "./dom.js";
import { listenForZoom } from "./gestures.js";
import * as journal from "./journal.js";
import * as scene from "./scene.js";
import { randomId } from "./storage.js";

const SMALLEST_CROP = 8; // canvas pixels
const { now } = scene;

const photo = element("canvas", { role: "img", ariaLabel: "The photo under its mask. Draw patches on it." });
const ghost = element("canvas", { className: "ghost" }); // the old drawing, while a zoom waits for new shapes
const share = element("span", { className: "badge" });
const zoomOut = button("", () => scene.zoom(0, [0, 0]), "badge zoom");
const host = element(
  "div",
  { className: "drawing" },
  photo,
  ghost,
  element("div", { className: "canvas-root" }),
  share,
  zoomOut,
);

let library;
let isLoading = false;
let loaded; // what the canvas was last loaded for: photo, window and redraws
let drawing;
let before = null; // the shapes at the start of the gesture under way
let isSpoiled = false;
let lastGesture = 0;
let canvas; // Fabric's own

// The shape tools act only on button 0, which touch events do not have.
if (window.TouchEvent && !("button" in TouchEvent.prototype)) {
  Object.defineProperty(TouchEvent.prototype, "button", { value: 0 });
}

const toolbar = (label) => host.querySelector(`[aria-label="${label}"]`);
/** The tools are read from their controls, so that a change counts before the server has heard of it. */
const chosen = (name) =>
  JSON.parse(document.querySelector(`.tool-${name} :is(:checked, [type=range])`)?.value ?? "false");

function load(objects) {
  drawing = {
    objects,
    load: (drawing?.load ?? 0) + 1,
    // The library keeps its canvas to itself, but Fabric copies a drawing's other fields onto it.
    getActiveObject() {
      canvas = this;
      return Object.getPrototypeOf(this).getActiveObject.call(this);
    },
  };
}

function update() {
  const stage = document.querySelector("[data-stage]");
  if (!stage || !now.scene.drawing) return;
  if (host.parentNode !== stage) stage.append(host);
  const name = stage.dataset.stage;
  scene.paint(photo, name, "overlay");
  const selected = now.scene.methods[name] ? scene.stepOf(name).share : "";
  write(share, now.spot === undefined ? selected : "The pixels of this bin");
  zoomOut.hidden = now.view[2] >= now.scene.whole[2];
  write(zoomOut, `${(now.scene.whole[2] / now.view[2]).toFixed(1)}× · Show all`);
  if (library) return before || catchUp();
  if (isLoading) return;
  isLoading = true;
  window.seglabImport(new URL("drawable-canvas.js", import.meta.url)).then((module) => {
    library = module.default;
    update();
  });
}

function catchUp() {
  const { scene: given, view } = now;
  const wanted = { photo: given.photo, window: view.join(), redraws: given.drawing.redraws.join() };
  const isSame = (name) => loaded?.[name] === wanted[name];
  const isComplete = given.applied >= lastGesture && given.window.join() === wanted.window;
  if (isComplete || !isSame("photo")) {
    // Loading would drop the selection, so it is skipped when the shapes only echo the canvas's own.
    if (!Object.keys(wanted).every(isSame) || shapes().size !== given.shapes.length) load(given.shapes);
    loaded = { ...wanted, view, size: given.drawing.size };
    ghost.box = null;
  } else if (!isSame("window")) {
    if (!ghost.box) {
      [ghost.width, ghost.height] = given.size;
      ghost.getContext("2d").drawImage(host.querySelector(".dc-canvas"), 0, 0);
      ghost.box = loaded.view;
    }
    load([]);
    loaded = { ...loaded, ...wanted, view, redraws: null };
  }
  ghost.hidden = !ghost.box;
  if (ghost.box) {
    const [left, top, width, height] = scene.placed(ghost.box, [100, 100]).map((percent) => `${percent}%`);
    Object.assign(ghost.style, { left, top, width, height });
  }
  host.dataset.photo = given.photo;
  configure();
}

function configure() {
  const { size, drawing: given } = now.scene;
  const tool = chosen("tool");
  const styles = given.styles[tool] ?? given.styles.rect;
  const style = styles[Number(chosen("role"))] ?? styles[0];
  const look = tool === "crop" ? { strokeColor: "#fff", fillColor: "#fff4" } : {};
  const sizes = { canvasWidth: size[0], canvasHeight: size[1], strokeWidth: chosen("brush") };
  library({
    parentElement: host,
    data: { ...given.options, ...sizes, ...style, ...look, initialDrawing: drawing },
    setStateValue: () => {},
  });
  if (toolbar("Edit").ariaPressed !== String(tool === "edit")) toolbar("Edit").click();
  host.dataset.tool = tool;
}

/** Each object on the canvas, as JSON. Only the canvas places those of a multiple selection right. */
function shapes() {
  const plain = canvas?.toObject().objects ?? [];
  return new Map(plain.map((shape, index) => [canvas.item(index), JSON.stringify(shape)]));
}

/** Those that `others` lacks or has in another form, each with its place among those of its kind and color. */
function without(all, others) {
  const counts = {};
  return [...all].flatMap(([object, text]) => {
    const shape = JSON.parse(text);
    const kind = [shape.type, shape.stroke];
    counts[kind] = (counts[kind] ?? 0) + 1;
    return others.get(object) === text ? [] : [{ ...shape, place: counts[kind] - 1 }];
  });
}

function begin() {
  if (before || !loaded || !canvas) return;
  configure();
  before = shapes();
  now.isHeld = true;
}

function end(event) {
  if (!before || event.touches?.length) return;
  const after = shapes();
  const [left, top, width, height] = loaded.view;
  const edit = {
    photo: loaded.photo,
    size: loaded.size,
    window: { left, top, width, height },
    removed: without(before, after),
    added: without(after, before),
  };
  const [{ tool }, [shape], { page }] = [host.dataset, edit.added, now.scene.drawing];
  if (isSpoiled || tool === "crop") load([...before.values()].map((text) => JSON.parse(text)));
  const where = { page, photo: edit.photo, size: edit.size, window: edit.window, shape };
  if (isSpoiled) {
    // a second finger made it a pinch
  } else if (tool === "crop" && Math.min(shape?.width, shape?.height) >= SMALLEST_CROP) {
    document.querySelector(`.tool-tool [value='"rect"']`).click();
    journal.dispatch({ do: "crop", ...where, id: randomId(), replaces: true });
  } else if (tool === "line" && shape) {
    lastGesture = journal.dispatch({ do: "lay_line", ...where });
  } else if (tool !== "crop" && edit.removed.length + edit.added.length) {
    lastGesture = journal.dispatch({ do: "draw", page, ...edit });
  }
  before = null;
  isSpoiled = now.isHeld = false;
  scene.release();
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

/** The library's own button does nothing with several selected. */
function deleteSelected(event) {
  if (!canvas?.getActiveObjects().length) return;
  event.stopPropagation();
  begin();
  const selected = canvas.getActiveObjects();
  canvas.discardActiveObject();
  canvas.remove(...selected);
  end(event);
}

function useKey(event) {
  if (host.isConnected && !isTyping(event) && ["Delete", "Backspace"].includes(event.key)) deleteSelected(event);
}

listenForZoom(
  host,
  () => host.dataset.tool === "pan",
  () => (isSpoiled = Boolean(before)),
);
host.addEventListener(
  "pointerdown",
  ({ target, button }) => target.matches(".upper-canvas") && button === 0 && begin(),
  true,
);
host.addEventListener(
  "click",
  (event) => event.target.closest('[aria-label="Delete selected"]') && deleteSelected(event),
  true,
);
// On the window, these come after the library's own listeners.
for (const type of ["mouseup", "touchend", "touchcancel"]) addEventListener(type, end);
addEventListener("mousemove", holdAtEdge, true);
addEventListener("mouseout", (event) => before && event.stopImmediatePropagation(), true);
addEventListener("keydown", useKey);
scene.events.addEventListener("change", update);
