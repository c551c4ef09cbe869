// Every component of the pages is mounted through here. This module outlives reruns and page switches.

import "./canvas.js";
import "./dom.js";
import "./gestures.js";
import "./files.js";
import "./live.js";
import "./replacing.js";
import { mountScene } from "./scene.js";
import "./controls.js";
import * as journal from "./journal.js";
import { mountPanel } from "./panel.js";
import { mountBanner } from "./status.js";
import "./storage.js";
import * as transfers from "./transfers.js";
import "./webcam.js";
import "./works.js";

const parcels = {};
const waiting = new Map();

const MOUNTS = {
  inbox({ parentElement, setTriggerValue }) {
    journal.postWith((message) => setTriggerValue("message", message));
    mountBanner(parentElement);
  },
  reply({ data }) {
    if (!import.meta.url.includes(data.build))
      location.reload(); // the server was upgraded
    else if (journal.receive(data)) transfers.watch();
  },
  parcel({ data }) {
    if (parcels[data.name]?.stamp !== data.stamp) parcels[data.name] = data;
    for (const component of waiting.values()) mount(component);
  },
  panel: ({ parentElement, data }) => mountPanel(parentElement, data),
  scene: ({ data }) => mountScene(data),
};

/** A component that names parcels gets their contents among its data, once the right ones have come. */
export function mount(component) {
  const wanted = Object.entries(component.data[0].parcels ?? {});
  waiting.set(component.key, component);
  if (wanted.some(([name, stamp]) => parcels[name]?.stamp !== stamp)) return;
  waiting.delete(component.key);
  const data = { ...component.data[0], ...Object.fromEntries(wanted.map(([name]) => [name, parcels[name].value])) };
  MOUNTS[component.name.replace("seglab.", "")]({ ...component, data });
}
