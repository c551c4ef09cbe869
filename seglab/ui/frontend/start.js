// Runs in the page's head, before Streamlit's scripts.

// Work goes on through an outage, and Streamlit's dialog about it would take the keyboard. A host's own settings
// stay, and its host-config route, which Community Cloud answers itself, cannot override this.
window.__streamlit ??= {};
window.__streamlit.HOST_CONFIG = { ...window.__streamlit.HOST_CONFIG, blockErrorDialogs: true };

// Or a page's address is tried first, which costs a round trip.
window.__streamlit.BACKEND_BASE_URL ??= new URL(".", location.href).href;
// Streamlit asks at once for its icon font, which only the theme menu needs.
document.fonts.load = async () => [];

{
  /** @type {string[][]} */
  const [small, canvas, charts] = JSON.parse(document.currentScript.dataset.scripts);
  const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [500, 30_000];
  let note;

  const ask = (hrefs) =>
    document.head.append(
      ...hrefs.map((href) => Object.assign(document.createElement("link"), { rel: "modulepreload", href })),
    );
  const isOn = (page) => location.pathname.endsWith(page);
  ask(small);
  // By then Streamlit's own script has come, and it takes several round trips to connect.
  addEventListener("DOMContentLoaded", () =>
    ask([...(isOn("k-means") ? [] : canvas), ...(isOn("Measure") ? [] : charts)]),
  );

  /** A browser never asks again for a module that failed, so only a reload helps. The stored work survives that. */
  const loadAgain = async () => {
    if (note) return;
    note = Object.assign(document.createElement("p"), { role: "alert" });
    note.textContent = "A part of the app did not arrive. It will load again in a moment.";
    note.style.cssText =
      "position: fixed; inset: auto 0 0; z-index: 1000200; margin: 0; padding: 1em; background: #1d2430; color: #fff; font-family: sans-serif";
    document.documentElement.append(note);
    // The window's name outlasts a reload, also where storage is refused.
    const [last, before] = window.name.split(" ").map(Number);
    const pause = Date.now() - last < 2 * LONGEST_PAUSE_MS ? Math.min(2 * before, LONGEST_PAUSE_MS) : FIRST_PAUSE_MS;
    do await new Promise((resolve) => setTimeout(resolve, pause));
    while (
      !(await fetch("_stcore/health").then(
        ({ ok }) => ok,
        () => false,
      ))
    );
    window.name = `${Date.now()} ${pause}`;
    location.reload();
  };
  // Not for a preload: Firefox reports an error for each one of a module that it has already.
  addEventListener("error", ({ target }) => target.matches?.("script, link[rel=stylesheet]") && loadAgain(), true);
  window.seglabImport = (address) => import(address).catch(() => new Promise(loadAgain));
  addEventListener("vite:preloadError", loadAgain); // an import of Streamlit's has failed
}
