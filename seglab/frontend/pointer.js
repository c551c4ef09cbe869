// A picture with marks on it, which reports clicks and drags in the photo's own coordinates.

const SVG = "http://www.w3.org/2000/svg";

function shape(name, attributes) {
  const element = document.createElementNS(SVG, name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

export default function ({ data, parentElement, setTriggerValue }) {
  let frame = parentElement.querySelector(".frame");
  if (!frame) {
    frame = Object.assign(document.createElement("div"), { className: "frame" });
    frame.append(Object.assign(new Image(), { draggable: false }), shape("svg", {}));
    parentElement.append(frame);
  }
  const [image, marks] = frame.children;
  if (image.src !== data.src) image.src = data.src;
  image.alt = frame.title = data.alt;
  frame.style.aspectRatio = `${data.width} / ${data.height}`;
  frame.style.width = `min(100%, ${(data.tallest * data.width) / data.height}vh)`;
  frame.style.touchAction = data.drags ? "none" : "auto";

  const x = (value) => `${(100 * value) / data.width}%`;
  const y = (value) => `${(100 * value) / data.height}%`;
  const draw = (line) => {
    marks.replaceChildren(...data.dots.map(([at, fill]) => shape("circle", { cx: x(at[0]), cy: y(at[1]), r: 5, fill })));
    if (line) marks.append(shape("line", { x1: x(line[0][0]), y1: y(line[0][1]), x2: x(line[1][0]), y2: y(line[1][1]) }));
    if (data.box) {
      const [[left, top], [right, bottom]] = data.box;
      marks.append(shape("rect", { x: x(left), y: y(top), width: x(right - left), height: y(bottom - top) }));
    }
  };
  draw(data.line);

  const place = (event) => {
    const box = frame.getBoundingClientRect();
    const within = (fraction) => Math.min(Math.max(fraction, 0), 1);
    return [
      within((event.clientX - box.left) / box.width) * data.width,
      within((event.clientY - box.top) / box.height) * data.height,
    ];
  };
  // The start is kept on the element, since a rerun in mid-drag calls this function again.
  frame.onpointerdown = (event) => {
    if (event.button !== 0) return;
    frame.start = place(event);
    frame.setPointerCapture(event.pointerId);
  };
  frame.onpointermove = (event) => frame.start && data.drags && draw([frame.start, place(event)]);
  frame.onpointercancel = () => (frame.start = null);
  frame.onpointerup = (event) => {
    if (frame.start) setTriggerValue("gesture", { start: frame.start, end: place(event) });
    frame.start = null;
  };
}
