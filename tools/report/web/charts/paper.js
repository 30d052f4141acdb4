// What all charts share: the sheet, text and legends.

import { ink, quiet } from "../kit/colours.js";
import { svg } from "../kit/dom.js";

const fontSize = 12;
const fontFamily = "Helvetica, Arial, sans-serif";
const gauge = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
gauge.font = `${fontSize}px ${fontFamily}`;

/** @typedef {import("../kit/dom.js").Child} Child */

/**
 * @param {number} width
 * @param {number} height
 * @param {(Child | Child[])[]} children
 */
export function sheet(width, height, ...children) {
  return svg(
    "svg",
    {
      width,
      height: Math.ceil(height),
      viewBox: `0 0 ${width} ${Math.ceil(height)}`,
      overflow: "visible",
      "font-family": fontFamily,
      "font-size": fontSize,
      fill: ink,
    },
    ...children,
  );
}

/** @param {string} text */
export const widthOf = (text) => gauge.measureText(text).width;

/**
 * Cut in the middle, as names tend to differ at their ends.
 * @param {string} text
 * @param {number} width
 */
export function fitted(text, width) {
  let short = text;
  for (let kept = Math.min(text.length, 200); kept > 2 && widthOf(short) > width; kept -= 1) {
    short = `${text.slice(0, Math.ceil(kept / 2))}…${text.slice(-Math.floor(kept / 2))}`;
  }
  return short;
}

/**
 * Text whose middle is at height `y`.
 * @param {number} x
 * @param {number} y
 * @param {string} text
 * @param {import("../kit/dom.js").Attributes} attributes
 */
export function label(x, y, text, attributes = {}) {
  return svg("text", { x, y, dy: "0.35em", ...attributes }, text);
}

export const centred = { "text-anchor": "middle" };
export const rightAligned = { "text-anchor": "end" };
/** Keeps text legible over lines. */
export const haloed = {
  stroke: "white",
  "stroke-width": 3,
  "stroke-linejoin": "round",
  "paint-order": "stroke",
  "pointer-events": "none",
};

/**
 * @param {number} x
 * @param {number} y
 * @param {Child[]} children
 */
export const moved = (x, y, ...children) => svg("g", { transform: `translate(${x},${y})` }, children);

/**
 * Path data for a rectangle.
 * @param {number} x
 * @param {number} y
 * @param {number} width
 * @param {number} height
 */
export function block(x, y, width, height) {
  const [left, top, right, bottom] = [x, y, x + width, y + height].map((edge) => Math.round(edge * 100) / 100);
  return `M${left} ${top}H${right}V${bottom}H${left}z`;
}

/** @typedef {{name: string, colour?: string, mark?: SVGElement}} Key A mark is drawn about the origin. */

/**
 * Keys in rows, from the top left corner.
 * @param {Key[]} keys
 * @param {number} width
 */
export function legend(keys, width) {
  const [lineHeight, markWidth, gap] = [20, 24, 14];
  let [x, y] = [0, 0];
  const entries = keys.map(({ name, colour, mark }) => {
    const text = fitted(name, width - markWidth);
    const length = markWidth + widthOf(text);
    [x, y] = x > 0 && x + length > width ? [0, y + lineHeight] : [x, y];
    const swatch = mark ?? svg("rect", { x: -6, y: -6, width: 12, height: 12, rx: 2, fill: colour });
    const entry = moved(x + 9, y + 8, swatch, label(mark ? markWidth - 9 : 11, 0, text));
    x += length + gap;
    return entry;
  });
  return { element: svg("g", {}, entries), height: keys.length > 0 ? y + lineHeight + 4 : 0 };
}

export const rampHeight = 52;

/**
 * The key to a colour scale.
 * @param {string} title
 * @param {(share: number) => string} colour
 * @param {[number, string][]} ticks At shares of it.
 * @param {number} width
 */
export function ramp(title, colour, ticks, width) {
  const steps = 48;
  const length = Math.min(280, width);
  const anchor = (/** @type {number} */ share) => (share === 0 ? {} : share === 1 ? rightAligned : centred);
  return svg(
    "g",
    {},
    label(0, 7, title, { fill: quiet }),
    d3
      .range(steps)
      .map((step) =>
        svg("path", {
          d: block((step * length) / steps, 17, length / steps, 9),
          fill: colour(step / (steps - 1)),
          "shape-rendering": "crispEdges",
        }),
      ),
    ticks.map(([share, text]) => label(share * length, 36, text, { fill: quiet, ...anchor(share) })),
  );
}
