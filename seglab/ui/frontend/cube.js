// Paints a run's colors and centroids in the RGB cube. All cubes share one angle, which a drag changes.

const SIDE = 420; // in units, each of which is two pixels of the canvas
const BADGE = 13;
const angle = { around: -0.75, above: 0.35 };

/** Across and down. */
function project(color) {
  const [x, y, z] = color.map((level) => (level / 255 - 0.5) * SIDE * 0.56);
  const [across, depth] = [
    x * Math.cos(angle.around) - y * Math.sin(angle.around),
    x * Math.sin(angle.around) + y * Math.cos(angle.around),
  ];
  return [SIDE / 2 + across, SIDE / 2 - z * Math.cos(angle.above) - depth * Math.sin(angle.above)];
}

function line(context, points, color, width) {
  Object.assign(context, { strokeStyle: color, lineWidth: width });
  context.beginPath();
  for (const point of points) context.lineTo(...point);
  context.stroke();
}

function disc(context, [x, y], radius, color) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fillStyle = color;
  context.fill();
  context.stroke();
}

/** For each centroid, the nearest place at which its number covers no other number. */
function apart(spots) {
  const taken = [];
  for (const [x, y] of spots) {
    const tries = Array.from({ length: 60 }, (_, i) => [
      x + 9 * i ** 0.5 * Math.cos(2.4 * i),
      y + 9 * i ** 0.5 * Math.sin(2.4 * i),
    ]);
    taken.push(tries.find(([u, v]) => taken.every(([s, t]) => Math.hypot(u - s, v - t) > 2 * BADGE)) ?? [x, y]);
  }
  return taken;
}

export function paintCube(canvas) {
  const { film, frame, values } = canvas.shown;
  const { points, which, centroids, colors, inks } = film.cloud;
  canvas.width = canvas.height = 2 * SIDE;
  const [context, ink] = [canvas.getContext("2d"), getComputedStyle(canvas).color];
  context.scale(2, 2);
  Object.assign(context, { font: "bold 17px sans-serif", textAlign: "center", textBaseline: "middle" });
  const corner = (bits, far = 255) => project([1, 2, 4].map((bit) => (bits & bit ? far : 0)));
  for (const [axis, bit] of [1, 2, 4].entries()) {
    for (let from = 0; from < 8; from++)
      if (!(from & bit)) line(context, [corner(from), corner(from | bit)], from ? "#8886" : ink, from ? 1 : 1.5);
    context.fillStyle = ink;
    context.fillText("RGB"[axis], ...corner(bit, 282));
  }
  points.forEach((point, i) => {
    context.fillStyle = values ? colors[values[which[i]]] : `rgb(${point})`;
    const [x, y] = project(point);
    context.fillRect(x - 1.5, y - 1.5, 3, 3);
  });
  const spots = centroids[frame].map(project);
  const badges = apart(spots);
  spots.forEach((spot, i) => {
    const trail = centroids.slice(0, frame + 1).map((each) => project(each[i]));
    line(context, [...trail, badges[i]], ink, 2);
    disc(context, spot, 2, ink);
  });
  badges.forEach((place, i) => {
    disc(context, place, BADGE - 1, colors[i]);
    context.fillStyle = inks[i];
    context.fillText(i + 1, place[0], place[1] + 1);
  });
}

let last;
addEventListener("pointerdown", (event) => {
  last = event;
  if (event.target.dataset.cube) event.target.closest("canvas").setPointerCapture(event.pointerId);
});
addEventListener("pointermove", (event) => {
  if (!event.buttons || !last?.target.dataset.cube) return;
  angle.around += (event.clientX - last.clientX) / 100;
  angle.above = Math.max(-1.5, Math.min(1.5, angle.above + (event.clientY - last.clientY) / 100));
  last = event;
  for (const canvas of document.querySelectorAll("[data-cube]")) paintCube(canvas);
});
