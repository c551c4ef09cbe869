// The mask on the webcam's video. Python sends one bit for each possible color; the video never leaves the browser.

import { button, element } from "./dom.js";
import { withCamera } from "./webcam.js";

let table = null;

export async function takeColorTable(blob) {
  table = new Uint8Array(await blob.arrayBuffer());
}

/** Dim the pixels of a frame that are not selected, or make it black and white. A pixel is 0xAABBGGRR. */
function applyTable(pixels, asMask) {
  for (let i = 0; i < pixels.length; i++) {
    const color = pixels[i] & 0xffffff;
    const selected = (table[color >> 3] >> (color & 7)) & 1;
    if (asMask) pixels[i] = selected ? 0xffffffff : 0xff000000;
    else if (!selected) pixels[i] = 0xff220e08 + ((color >> 2) & 0x3f3f3f);
  }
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
      if (table) {
        const frame = context.getImageData(0, 0, canvas.width, canvas.height);
        applyTable(new Uint32Array(frame.data.buffer), asMask.checked);
        context.putImageData(frame, 0, 0);
      }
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
