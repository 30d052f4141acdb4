// Scales, with ticks and a title that carry the unit.

import { quiet, rule } from "../kit/colours.js";
import { svg } from "../kit/dom.js";
import { plainNumber, quantity, unitFor } from "../kit/units.js";
import { centred, fitted, label, moved, widthOf } from "./paper.js";

/**
 * @typedef {object} AxisStyle
 * @property {string} title
 * @property {import("../kit/units.js").Measure} measure
 * @property {boolean} [log]
 * @property {number[]} [ticks] In place of round numbers; those that would crowd are left out.
 * @property {(value: number) => string} [text] Of a tick, in place of its quantity.
 * @property {number[]} [domain] In place of one that fits the values.
 */
/**
 * @typedef {{scale: d3.Scale, ticks: number[], areRound: boolean, text: (value: number) => string, title: string}} Axis
 */

export const bottomAxisHeight = 42;

/**
 * From zero, unless it is logarithmic.
 * @param {number[]} values
 * @param {AxisStyle} style
 * @param {number} count
 */
function scaleFor(values, { log, domain }, count) {
  const usable = values.filter((value) => Number.isFinite(value) && (value > 0 || !log));
  const [least, most] = [d3.min(usable) ?? 1, d3.max(usable) ?? 1];
  if (log) {
    const room = Math.max(1.08, (most / least) ** 0.04);
    return d3.scaleLog().domain(domain ?? [least / room, most * room]);
  }
  const ends = [Math.min(0, least), most === 0 && least === 0 ? 1 : Math.max(0, most)];
  return domain ? d3.scaleLinear().domain(domain) : d3.scaleLinear().domain(ends).nice(count);
}

/**
 * The finest round values that are not too many.
 * @param {d3.Scale} scale
 * @param {AxisStyle} style
 * @param {number} count
 */
function logTicks(scale, { measure }, count) {
  const [least, most] = scale.domain();
  const base = measure === "binary" ? 2 : 10;
  const exponent = (/** @type {number} */ value) => Math.floor(Math.log(value) / Math.log(base));
  const ticksOf = (/** @type {number[]} */ digits, stride = 1) =>
    d3
      .range(exponent(least), exponent(most) + 1)
      .filter((power) => power % stride === 0)
      .flatMap((power) => digits.map((digit) => digit * base ** power))
      .filter((value) => value >= least && value <= most);
  const finer = base === 10 ? [ticksOf([1, 2, 5]), ticksOf([1, 3])] : [];
  const ticks = [...finer, ...[1, 2, 5, 10].map((stride) => ticksOf([1], stride))].find(
    (each) => each.length <= count + 2,
  );
  return ticks && ticks.length > 1 ? ticks : d3.scaleLinear().domain([least, most]).ticks(Math.min(4, count));
}

/**
 * @param {number[]} values
 * @param {AxisStyle} style
 * @param {[number, number]} range In pixels.
 * @returns {Axis}
 */
export function makeAxis(values, style, range) {
  const { title, measure, log } = style;
  const isUpright = range[0] > range[1];
  const count = Math.max(3, Math.round(Math.abs(range[1] - range[0]) / (isUpright ? 55 : 90)));
  const scale = scaleFor(values, style, count).range(range);
  const round = () => (log ? logTicks(scale, style, count) : scale.ticks(count));
  const ticks = style.ticks ?? round().filter((value) => measure !== "count" || Number.isInteger(value));
  if (style.text || log || ["fraction", "ratio"].includes(measure)) {
    return { scale, ticks, areRound: !style.ticks, title, text: style.text ?? ((value) => quantity(value, measure)) };
  }
  const unit = unitFor(Math.max(...scale.domain().map(Math.abs)), measure);
  const text = (/** @type {number} */ value) => plainNumber(value / unit.scale, 10);
  return { scale, ticks, areRound: !style.ticks, text, title: unit.name ? `${title} (${unit.name})` : title };
}

/**
 * @param {Axis} axis
 * @param {(value: number) => number} size Of a tick's text, along the axis.
 */
function uncrowded({ scale, ticks, areRound }, size) {
  const areApart = (/** @type {number} */ one, /** @type {number} */ other) =>
    Math.abs(scale(one) - scale(other)) >= (size(one) + size(other)) / 2;
  if (!areRound) {
    return ticks.reduce(
      (kept, value) => (areApart(kept[kept.length - 1], value) ? [...kept, value] : kept),
      ticks.slice(0, 1),
    );
  }
  for (let stride = 1; ; stride += 1) {
    const kept = ticks.filter((_, index) => index % stride === 0);
    if (kept.slice(1).every((value, before) => areApart(value, kept[before]))) {
      return kept;
    }
  }
}

/**
 * @param {d3.Axis} drawer
 * @param {Axis} axis
 * @param {number[]} ticks
 * @param {number} grid Length of its lines.
 */
function drawTicks(drawer, axis, ticks, grid) {
  const drawn = svg("g", { color: quiet });
  d3.select(drawn).call(drawer.tickValues(ticks).tickFormat(axis.text).tickSize(-grid).tickPadding(7));
  drawn.querySelector(".domain")?.remove();
  drawn.querySelectorAll("line").forEach((line) => line.setAttribute("stroke", rule));
  ["font-size", "font-family"].forEach((name) => drawn.removeAttribute(name));
  return drawn;
}

/**
 * Along the line `y`, with grid lines that reach `grid` pixels up.
 * @param {Axis} axis
 * @param {number} y
 */
export function bottomAxis(axis, y, grid = 0) {
  const [left, right] = axis.scale.range();
  const ticks = uncrowded(axis, (value) => widthOf(axis.text(value)) + 10);
  return moved(
    0,
    y,
    drawTicks(d3.axisBottom(axis.scale), axis, ticks, grid || -4),
    label((left + right) / 2, 34, fitted(axis.title, right + left), centred),
  );
}

/**
 * Along the line `x`, with its title at the sheet's edge.
 * @param {Axis} axis
 * @param {number} x
 */
export function leftAxis(axis, x, grid = 0) {
  const [one, other] = axis.scale.range();
  const title = fitted(axis.title, Math.abs(one - other) + 40);
  return svg(
    "g",
    {},
    moved(
      x,
      0,
      drawTicks(
        d3.axisLeft(axis.scale),
        axis,
        uncrowded(axis, () => 15),
        grid || -4,
      ),
    ),
    label(-(one + other) / 2, 7, title, { ...centred, transform: "rotate(-90)" }),
  );
}

/**
 * The room that `leftAxis` needs.
 * @param {Axis} axis
 */
export function leftAxisWidth({ ticks, text }) {
  return 32 + (d3.max(ticks, (value) => widthOf(text(value))) ?? 0);
}
