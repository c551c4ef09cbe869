// The mask on the webcam's video. Python sends one bit for each possible color; the video never leaves the browser.

import { button, element } from "./dom.js";
import { cover } from "./scene.js";
import { withCamera } from "./webcam.js";

let table = null;

export async function takeColorTable(blob) {
  table = new Uint8Array(await blob.arrayBuffer());
}

/** A pixel is 0xAABBGGRR. */
function applyTable(context, asMask) {
  const { width, height } = context.canvas;
  const pixels = new Uint32Array(context.getImageData(0, 0, width, height).data.buffer);
  for (let i = 0; i < pixels.length; i++) pixels[i] = (table[(pixels[i] & 0xffffff) >> 3] >> (pixels[i] & 7)) & 1;
  context.fillStyle = "#fff";
  if (asMask) context.fillRect(0, 0, width, height);
  cover(context, { size: [width, height], values: pixels }, 1, 1, [0, 0, width, height], asMask);
}

/** `askForTable()` is called once there is a camera. */
export async function showLive(askForTable) {
  table = null;
  await withCamera("Live mask", (video, { dialog, buttons, note }) => {
    askForTable();
    const canvas = element("canvas", { width: video.videoWidth, height: video.videoHeight });
    const context = canvas.getContext("2d", { willReadFrequently: true });
    const asMask = element("input", { type: "checkbox" });
    const draw = () => {
      context.drawImage(video, 0, 0, canvas.width, canvas.height);
      note.textContent = table ? "The video stays on this device." : "Fetching the colors";
      if (table) applyTable(context, asMask.checked);
      video.requestVideoFrameCallback(draw);
    };
    dialog.prepend(canvas, Object.assign(video, { className: "spoken" }));
    // An iPhone has no full screen for an element, so there the dialog fills the window.
    const enlarge = () =>
      document.fullscreenEnabled ? canvas.requestFullscreen() : dialog.classList.toggle("filling");
    buttons.prepend(button("Full screen", enlarge, "primary"));
    note.before(element("label", { className: "flag" }, asMask, "Black and white"));
    draw();
  });
}
