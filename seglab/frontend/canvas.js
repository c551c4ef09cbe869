// Adapts streamlit-drawable-canvas 0.13: fits it to its column, makes touch work, sends each stroke at
// once, and works its hover toolbar from the page's own controls.

const STYLE = `
  .dc-root, .dc-container, .canvas-container, canvas { width: 100% !important; }
  .dc-container, .canvas-container, canvas { height: 100% !important; }
  .dc-scroll { overflow: hidden !important; aspect-ratio: var(--canvas-aspect); }
  .dc-canvas { outline: none; }
  .dc-toolbar { opacity: 1 !important; top: 0 !important; padding: 4px; }
  .dc-toolbar:not(:has([aria-label="Delete selected"]:enabled)), .dc-toolbar-separator,
  .dc-icon-button:not([aria-label="Delete selected"]) { display: none !important; }
  .dc-icon-button svg { width: 1.4rem; height: 1.4rem; }`;

// The shape tools act only on button 0, which touch events do not have.
if (window.TouchEvent && !("button" in TouchEvent.prototype)) {
  Object.defineProperty(TouchEvent.prototype, "button", { value: 0 });
}

export default function ({ data, parentElement }) {
  const root = () =>
    [...document.querySelectorAll(`.st-key-${data.key} *`)].find((element) => element.shadowRoot)?.shadowRoot;
  const button = (label) => root()?.querySelector(`[aria-label="${label}"]`);

  // The canvas mounts some time after this runs, and a shadow root announces that to nobody.
  // It also leaves edit mode when its own update arrives, so the watch goes on for a while.
  let frame;
  let framesLeft = 60;
  const adapt = () => {
    const edit = button("Edit");
    if (edit && !root().querySelector("#fit")) {
      root().append(Object.assign(document.createElement("style"), { id: "fit", textContent: STYLE }));
    }
    if (edit && edit.getAttribute("aria-pressed") !== String(data.editing)) edit.click();
    if (!edit || framesLeft-- > 0) frame = requestAnimationFrame(adapt);
  };

  let drawing = null; // the canvas element, while a button is down on it
  const press = (event) => {
    const [target] = event.composedPath();
    drawing = target.matches?.("canvas.upper-canvas") ? target : null;
  };
  // A shape would stop growing where the mouse was last seen inside. Hold the mouse at the edge instead.
  const leave = (event) => drawing && event.stopImmediatePropagation();
  const move = (event) => {
    if (!drawing || data.editing || !event.isTrusted) return;
    const box = drawing.getBoundingClientRect();
    const clientX = Math.min(Math.max(event.clientX, Math.ceil(box.left)), box.right);
    const clientY = Math.min(Math.max(event.clientY, Math.ceil(box.top)), box.bottom);
    if (clientX === event.clientX && clientY === event.clientY) return;
    event.stopImmediatePropagation();
    document.dispatchEvent(new MouseEvent("mousemove", { clientX, clientY, buttons: 1 }));
  };
  const release = () => {
    // Left alone, the canvas would wait 200 ms.
    if (drawing) setTimeout(() => button("Update the app with this drawing")?.click());
    drawing = null;
  };
  const remove = (event) => {
    const typing = event.composedPath()[0].matches?.("input, textarea");
    if (data.editing && !typing && ["Delete", "Backspace"].includes(event.key)) button("Delete selected")?.click();
  };

  parentElement.stop?.();
  const listening = new AbortController();
  const handlers = {
    mousedown: press, touchstart: press, mousemove: move, mouseout: leave,
    mouseup: release, touchend: release, keydown: remove,
  };
  for (const [type, handler] of Object.entries(handlers)) {
    document.addEventListener(type, handler, { capture: true, signal: listening.signal });
  }
  adapt();
  parentElement.stop = () => {
    cancelAnimationFrame(frame);
    listening.abort();
  };
  return () => parentElement.stop();
}
