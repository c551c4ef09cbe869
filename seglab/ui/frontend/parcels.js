// Large values come from parcels.py in pieces, of which the server leaves out those that this tab says it has.

const LISTED = 4; // of a component's last deliveries
const KEPT = 24; // more, since other deliveries may arrive while that list travels

/** @type {Record<string, Map<string, string>[]>} By component, newest first: each piece by its stamp. */
const deliveries = {};
/** @type {Record<string, { stamps: string, value: unknown }>} An unchanged value stays the same object. */
const opened = {};

/** @param {number} count */
const newest = (count) =>
  new Map(Object.values(deliveries).flatMap((all) => all.slice(0, count).flatMap((each) => [...each])));

export const held = () => [...newest(LISTED).keys()];

/**
 * The values by name, or null if a piece is lacking.
 * @param {string} component
 * @param {{ parcels?: Record<string, string[]>, pieces?: Record<string, string> }} data
 */
export function unpack(component, { parcels = {}, pieces = {} }) {
  const kept = newest(Object.keys(parcels).length ? KEPT : 0);
  const used = new Map(
    Object.values(parcels)
      .flat()
      .map((stamp) => [stamp, pieces[stamp] ?? kept.get(stamp)]),
  );
  if ([...used.values()].some((piece) => piece === undefined)) return null;
  if (used.size) deliveries[component] = [used, ...(deliveries[component] ?? [])].slice(0, KEPT);
  const values = Object.entries(parcels).map(([name, stamps]) => {
    if (opened[name]?.stamps !== stamps.join())
      opened[name] = { stamps: stamps.join(), value: JSON.parse(stamps.map((stamp) => used.get(stamp)).join("")) };
    return [name, opened[name].value];
  });
  return Object.fromEntries(values);
}

/** @param {string} deflated */
export async function inflated(deflated) {
  const text = atob(deflated);
  const bytes = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
  const packed = new Response(bytes).body; // a Blob would be kept in another process
  return new Response(packed?.pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
}
