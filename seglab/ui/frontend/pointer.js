// A picture that tells where it was clicked, or with a brush tool in its panel, where it was painted.

const SVG = "http://www.w3.org/2000/svg";
const FARTHEST_CLICK = 12; // screen pixels from the press to the release
const LEAST_MOVE = 1.5; // screen pixels between the points of a stroke

/** As fractions across and down. */
function place(picture, { clientX, clientY }) {
  const box = picture.getBoundingClientRect();
  return [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
}

const inPhoto = (picture, at) => JSON.parse(picture.dataset.size).map((side, axis) => side * at[axis]);

/** @type {(mask: HTMLImageElement, at: number[]) => boolean} */
function isLit(mask, [x, y]) {
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  context.drawImage(mask, -Math.floor(x * mask.naturalWidth), -Math.floor(y * mask.naturalHeight));
  return context.getImageData(0, 0, 1, 1).data[0] > 127;
}

const brushOf = (picture) => picture.closest(".panel").querySelector(":checked + [data-paints]")?.dataset.paints;

let pressed;

/** What completes the action of a click, or nothing if it was the end of a stroke or a drag. */
export function clicked(picture, event) {
  const moved = Math.hypot(event.clientX - pressed?.clientX, event.clientY - pressed?.clientY);
  if (brushOf(picture) || moved > FARTHEST_CLICK) return null;
  const at = place(picture, event).map((fraction) => Math.min(Math.max(fraction, 0), 1 - 1e-9));
  const mask = picture.querySelector("img[hidden]");
  return { value: inPhoto(picture, at), ...(mask ? { selected: isLit(mask, at) } : {}) };
}

/** Show a stroke as it is drawn, and hand `finish` what makes an action of it. The next drawing of the panel erases it. */
export function paint(picture, first, finish) {
  const brush = brushOf(picture);
  pressed = first;
  if (!brush || !first.isPrimary || first.button) return;
  const scale = inPhoto(picture, [1, 1])[0] / picture.getBoundingClientRect().width;
  const width = picture.closest(".panel").querySelector(".tool-brush input").valueAsNumber;
  const line = picture.querySelector("svg").appendChild(document.createElementNS(SVG, "polyline"));
  line.setAttribute("class", brush);
  line.setAttribute("stroke-width", width);
  const points = [];
  const add = (event) => {
    const point = inPhoto(picture, place(picture, event)).map((x) => Math.round(10 * x) / 10);
    const last = points.at(-1);
    if (last && Math.hypot(point[0] - last[0], point[1] - last[1]) < LEAST_MOVE * scale) return;
    points.push(point);
    line.setAttribute(
      "points",
      [points[0], ...points].flat().map((x) => x / scale),
    );
  };
  const stroke = new AbortController();
  const on = (type, handle) =>
    picture.addEventListener(type, (event) => event.pointerId === first.pointerId && handle(event), stroke);
  picture.setPointerCapture(first.pointerId);
  add(first);
  on("pointermove", add);
  on("pointerup", () => {
    stroke.abort();
    finish({ do: "retouch", value: points, width: width * scale, is_skin: brush === "skin" });
  });
  on("pointercancel", () => {
    stroke.abort();
    line.remove();
  });
}
