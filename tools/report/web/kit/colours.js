// Hues are from Okabe and Ito's palette for colour-blind readers. Both ramps also run from light to dark.

export const ink = "#1c2430";
export const quiet = "#566070";
export const rule = "#e3e6eb";
export const idle = "#c4cad3";
export const grey = "#9aa3b0";

export const blue = "#0072b2";
export const orange = "#e69f00";
export const green = "#009e73";
export const vermilion = "#d55e00";
export const purple = "#cc79a7";
export const sky = "#56b4e9";

const categories = [blue, vermilion, green, purple, orange, sky, ink];

/**
 * For the series of a chart.
 * @param {number} index
 */
export const categoryColour = (index) => categories[index % categories.length];

/** In the order of a result's phases. */
export const phases = [
  { name: "compute", colour: blue },
  { name: "packing", colour: sky },
  { name: "copies", colour: purple },
  { name: "network", colour: orange },
  { name: "waiting", colour: "#d5d9e0" },
];

/**
 * The index of the phase that a phase's name, or a cause of the critical path, belongs to.
 * @param {string} name
 */
export function phaseOf(name) {
  const named = phases.findIndex((phase) => phase.name === (name === "skew" ? "waiting" : name));
  return named >= 0 ? named : phases.findIndex((phase) => phase.name === "network");
}

/** @param {number} share From 0 to 1. */
export const loadColour = (share) => d3.interpolateYlOrRd(0.28 + 0.72 * share);

/** @param {number} share From 0 to 1. */
export const amountColour = (share) => d3.interpolateViridis(0.95 - 0.95 * share);
