// Numbers and words for people. Quantities come in base units.

/** @typedef {Dimension | "binary" | "ratio" | "energy" | "money"} Measure Binary is bytes in powers of two. */
/** @typedef {{scale: number, name: string}} Unit */

/**
 * @param {string} unit
 * @param {number} base
 * @param {string[]} prefixes
 * @returns {Unit[]}
 */
function prefixed(unit, base = 1000, prefixes = ["", "k", "M", "G", "T", "P", "E"]) {
  return prefixes.map((prefix, power) => ({ scale: base ** power, name: prefix + unit }));
}

/** @type {Record<Measure, Unit[]>} */
const units = {
  count: [{ scale: 1, name: "" }],
  number: [{ scale: 1, name: "" }],
  ratio: [{ scale: 1, name: "×" }],
  fraction: [{ scale: 0.01, name: "%" }],
  time: ["ns", "µs", "ms", "s"].map((name, power) => ({ scale: 1000 ** (power - 3), name })),
  size: prefixed("B"),
  binary: prefixed("B", 1024, ["", "Ki", "Mi", "Gi", "Ti"]),
  bandwidth: prefixed("B/s"),
  speed: prefixed("Flop/s"),
  frequency: prefixed("/s"),
  energy: prefixed("J"),
  money: prefixed("", 1000, ["", "thousand", "million", "billion"]),
};

/**
 * The unit in which a value reads best.
 * @param {number} value
 * @param {Measure} measure
 */
export function unitFor(value, measure) {
  const size = Math.abs(value) || 1;
  return units[measure].reduce((best, unit) => (size >= unit.scale * 0.99995 ? unit : best));
}

/** @type {Intl.NumberFormat[]} */
const formats = [];

/**
 * With separators, and no digit of a whole part rounded away.
 * @param {number} value
 * @param {number} digits
 */
export function plainNumber(value, digits = 4) {
  const kept = Math.min(15, Math.max(digits, Math.floor(Math.log10(Math.abs(value) || 1)) + 1));
  formats[kept] = formats[kept] ?? new Intl.NumberFormat("en", { maximumSignificantDigits: kept });
  return formats[kept].format(value).replace("-", "−");
}

/**
 * "597.4 µs".
 * @param {number} value
 * @param {Measure} measure
 * @param {number} digits
 */
export function quantity(value, measure, digits = 4) {
  const { scale, name } = unitFor(value, measure);
  return plainNumber(value / scale, digits) + (["", "%", "×"].includes(name) ? "" : "\u00a0") + name;
}

/** @param {number} seconds */
export const time = (seconds) => quantity(seconds, "time");

/**
 * "54%", "0.4%".
 * @param {number} share
 */
export function percent(share) {
  const size = Math.abs(share);
  return size > 0 && size < 0.0005 ? "<0.1%" : quantity(Number(share.toFixed(size < 0.0995 ? 3 : 2)), "fraction");
}

/**
 * "+3.2%".
 * @param {number} share
 */
export function signedPercent(share) {
  return Math.abs(share) < 0.0005 ? "0%" : (share > 0 ? "+" : "") + percent(share);
}

/**
 * "1 node", "126,000 messages".
 * @param {number} count
 * @param {string} singular
 * @param {string} plural
 */
export function counted(count, singular, plural = `${singular}s`) {
  return `${plainNumber(count)} ${count === 1 ? singular : plural}`;
}

/**
 * A sentence that was written for the terminal.
 * @param {string} text
 */
export const typeset = (text) => text.replace(/(\d) us\b/g, "$1\u00a0µs");

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * "a, b and c".
 * @param {string[]} items
 */
export function listed(items) {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} and ${items[items.length - 1]}`;
}
