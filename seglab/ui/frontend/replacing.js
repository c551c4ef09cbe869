// Dims what is about to be replaced, such as the maps of another photo, and lets nothing there take a click.

import * as journal from "./journal.js";

const { app, link } = journal;
const { body } = document;

/** From the action until the last of the run that answers it has been painted. page.css does the dimming. */
function update() {
  const isDrawing =
    link.awaiting ||
    app.dataset.testScriptState !== "notRunning" ||
    [body.dataset.painting, body.dataset.filling].includes("true");
  body.dataset.replacing = String(link.replacing || (body.dataset.replacing === "true" && isDrawing));
}

journal.events.addEventListener("change", update);
const observer = new MutationObserver(update);
observer.observe(app, { attributeFilter: ["data-test-script-state"] });
observer.observe(body, { attributeFilter: ["data-painting", "data-filling"] });

// The keyboard clicks too, and so does a map, on its checkbox.
addEventListener(
  "click",
  (event) => {
    if (body.dataset.replacing !== "true" || getComputedStyle(event.target.closest("*")).pointerEvents !== "none")
      return;
    event.preventDefault();
    event.stopImmediatePropagation();
  },
  true,
);
