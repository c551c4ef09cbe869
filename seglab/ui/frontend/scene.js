// The photo, its masks and their sliders. Python gives each pixel a rank and each slider step the rank that it
// needs, so following a thumb or a zoom takes no round trip and no formula.

import { element, write } from "./dom.js";
import * as journal from "./journal.js";
import { inflated } from "./parcels.js";
import { randomId } from "./storage.js";

const ZOOM_PAUSE_MS = 150;
const SMALLEST_WINDOW = 24; // photo pixels
/** Fires "change" when the scene, its window or the page's elements have changed, "arrived" for a new scene,
 * and before that "leaving" if it is of another photo. */
export const events = new EventTarget();
/** `view` is the window on screen, which runs ahead of the scene's own. `isHeld` keeps the scene as it is.
 * `spot` is a bin whose pixels are shown in place of the mask. */
export const now = { scene: null, view: null, isHeld: false, spot: undefined };

let offered;
let zoomedAt = 0;
const prepared = new WeakMap();

function once(parcel, prepare) {
  if (parcel && !prepared.has(parcel)) prepared.set(parcel, prepare(parcel));
  return parcel ? prepared.get(parcel) : null;
}

async function picture({ box, uri }) {
  const image = element("img", { src: uri });
  await image.decode();
  return { box, image };
}

/** Each pixel's place in the tables by color. Its three bytes come one plane after the other. */
async function places({ size, deflated }) {
  const [bytes, count] = [new Uint8Array(await inflated(deflated)), size[0] * size[1]];
  const values = new Uint32Array(count);
  for (let i = 0; i < count; i++) values[i] = bytes[i] | (bytes[count + i] << 8) | (bytes[2 * count + i] << 16);
  return { size, values };
}

/** A number for each pixel. One that comes with no size is a table by color, for these places. */
async function layer({ size, deflated }, Numbers, where) {
  const given = new Numbers(await inflated(deflated));
  if (size) return { size, values: given, id: randomId() };
  const { size: ownSize, values: at } = await once(where, places);
  const values = new Numbers(at.length);
  for (let i = 0; i < at.length; i++) values[i] = given[at[i]];
  return { size: ownSize, values, id: randomId() };
}

async function method({ steps, why, layers }, wheres) {
  const listed = steps.map(([need, value, label, share, cause]) => ({
    need,
    value,
    label,
    share,
    why: why[cause] ?? "",
  }));
  return { steps: listed, layers: await Promise.all(layers.map((each, i) => layer(each, Uint8Array, wheres[i]))) };
}

const film = async (given) => ({
  ...given,
  which: new Uint32Array(await inflated(given.which)),
  table: new Uint8Array(await inflated(given.table)),
});

const byName = async (names, make) =>
  Object.fromEntries(await Promise.all(names.map(async (name) => [name, await make(name)])));

export async function mountScene(data) {
  const mine = Symbol();
  offered = mine;
  document.body.dataset.painting = "true";
  if (data.photo !== now.scene?.photo) events.dispatchEvent(new Event("leaving"));
  const wheres = [data.places, data.detailPlaces];
  const [pictures, methods, maps, films] = await Promise.all([
    Promise.all([data.picture, data.detail, data.overlay].map((parcel) => once(parcel, picture))),
    byName(Object.keys(data.positions), (name) => once(data[name], (parcel) => method(parcel, wheres))),
    byName(data.maps, (name) =>
      once(data[`map ${name}`], (parcel) => layer(parcel, Uint16Array, wheres[1] ?? wheres[0])),
    ),
    byName(data.films, (name) => once(data[`film ${name}`], film)),
  ]);
  if (offered !== mine) return;
  offered = { ...data, pictures, methods, maps, films };
  release();
}

/** Let the newest scene in. */
export function release() {
  if (!now.isHeld && typeof offered === "object") {
    const isZooming = now.scene?.photo === offered.photo && offered.drawing && zoomedAt > offered.applied;
    const isNew = now.scene !== offered;
    now.scene = offered;
    if (isNew) events.dispatchEvent(new Event("arrived"));
    if (!isZooming) now.view = offered.window;
    document.body.dataset.painting = "false";
  }
  refresh();
}

/** The step that a method's slider is at: the user's, until the server has caught up with that. */
export function stepOf(name) {
  const { steps } = now.scene.methods[name];
  const control = document.querySelector(`[data-steers="${name}"]`);
  const isAhead = control?.isEdited || control?.actedAt > now.scene.applied;
  const position = isAhead ? control.querySelector("input").valueAsNumber : now.scene.positions[name];
  return { position, ...steps[Math.min(position, steps.length - 1)] };
}

export function refresh() {
  if (!now.scene) return;
  const each = (key, update) => {
    for (const node of document.querySelectorAll(`[data-own][data-${key}]`)) {
      if (now.scene.methods[node.dataset[key]]) update(node, node.dataset[key], stepOf(node.dataset[key]));
      else if (key !== "steers") node.replaceChildren(); // no earlier result stands in
    }
  };
  each("steers", (control, name, { position, label }) => {
    Object.assign(control.querySelector("input"), {
      max: now.scene.methods[name].steps.length - 1,
      value: position,
      ariaValueText: label,
    });
    write(control.querySelector("output"), label);
  });
  each("share", (node, _, { share }) => write(node, share));
  each("why", (node, _, { why }) => write(node, why));
  each("paints", (node, name) => {
    const look = node.dataset.look || JSON.parse(document.querySelector(".look :checked")?.value ?? '"overlay"');
    paint(node.firstChild ?? node.appendChild(element("canvas")), name, look);
  });
  events.dispatchEvent(new Event("change"));
}

/** Where a box of the photo lies in the present view, on a picture of this size.
 * @returns {[number, number, number, number]} */
export function placed([left, top, width, height], [across, down]) {
  const [x, y] = [across / now.view[2], down / now.view[3]];
  return [(left - now.view[0]) * x, (top - now.view[1]) * y, width * x, height * y];
}

/** With the look "heat" it paints only the veil, since a heat map lies under it. */
export function paint(canvas, name, look) {
  const { methods, maps, size } = now.scene;
  const pictures = now.scene.pictures.slice(0, document.querySelector(".outlines :checked") ? 3 : 2);
  const layers = methods[name]?.layers;
  const need = layers && stepOf(name).need;
  const inputs = [layers, need, look, now.spot, now.view.join(), pictures.length, ...pictures];
  if (canvas.inputs?.every((input, i) => input === inputs[i])) return;
  [canvas.width, canvas.height] = size;
  canvas.inputs = inputs;
  const context = canvas.getContext("2d");
  pictures.forEach((layer, i) => {
    if (!layer) return;
    const place = placed(layer.box, size);
    context.imageSmoothingEnabled = place[2] < 4 * layer.image.width; // beyond that, show the pixels
    if (i === 1) context.clearRect(...place);
    context.fillStyle = "#fff";
    if (look === "mask") context.fillRect(...place);
    else if (look !== "heat") context.drawImage(layer.image, ...place);
    if (!layers?.[i] || look === "photo") return;
    const [shown, low, high] = now.spot === undefined ? [layers[i], need, Infinity] : [maps.bin, now.spot, now.spot];
    cover(context, shown, low, high, place, look === "mask");
    if (look === "heat") context.drawImage(cloth.canvas, 0, 0); // twice, or it would look like a low value
  });
}

const cloth = new OffscreenCanvas(1, 1).getContext("2d");
let woven = new ImageData(1, 1);

/** Lay the veil, or black, over a layer at this place, wherever its value is not from `low` to `high`. */
export function cover(context, { size, values }, low, high, place, inBlack) {
  const { width, height } = context.canvas;
  if (woven.width !== width || woven.height !== height) {
    woven = new ImageData(width, height);
    Object.assign(cloth.canvas, { width, height });
  }
  const [columns, rows] = [width, height].map((count, axis) =>
    new Int32Array(count).map((_, i) => Math.floor(((i + 0.5 - place[axis]) * size[axis]) / place[axis + 2])),
  );
  const pixels = new Uint32Array(woven.data.buffer).fill(0);
  const tile = inBlack ? new Uint32Array(64).fill(0xff000000) : new Uint32Array(now.scene.veil);
  const [first, end] = [columns.findIndex((x) => x >= 0), columns.findLastIndex((x) => x < size[0]) + 1];
  rows.forEach((row, y) => {
    if (row < 0 || row >= size[1] || first < 0) return;
    for (let x = first; x < end; x++) {
      const value = values[row * size[0] + columns[x]];
      if (value < low || value > high) pixels[y * width + x] = tile[((y & 7) << 3) | (x & 7)];
    }
  });
  cloth.putImageData(woven, 0, 0);
  context.drawImage(cloth.canvas, 0, 0);
}

/** Magnify by `factor`, and bring the place that was at `from` to `to`. Both are fractions across and down. */
export function zoom(factor, from, to = from) {
  const { whole, photo } = now.scene;
  const smallest = Math.min(1, SMALLEST_WINDOW / Math.max(whole[2], whole[3]));
  const share = Math.min(1, Math.max(smallest, now.view[2] / whole[2] / factor));
  const size = [whole[2] * share, whole[3] * share];
  const corner = [0, 1].map((axis) => {
    const start = now.view[axis] + from[axis] * now.view[axis + 2] - to[axis] * size[axis];
    return Math.min(Math.max(start, whole[axis]), whole[axis] + whole[axis + 2] - size[axis]);
  });
  now.view = [...corner, ...size];
  const name = `window ${photo}`;
  zoomedAt = journal.dispatch({ do: "set_view", name, value: now.view }, { control: name, pause: ZOOM_PAUSE_MS });
  refresh();
}
