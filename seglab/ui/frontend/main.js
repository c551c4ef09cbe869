// Every component of the pages is mounted through here. This module outlives reruns and page switches.

import "./book.js";
import "./canvas.js";
import "./cube.js";
import "./dom.js";
import "./gestures.js";
import "./files.js";
import "./heat.js";
import "./live.js";
import "./probe.js";
import "./replacing.js";
import { mountScene } from "./scene.js";
import "./controls.js";
import * as journal from "./journal.js";
import { mountPanel } from "./panel.js";
import { unpack } from "./parcels.js";
import { mountBanner } from "./status.js";
import "./storage.js";
import * as transfers from "./transfers.js";
import "./webcam.js";
import { openLesson } from "./works.js";

let isLinkTaken = false;

const MOUNTS = {
  inbox({ parentElement, setTriggerValue, data }) {
    if (data.lesson !== null && !isLinkTaken) openLesson(data.lesson);
    isLinkTaken = true;
    journal.postWith((message) => setTriggerValue("message", message));
    mountBanner(parentElement);
  },
  reply({ data }) {
    if (!import.meta.url.includes(data.build))
      location.reload(); // the server was upgraded
    else if (journal.receive(data)) transfers.watch();
  },
  parcel() {}, // it only brings pieces that will be needed soon
  panel: ({ parentElement, data }) => mountPanel(parentElement, data),
  scene: ({ data }) => mountScene(data),
};

export function mount(component) {
  const [name, [data]] = [component.name.replace("seglab.", ""), component.data];
  const values = unpack(name, data);
  if (values) MOUNTS[name]({ ...component, data: { ...data, ...values } });
  else journal.send(); // which tells the server what this tab really has
}
