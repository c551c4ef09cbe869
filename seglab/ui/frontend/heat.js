// Fills Plotly's heat maps from the scene. Python draws them empty, so that they stay in place from run to run.

import * as scene from "./scene.js";

const HIDDEN = 0xffff;
const LONGEST_SIDE = 400; // about the width that a heat map has on screen

function rows({ size: [width, height], values }) {
  const step = Math.max(1, width / LONGEST_SIDE, height / LONGEST_SIDE);
  const [across, down] = [width, height].map((side) =>
    Array.from({ length: Math.ceil(side / step) }, (_, i) => Math.min(side - 1, Math.floor((i + 0.5) * step))),
  );
  return down.map((y) => across.map((x) => (values[y * width + x] === HIDDEN ? null : values[y * width + x])));
}

const watched = new WeakSet();
let isDue = false;

/** @returns {Iterable<any>} */
const charts = () => document.querySelectorAll('[class*="st-key-heat-"] .js-plotly-plot');

function fill() {
  isDue = false;
  for (const chart of document.body.dataset.painting === "true" ? [] : charts()) {
    // Streamlit draws its own copy of the figure again whenever the size or the theme changes.
    if (!watched.has(chart)) chart.on("plotly_afterplot", fillSoon);
    watched.add(chart);
    const [trace] = chart.data ?? [];
    const map = scene.now.scene?.maps[trace?.meta];
    if (!map || trace.name === map.id) continue;
    const z = rows(map);
    const ranges = { "xaxis.range": [-0.5, z[0].length - 0.5], "yaxis.range": [z.length - 0.5, -0.5] };
    window.Plotly.update(chart, { z: [z], name: map.id }, ranges);
  }
  document.body.dataset.filling = "false";
}

/** After the next frame, so that the masks do not wait for the maps. */
function fillSoon() {
  if (isDue) return;
  isDue = true;
  requestAnimationFrame(() => setTimeout(fill));
}

// Another photo may resize the charts before its maps are ready, and drawing the old ones again would delay those.
scene.events.addEventListener("leaving", () => {
  for (const chart of charts()) for (const trace of chart.data ?? []) Object.assign(trace, { z: [], name: "" });
});
scene.events.addEventListener("arrived", () => {
  document.body.dataset.filling = "true";
  fillSoon();
});
new MutationObserver(fillSoon).observe(document.body, { childList: true, subtree: true });
