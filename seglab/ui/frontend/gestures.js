// Zooming and panning by wheel, mouse and fingers. None of these ever draws.

import { now, zoom } from "./scene.js";

const WHEEL_PER_DOUBLING = 300;

const isZoomed = () => now.view[2] < now.scene.whole[2];

/** `isPanning()` tells whether the plain drag is free, and `interrupt()` gives up a stroke that has begun. */
export function listenForZoom(host, isPanning, interrupt) {
  const at = ({ clientX, clientY }) => {
    const box = host.getBoundingClientRect();
    return [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
  };
  const on = (type, handle) => host.addEventListener(type, handle, { capture: true, passive: false });

  on("wheel", (event) => {
    if (now.isHeld || (event.deltaY >= 0 && !isZoomed())) return; // the page scrolls on
    event.preventDefault();
    const distance = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1); // a trackpad's pinch
    zoom(2 ** (-distance / WHEEL_PER_DOUBLING), at(event));
  });

  on("pointerdown", (down) => {
    if (down.pointerType === "touch" || down.target.closest("button")) return;
    if (down.button !== 1 && !(down.button === 0 && isPanning())) return;
    down.preventDefault(); // the canvas then gets no mouse events
    host.setPointerCapture(down.pointerId);
    let last = at(down);
    host.onpointermove = (event) => {
      if (isZoomed()) zoom(1, last, at(event));
      last = at(event);
    };
    host.onlostpointercapture = () => (host.onpointermove = null);
  });

  let grip;
  const gripOf = ({ touches }) => {
    const [one, other] = [touches[0], touches[1] ?? touches[0]];
    const middle = at({ clientX: (one.clientX + other.clientX) / 2, clientY: (one.clientY + other.clientY) / 2 });
    return {
      fingers: touches.length,
      middle,
      spread: Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) || 1,
    };
  };
  on("touchstart", (event) => {
    grip = gripOf(event);
    if (grip.fingers > 1) interrupt();
  });
  on("touchmove", (event) => {
    const next = gripOf(event);
    if (next.fingers > 1 || (isPanning() && isZoomed())) {
      if (event.cancelable) event.preventDefault();
      event.stopPropagation();
      if (next.fingers === grip.fingers) zoom(next.spread / grip.spread, grip.middle, next.middle);
    }
    grip = next;
  });
}

// A chart would take every swipe for its own dragging. One finger scrolls the page, and a tap still shows a value.
for (const type of /** @type {const} */ (["touchstart", "touchmove"])) {
  addEventListener(
    type,
    (event) => {
      if (
        event.touches.length === 1 &&
        event.target.closest(".js-plotly-plot") &&
        !event.target.closest(".slider-container")
      ) {
        event.stopPropagation();
      }
    },
    true,
  );
}
