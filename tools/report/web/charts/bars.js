// Horizontal bars, plain or stacked.

import { blue, ink, quiet } from "../kit/colours.js";
import { svg } from "../kit/dom.js";
import { withTip } from "../kit/tip.js";
import { quantity } from "../kit/units.js";
import { bottomAxis, bottomAxisHeight, makeAxis } from "./axes.js";
import { block, fitted, haloed, label, legend, rightAligned, sheet, widthOf } from "./paper.js";

/**
 * @typedef {object} Bar
 * @property {string} name
 * @property {{value: number, colour?: string}[]} parts Stacked outwards from zero, on the side of their sign.
 * @property {string} [text] At its end, in place of its sum.
 * @property {[number, number]} [interval]
 * @property {import("../kit/dom.js").Pair[]} [tip]
 */

const thickness = 18;

/**
 * @param {{bars: Bar[], axis: import("./axes.js").AxisStyle, keys?: import("./paper.js").Key[]}} chart
 * @returns {import("../kit/figure.js").Chart}
 */
export function barChart({ bars, axis: style, keys = [] }) {
  const sumOf = (/** @type {Bar} */ bar) => d3.sum(bar.parts, (part) => part.value);
  const textOf = (/** @type {Bar} */ bar) => bar.text ?? quantity(sumOf(bar), style.measure);
  /**
   * Where the first parts end, on the side of a sign.
   * @param {Bar} bar
   * @param {number} sign
   */
  const edgeOf = ({ parts }, sign, count = parts.length) =>
    d3.sum(parts.slice(0, count), ({ value }) => (value * sign > 0 ? value : 0));
  const reachOf = (/** @type {Bar} */ bar) => Math.max(edgeOf(bar, 1), bar.interval?.[1] ?? 0);
  return (width) => {
    const namesWidth = (d3.max(bars, (bar) => widthOf(bar.name)) ?? 0) + 10;
    const areNamesAbove = namesWidth > width * 0.36;
    const [left, pitch] = areNamesAbove ? [4, 42] : [namesWidth, 28];
    const key = legend(keys, width);
    const values = bars.flatMap((bar) => [edgeOf(bar, -1), edgeOf(bar, 1), ...(bar.interval ?? [])]);
    const right = width - 12 - (d3.max(bars, (bar) => widthOf(textOf(bar))) ?? 0);
    const axis = makeAxis(values, style, [left, right]);
    const x = axis.scale;

    const rows = bars.map((bar, index) => {
      const y = key.height + (index + 1) * pitch - thickness / 2 - 5;
      const parts = bar.parts.map(({ value, colour = blue }, part) => {
        const start = edgeOf(bar, value, part);
        return svg("path", {
          d: block(x(start), y - thickness / 2, x(start + value) - x(start), thickness),
          fill: colour,
        });
      });
      const [low, high] = (bar.interval ?? []).map(x);
      const row = svg(
        "g",
        {},
        svg("path", { d: block(0, y + thickness / 2 + 5 - pitch, width, pitch), fill: "transparent" }),
        areNamesAbove
          ? label(left, y - 18, fitted(bar.name, width - left), haloed)
          : label(left - 8, y, bar.name, rightAligned),
        parts,
        bar.interval && svg("path", { d: `M${low} ${y - 4}v8m0 -4H${high}m0 -4v8`, stroke: ink, fill: "none" }),
        label(x(reachOf(bar)) + 6, y, textOf(bar), { ...haloed, fill: quiet }),
      );
      return withTip(row, () => ({ title: bar.name, rows: bar.tip ?? [[style.title, textOf(bar)]] }));
    });
    const bottom = key.height + bars.length * pitch;
    return sheet(width, bottom + bottomAxisHeight, key.element, bottomAxis(axis, bottom, bottom - key.height), rows);
  };
}
