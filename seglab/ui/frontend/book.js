// Flip books. Python makes every frame, and a slider says which is shown, so nothing waits for the server.

import { paintCube } from "./cube.js";
import { element } from "./dom.js";
import * as scene from "./scene.js";

const rules = document.head.appendChild(element("style"));
let playing;
let wanted; // the book to play as soon as it is there

/** @type {(name: string) => HTMLInputElement} */
const sliderOf = (name) => document.querySelector(`[data-book="${name}"]`);
const fire = (slider, type) => slider.dispatchEvent(new Event(type, { bubbles: true }));

function turn() {
  /** @type {any[]} */
  const [sliders, canvases] = ["[data-book]", "[data-film]"].map((part) => [...document.querySelectorAll(part)]);
  const shown = sliders
    .map(({ dataset: { book }, value }) => `[data-on~="${book}-${value}"]{display:inline}.lamp{--${book}:${value}}`)
    .join("");
  if (rules.textContent !== shown) rules.textContent = shown;
  for (const canvas of canvases) {
    const { follows, film: name, track: trackName, cube } = canvas.dataset;
    const film = scene.now.scene?.films[name];
    const track = film?.tracks[trackName];
    if (!track) continue;
    const frame = Math.min(sliderOf(follows)?.valueAsNumber ?? 0, track.length - 1);
    const [row, palette] = track[frame] ?? [];
    const values = track[frame] && film.table.subarray(row * film.columns, (row + 1) * film.columns);
    if (canvas.shown?.track === track && canvas.shown.frame === frame) continue;
    canvas.shown = { film, track, frame, values };
    if (cube) paintCube(canvas);
    else paintFilm(canvas, film.palettes[palette]);
  }
  if (wanted && sliderOf(wanted)) play(sliderOf(wanted));
}

function paintFilm(canvas, palette) {
  const { film, values } = canvas.shown;
  [canvas.width, canvas.height] = film.size;
  if (!values) return;
  const colors = new Uint32Array(new Uint8Array(palette.flatMap((color) => [...color, 255])).buffer);
  const image = new ImageData(canvas.width, canvas.height);
  const pixels = new Uint32Array(image.data.buffer);
  for (let i = 0; i < pixels.length; i++) pixels[i] = colors[values[film.which[i]]] ?? 0;
  canvas.getContext("2d").putImageData(image, 0, 0);
}

function stop() {
  if (!playing) return;
  const { timer, slider } = playing;
  clearInterval(timer);
  playing = undefined;
  slider.parentNode.firstChild.textContent = "Play";
  fire(slider, "change");
}

function play(slider) {
  const control = slider.parentNode;
  wanted = undefined;
  control.actedAt = Infinity; // what the server draws meanwhile is behind
  control.firstChild.textContent = "Pause";
  if (slider.value === slider.max) slider.value = 0;
  let due = 0;
  // The first frames change most, so they stay longest.
  const timer = setInterval(() => {
    if (!slider.isConnected || slider.value === slider.max) return stop();
    if (++due < 8 - slider.valueAsNumber / 1.5) return;
    due = 0;
    slider.stepUp();
    turn();
  }, Number(control.dataset.pace));
  playing = { timer, slider };
  turn();
}

addEventListener("click", ({ target }) => {
  wanted = target.closest("[data-plays]")?.dataset.plays;
  const { turns } = target.dataset;
  if (!turns) return;
  const [slider, wasPlaying] = [target.closest("[data-act]").querySelector("input"), playing];
  stop();
  if (turns === "play") return wasPlaying || play(slider);
  slider.stepUp(Number(turns));
  turn();
  fire(slider, "change");
});

/** A picture can be dragged in place of its book's slider, and a map tells its value. */
function point({ target, buttons, clientX, clientY, type }) {
  const picture = target.closest("[data-drags], [data-unit]");
  if (!picture) return;
  const box = picture.getBoundingClientRect();
  const [x, y] = [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
  const slider = sliderOf(picture.dataset.drags);
  if (slider && ["pointerup", "pointercancel"].includes(type)) fire(slider, "change");
  else if (slider && buttons) {
    slider.parentElement.actedAt = Infinity;
    slider.valueAsNumber = x * Number(slider.max);
    turn();
  } else if (picture.shown) {
    const { film, values } = picture.shown;
    const place = Math.floor(y * picture.height) * picture.width + Math.floor(x * picture.width);
    picture.title = `${values[film.which[place]]}${picture.dataset.unit}`;
  }
}

addEventListener("pointerdown", (event) => {
  event.target.closest("[data-drags]")?.setPointerCapture(event.pointerId);
});
// Any other control may change the book, so it ends the playing.
for (const type of ["pointerdown", "keydown"])
  addEventListener(type, ({ target }) => target.closest("[data-turns], [data-cube]") || stop(), true);
addEventListener("pointerdown", point);
addEventListener("pointermove", point);
addEventListener("pointerup", point);
addEventListener("pointercancel", point);
addEventListener("input", turn);
scene.events.addEventListener("change", turn);
