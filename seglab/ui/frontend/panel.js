// Shows HTML from Python by changing only what differs, so that focus, typing and dragging carry on.

import { listen, showValue } from "./controls.js";
import { element } from "./dom.js";
import { refresh } from "./scene.js";

const panels = new WeakMap();
const postponed = new Set();
let pressed = null;

export function mountPanel(parent, data) {
  if (!panels.has(parent)) {
    panels.set(parent, parent.appendChild(element("div", { className: "panel" })));
    listen(panels.get(parent));
  }
  const panel = panels.get(parent);
  panel.data = data;
  paint(panel);
}

function paint(panel) {
  postponed.delete(panel);
  morphChildren(panel, element("template", { innerHTML: panel.data.html }).content, panel);
  for (const slider of panel.querySelectorAll("input[data-pattern]")) showValue(slider);
  labelTabPanel();
  refresh();
}

/** The tabs' content is a container of Streamlit's, which takes no attributes. */
function labelTabPanel() {
  const [tab, content] = ['[role=tab][aria-selected="true"]', ".st-key-tab"].map((part) =>
    document.querySelector(part),
  );
  if (!tab || !content) return;
  Object.assign(content, { id: "tab", role: "tabpanel", ariaLabel: tab.textContent });
  tab.setAttribute("aria-controls", "tab");
}

function morphChildren(old, next, panel) {
  const [olds, nexts] = [[...old.childNodes], [...next.childNodes]];
  nexts.forEach((node, index) => {
    if (olds[index]) morph(olds[index], node, panel);
    else old.append(node);
  });
  for (const node of olds.slice(nexts.length)) node.remove();
}

/** The scene fills in some elements itself. */
const ownedAs = ({ dataset }) => dataset && "own" in dataset && Object.keys(dataset).join();

function morph(old, next, panel) {
  const act = old.dataset?.act;
  if (act && (old.contains(pressed) || (old.isEdited && old.contains(document.activeElement)))) {
    postponed.add(panel);
  } else if (old.nodeName !== next.nodeName || act !== next.dataset?.act || ownedAs(old) !== ownedAs(next)) {
    old.replaceWith(next);
  } else if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== next.data) old.data = next.data;
  } else if (ownedAs(old)) {
    copyAttributes(old, next);
  } else if (!(old.actedAt > panel.data.applied)) {
    // Otherwise the server drew this before it heard of the user's last change.
    const { value, checked } = next;
    copyAttributes(old, next);
    morphChildren(old, next, panel);
    if (old.matches("input:not([type=file]), textarea, select") && old.value !== value) old.value = value;
    if (old.matches("input")) old.checked = checked;
  }
}

function copyAttributes(old, next) {
  for (const name of old.getAttributeNames())
    if (!next.hasAttribute(name) && name !== "open" && !old.matches("canvas")) old.removeAttribute(name);
  for (const { name, value } of next.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
}

// A frame later, when the click or change that ends the gesture has been recorded.
const catchUp = () => requestAnimationFrame(() => [...postponed].forEach(paint));

function release() {
  const was = pressed;
  requestAnimationFrame(() => {
    if (pressed === was) pressed = null;
  });
  catchUp();
}

addEventListener("pointerdown", ({ target }) => (pressed = target.closest("select") ? null : target), true);
addEventListener("pointerup", release, true);
addEventListener("pointercancel", release, true);
addEventListener("focusout", catchUp, true);
