// Links the photo and the rg triangle, by Python's tables of each pixel's r, g and bin.

import { write } from "./dom.js";
import * as scene from "./scene.js";

const HIDDEN = 0xffff;

function probe({ target, clientX, clientY }) {
  const triangle = document.querySelector("[data-bins]");
  const { r, g, bin } = scene.now.scene?.maps ?? {};
  if (!triangle || !bin) return;
  const over = target.closest?.(".drawing, [data-bins] rect");
  const box = over?.getBoundingClientRect();
  const [x, y] = box ? [(clientX - box.left) / box.width, (clientY - box.top) / box.height] : [];
  const entry = (count, fraction) => Math.max(0, Math.min(count - 1, Math.floor(fraction * count)));
  let [cell, text, spot] = [HIDDEN, "", undefined];
  if (over?.matches(".drawing")) {
    const place = entry(bin.size[1], y) * bin.size[0] + entry(bin.size[0], x);
    const [red, green] = [r.values[place], g.values[place]];
    cell = bin.values[place];
    text = `r = ${(red / 1000).toFixed(3)}, g = ${(green / 1000).toFixed(3)}: `;
    triangle.lastElementChild.setAttribute("transform", `translate(${red} ${-green})`);
  } else if (over) {
    const along = JSON.parse(triangle.dataset.bins);
    triangle.lastElementChild.setAttribute("transform", `translate(${1000 * x} ${1000 * (y - 1)})`);
    spot = cell = (along[entry(along.length, x)] << 8) | along[entry(along.length, 1 - y)];
  }
  triangle.classList.toggle("marked", cell !== HIDDEN);
  write(document.querySelector("[data-probed]"), cell === HIDDEN ? "" : `${text}bin (${cell >> 8}, ${cell & 255})`);
  if (spot === scene.now.spot) return;
  scene.now.spot = spot;
  scene.refresh();
}

addEventListener("pointerdown", probe);
addEventListener("pointermove", probe);
scene.events.addEventListener("arrived", () => (scene.now.spot = undefined));
