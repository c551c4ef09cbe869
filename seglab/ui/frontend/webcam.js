// Take a photo with the webcam. It then goes the way of any uploaded file.

import { button, element } from "./dom.js";

const REASONS = {
  NotAllowedError: "The browser was not allowed to use the camera. Allow it beside the address bar, and try again.",
  NotFoundError: "This device has no camera.",
  NotReadableError: "The camera is in use by another program.",
};

/** A playing video of the camera. If there is none, the error's message says why. */
async function openCamera() {
  if (!navigator.mediaDevices) {
    throw new Error("Browsers allow the webcam only on localhost or HTTPS. On a phone, Upload offers the camera.");
  }
  try {
    const srcObject = await navigator.mediaDevices.getUserMedia({
      video: { width: 1280, height: 720, facingMode: "environment" },
    });
    const video = element("video", { srcObject, muted: true, playsInline: true });
    await video.play();
    return video;
  } catch (error) {
    throw new Error(REASONS[error.name] ?? "The camera did not start.");
  }
}

/** Show a dialog until it is closed. `fill` gets the video and the dialog's parts, once there is a camera. */
export async function withCamera(ariaLabel, fill) {
  const note = element("p", { role: "status" }, "Starting the camera");
  const close = button("Close", () => dialog.close());
  const buttons = element("div", { className: "row" }, close, note);
  const dialog = document.body.appendChild(element("dialog", { className: "camera", ariaLabel }, buttons));
  const { color, backgroundColor } = getComputedStyle(document.querySelector(".stApp")); // the theme's
  dialog.style.cssText = `color: ${color}; --st-background-color: ${backgroundColor}`;
  const closed = new Promise((resolve) => dialog.addEventListener("close", resolve));
  dialog.showModal();
  const video = await openCamera().catch((error) => {
    note.textContent = error.message;
  });
  if (video) {
    note.textContent = "";
    fill(video, { dialog, buttons, note });
  }
  await closed;
  for (const track of video?.srcObject.getTracks() ?? []) track.stop();
  dialog.remove();
}

/** Gives the photo in a list, which is empty if none was taken. */
export async function takePhoto() {
  let frame;
  await withCamera("Webcam", (video, { dialog, buttons }) => {
    const take = () => {
      frame = new OffscreenCanvas(video.videoWidth, video.videoHeight);
      frame.getContext("2d").drawImage(video, 0, 0);
      dialog.close();
    };
    dialog.prepend(video);
    buttons.prepend(button("Take the photo", take, "primary"));
  });
  const type = "image/jpeg";
  return frame ? [new File([await frame.convertToBlob({ type, quality: 0.95 })], "webcam.jpg", { type })] : [];
}
