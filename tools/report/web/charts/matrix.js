// Who sends how much to whom.

import { amountColour, rule } from "../kit/colours.js";
import { svg } from "../kit/dom.js";
import { withTipAt } from "../kit/tip.js";
import { plainNumber, quantity } from "../kit/units.js";
import { bottomAxis, bottomAxisHeight, leftAxis, leftAxisWidth, makeAxis } from "./axes.js";
import { block, moved, ramp, rampHeight, sheet } from "./paper.js";

const shades = 32;
const rowsInOutline = 4;

/**
 * Rank `r` fills the axis from `r - 0.5` to `r + 0.5`.
 * @param {string} title
 * @param {number} first
 * @param {number} end
 */
export function rankAxis(title, first, end) {
  return /** @type {import("./axes.js").AxisStyle} */ ({ title, measure: "count", domain: [first - 0.5, end - 0.5] });
}

/**
 * A logarithmic scale from the least amount that is not zero.
 * @param {number[]} amounts
 */
function shading(amounts) {
  const most = d3.max(amounts) || 1;
  const least = Math.min(d3.min(amounts.filter(Boolean)) ?? 1, most / 2);
  return d3.scaleLog().domain([least, most]);
}

/**
 * @param {Traffic} traffic
 * @param {number} ranks
 * @param {"bytes" | "messages"} shown
 * @returns {import("../kit/figure.js").Chart}
 */
export function matrixChart(traffic, ranks, shown) {
  const { groups, ranks_per_group: size } = traffic;
  const share = shading(traffic[shown]);
  const text = (/** @type {number} */ amount) =>
    shown === "bytes" ? quantity(amount, "size", 3) : plainNumber(amount, 2);
  const endOf = (/** @type {number} */ group) => Math.min(ranks, (group + 1) * size);
  const nameOf = (/** @type {number} */ group) =>
    endOf(group) - group * size > 1 ? `ranks ${group * size}–${endOf(group) - 1}` : `rank ${group * size}`;
  return (width) => {
    const top = rampHeight + 4;
    const left = leftAxisWidth(makeAxis([], rankAxis("", 0, ranks), [0, 400]));
    const side = Math.min(width - left - 10, 512, 120 + 40 * groups);
    const senders = makeAxis([], rankAxis("Sending rank", 0, ranks), [top, top + side]);
    const receivers = makeAxis([], rankAxis("Receiving rank", 0, ranks), [left, left + side]);
    const offsetOf = (/** @type {number} */ group) => (side * Math.min(ranks, group * size)) / ranks;

    // An outline for each shade in a few rows: a shape for each cell is slow to build, and one for all slow to fill.
    const cells = d3.range(0, groups, rowsInOutline).flatMap((first) => {
      const outlines = Array(shades).fill("");
      traffic[shown].slice(first * groups, (first + rowsInOutline) * groups).forEach((amount, cell) => {
        const [row, column] = [first + Math.floor(cell / groups), cell % groups];
        if (amount > 0) {
          const [x, y] = [offsetOf(column), offsetOf(row)];
          outlines[Math.round(share(amount) * (shades - 1))] += block(
            left + x,
            top + y,
            offsetOf(column + 1) - x,
            offsetOf(row + 1) - y,
          );
        }
      });
      return outlines.map(
        (d, shade) =>
          d && svg("path", { d, fill: amountColour(shade / (shades - 1)), "shape-rendering": "crispEdges" }),
      );
    });
    const surface = svg("path", { d: block(left, top, side, side), fill: "transparent", stroke: rule });
    withTipAt(surface, (x, y) => {
      const [from, to] = [y - top, x - left].map((offset) =>
        Math.max(0, Math.min(groups - 1, Math.floor(((offset / side) * ranks) / size))),
      );
      return {
        title: `From ${nameOf(from)} to ${nameOf(to)}`,
        rows: [
          ["Data", quantity(traffic.bytes[from * groups + to], "size")],
          ["Messages", plainNumber(traffic.messages[from * groups + to])],
        ],
      };
    });
    const title = `${shown === "bytes" ? "Data" : "Messages"} sent, on a log scale; white is none`;
    return sheet(
      Math.min(width, left + Math.max(side, 280) + 10),
      top + side + bottomAxisHeight,
      moved(
        left,
        0,
        ramp(
          title,
          amountColour,
          [0, 0.5, 1].map((at) => [at, text(share.invert(at))]),
          width - left - 10,
        ),
      ),
      cells,
      leftAxis(senders, left),
      bottomAxis(receivers, top + side),
      surface,
    );
  };
}
