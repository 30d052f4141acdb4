// Several predictions side by side.

import { barChart } from "../charts/bars.js";
import { green, orange, phaseOf, phases, purple } from "../kit/colours.js";
import { figure } from "../kit/figure.js";
import { percent, time } from "../kit/units.js";

/** @typedef {{name: string, result: {time_s: number, critical_path: TimeShare[]}}} Case */

const mostBars = 32;

/** The kinds of link share a colour, as eleven could not be told apart. */
const families = [
  ...["compute", "packing"].map((name) => ({ name, colour: phases[phaseOf(name)].colour })),
  { name: "overhead", colour: purple },
  { name: "latency", colour: green },
  { name: "bandwidth", colour: orange },
  { name: "skew", colour: phases[phaseOf("skew")].colour },
];

/**
 * @param {Case["result"]} result
 * @param {string} family
 */
function shareOf({ time_s: whole, critical_path: causes }, family) {
  const familyOf = (/** @type {string} */ cause) => (families.some(({ name }) => name === cause) ? cause : "bandwidth");
  return d3.sum(causes, ({ name, time_s: spent }) => (familyOf(name) === family ? spent / whole : 0));
}

/**
 * Each case's critical path, as shares of its time. Of many cases, some are shown at even steps.
 * @param {Case[]} cases
 */
export function causesByCase(cases) {
  const step = Math.ceil(cases.length / mostBars);
  const shown = cases.filter(({ result }, index) => index % step === 0 && result.time_s > 0);
  const bars = shown.map(({ name, result }) => ({
    name,
    parts: families.map((family) => ({ value: shareOf(result, family.name), colour: family.colour })),
    text: time(result.time_s),
    tip: result.critical_path.map(
      ({ name: cause, time_s: spent }) =>
        /** @type {import("../kit/dom.js").Pair} */ ([
          cause,
          spent > 0 && `${time(spent)}, ${percent(spent / result.time_s)}`,
        ]),
    ),
  }));
  return (
    bars.length > 0 &&
    figure({
      title: "The critical path, by cause",
      caption:
        "The whole time stands beside each bar. Point at one to see which kind of link limits its bandwidth." +
        (step > 1 ? ` One case in ${step} is shown.` : ""),
      chart: barChart({
        bars,
        keys: families.filter(({ name }) => shown.some(({ result }) => shareOf(result, name) > 0.001)),
        axis: { title: "Share of the time", measure: "fraction", domain: [0, 1] },
      }),
    })
  );
}
