// Lines and points on two axes.

import { categoryColour, quiet } from "../kit/colours.js";
import { svg } from "../kit/dom.js";
import { withTipAt } from "../kit/tip.js";
import { quantity } from "../kit/units.js";
import { bottomAxis, bottomAxisHeight, leftAxis, leftAxisWidth, makeAxis } from "./axes.js";
import { block, fitted, haloed, label, legend, moved, sheet, widthOf } from "./paper.js";

/**
 * @typedef {object} Point
 * @property {number} x
 * @property {number} y
 * @property {[number, number]} [interval] Around `y`.
 * @property {string} [name] The title of its tip.
 * @property {string} [note] Written beside it, if there is room.
 * @property {boolean} [isNoteBelow] And to its left, in place of above and to its right.
 * @property {import("../kit/dom.js").Pair[]} [tip] In place of its coordinates.
 */
/**
 * @typedef {object} Series
 * @property {string} name Empty to leave it out of the legend.
 * @property {Point[]} points
 * @property {"line" | "curve" | "points" | "ring" | "steps" | "guide" | "band"} [as] A curve has no markers, a ring
 *   singles out a point, a guide is dashed, and a band shades the intervals.
 * @property {string} [colour]
 * @property {number} [look] Picks the colour and the marker, in place of its position in the list.
 */
/** @typedef {import("./axes.js").AxisStyle} AxisStyle */

const shapes = [d3.symbolCircle, d3.symbolSquare, d3.symbolTriangle, d3.symbolDiamond, d3.symbolCross];
const isBackdrop = (/** @type {Series} */ { as }) => as === "guide" || as === "band";

/**
 * Series differ in shape as well as in colour.
 * @param {Series} series
 * @param {number} index
 */
function penOf(series, index) {
  const { as = "line", look = index } = series;
  const colour = series.colour ?? (isBackdrop(series) ? quiet : categoryColour(look));
  const shape = d3
    .symbol()
    .type(shapes[look % shapes.length])
    .size(series.points.length > 60 ? 28 : 52)();
  const stroke = as === "guide" ? { "stroke-width": 1.2, "stroke-dasharray": "5 4" } : { "stroke-width": 2 };
  return {
    colour,
    marker: () =>
      as === "ring"
        ? svg("circle", { r: 8, fill: "none", stroke: colour, "stroke-width": 2 })
        : !isBackdrop(series) &&
          as !== "curve" &&
          svg("path", { d: shape, fill: colour, stroke: "white", "stroke-width": 0.7 }),
    line: (/** @type {string} */ d) =>
      as !== "points" &&
      as !== "ring" &&
      svg("path", as === "band" ? { d, fill: colour, opacity: 0.13 } : { d, fill: "none", stroke: colour, ...stroke }),
  };
}

/**
 * @param {Series} series
 * @param {number} index
 * @param {d3.Scale} x
 * @param {d3.Scale} y
 */
function drawSeries(series, index, x, y) {
  const { points, as } = series;
  const pen = penOf(series, index);
  /** @returns {[number, number][]} */
  const edge = (/** @type {number} */ side) =>
    points.map((point) => [x(point.x), y(point.interval?.[side] ?? point.y)]);
  const line = d3.line().curve(as === "steps" ? d3.curveStepAfter : d3.curveLinear);
  const d = line(as === "band" ? [...edge(0), ...edge(1).reverse()] : points.map((point) => [x(point.x), y(point.y)]));
  return svg(
    "g",
    {},
    points.length > 1 && pen.line(d),
    !isBackdrop(series) &&
      points.flatMap((point) => [
        point.interval &&
          svg("path", {
            d: `M${x(point.x) - 3} ${y(point.interval[0])}h6m-3 0V${y(point.interval[1])}m-3 0h6`,
            stroke: pen.colour,
          }),
        moved(x(point.x), y(point.y), pen.marker()),
      ]),
  );
}

/**
 * Those that cover no earlier one.
 * @param {Point[]} points
 * @param {d3.Scale} x
 * @param {d3.Scale} y
 */
function drawNotes(points, x, y) {
  const [left, right] = x.range();
  /** @type {{x: number, y: number, width: number}[]} */
  const taken = [];
  return points
    .filter((point) => point.note)
    .map((point) => {
      const text = fitted(point.note ?? "", right - left);
      const width = widthOf(text);
      const [start, rise] = point.isNoteBelow ? [x(point.x) - 6 - width, -17] : [x(point.x) + 6, 11];
      const place = { x: Math.max(left, Math.min(start, right - width)), y: y(point.y) - rise, width };
      const isFree = taken.every(
        (other) =>
          Math.abs(other.y - place.y) > 13 || other.x > place.x + width + 4 || place.x > other.x + other.width + 4,
      );
      return isFree && taken.push(place) > 0 && label(place.x, place.y, text, haloed);
    });
}

/**
 * Points that a logarithmic axis cannot show are left out.
 * @param {{x: AxisStyle, y: AxisStyle, series: Series[], height?: number}} chart
 * @returns {import("../kit/figure.js").Chart}
 */
export function plot({ x: across, y: up, series: given, height = 280 }) {
  const fits = (/** @type {number} */ value, /** @type {AxisStyle} */ { log }) =>
    Number.isFinite(value) && (value > 0 || !log);
  const all = given.map((each) => ({
    ...each,
    points: each.points.filter(({ x, y }) => fits(x, across) && fits(y, up)),
  }));
  const points = all.flatMap((series) => series.points);
  const marked = all.flatMap((series) => (isBackdrop(series) ? [] : series.points.map((point) => ({ series, point }))));
  return (width) => {
    const keys = all.map((series, index) => {
      const pen = penOf(series, index);
      return {
        name: series.name,
        mark: svg("g", {}, pen.line(series.as === "band" ? block(-9, -6, 18, 12) : "M-9 0h18"), pen.marker()),
      };
    });
    const key = legend(all.length > 1 ? keys.filter(({ name }) => name) : [], width);
    const [top, bottom] = [key.height + 10, key.height + 10 + Math.min(height, width * 0.8)];
    const vertical = makeAxis(
      points.flatMap((point) => [point.y, ...(point.interval ?? [])]),
      up,
      [bottom, top],
    );
    const left = leftAxisWidth(vertical);
    const axisUpTo = (/** @type {number} */ end) =>
      makeAxis(
        points.map((point) => point.x),
        across,
        [left, end],
      );
    const { ticks, text } = axisUpTo(width);
    const right = width - Math.max(12, widthOf(text(ticks[ticks.length - 1] ?? 0) ?? "") / 2); // room for the last tick
    const horizontal = axisUpTo(right);
    const [x, y] = [horizontal.scale, vertical.scale];

    const surface = svg("path", {
      d: block(left - 10, top - 10, right - left + 20, bottom - top + 20),
      fill: "transparent",
    });
    withTipAt(surface, (atX, atY) => {
      const distances = marked.map(({ point }) => Math.hypot(x(point.x) - atX, y(point.y) - atY));
      const nearest = marked[distances.indexOf(Math.min(30, d3.min(distances) ?? 30))];
      return (
        nearest && {
          title: nearest.point.name ?? nearest.series.name,
          rows: nearest.point.tip ?? [
            [across.title, across.text?.(nearest.point.x) ?? quantity(nearest.point.x, across.measure)],
            [up.title, quantity(nearest.point.y, up.measure)],
          ],
        }
      );
    });
    const drawn = all.map((series, index) => drawSeries(series, index, x, y));
    return sheet(
      width,
      bottom + bottomAxisHeight,
      key.element,
      bottomAxis(horizontal, bottom, bottom - top),
      leftAxis(vertical, left, right - left),
      drawn.filter((_, index) => isBackdrop(all[index])),
      drawn.filter((_, index) => !isBackdrop(all[index])),
      drawNotes(points, x, y),
      surface,
    );
  };
}
