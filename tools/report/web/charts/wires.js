// Links coloured by their load. As on a network weather map, each half shows what leaves the box at its end.

import { idle, loadColour, quiet } from "../kit/colours.js";
import { svg } from "../kit/dom.js";
import { withTip } from "../kit/tip.js";
import { percent, plainNumber, quantity } from "../kit/units.js";
import { ramp } from "./paper.js";

/** @typedef {[number, number]} Place */

/** @param {Wire} wire */
export const loadOf = (wire) => Math.max(wire.forward.utilisation, wire.backward.utilisation);

/** @param {Load} load */
export function loadText({ utilisation, bandwidth_bytes_per_s: bandwidth, bytes, links, mean_utilisation: mean }) {
  const own = `${percent(utilisation)} of ${quantity(bandwidth ?? 0, "bandwidth")}, ${quantity(bytes, "size")}`;
  return links > 1 ? `${own} on the busiest of ${plainNumber(links)}; mean ${percent(mean)}` : own;
}

/**
 * @param {number} most The load that gets the darkest colour.
 * @param {number} width
 */
export function loadRamp(most, width) {
  const text = (/** @type {number} */ share) => quantity(share * most, "fraction", 2);
  return ramp(
    "Share of capacity used; grey is idle",
    loadColour,
    [0, 0.5, 1].map((at) => [at, text(at)]),
    width,
  );
}

/**
 * @param {Place} one
 * @param {Place} other
 * @returns {Place}
 */
export const midway = (one, other) => [(one[0] + other[0]) / 2, (one[1] + other[1]) / 2];

/**
 * @param {Wire} wire
 * @param {{from: Place, to: Place, bend?: Place}} course `bend` is the control point of a curve.
 * @param {{most: number, thickness: number, title: string}} style
 */
export function drawWire(wire, { from, to, bend = midway(from, to) }, { most, thickness, title }) {
  const middle = midway(midway(from, bend), midway(to, bend));
  const half = (/** @type {Place} */ end, /** @type {Load} */ { bytes, utilisation }) =>
    svg("path", {
      d: `M${end}Q${midway(end, bend)} ${middle}`,
      stroke: bytes > 0 ? loadColour(utilisation / most) : idle,
      "stroke-width": thickness * (bytes > 0 ? 0.6 + (0.4 * utilisation) / most : 0.3),
    });
  const loads = [wire.forward, wire.backward].filter((load) => load.links > 0);
  const drawn = svg(
    "g",
    { class: "wire", fill: "none" },
    svg("path", { d: `M${from}Q${bend} ${to}`, stroke: "transparent", "stroke-width": thickness * 2 }),
    loads.length > 0
      ? [half(from, wire.forward), half(to, wire.backward)]
      : svg("path", { d: `M${from}L${to}`, stroke: quiet, "stroke-width": 1.5, "stroke-dasharray": "2 4" }),
  );
  return withTip(drawn, () => ({
    title,
    rows: loads.length > 0 ? loads.map((load) => [load.name, loadText(load)]) : [["Load", "never the limit"]],
  }));
}
