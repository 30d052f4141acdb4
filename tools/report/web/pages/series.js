// `run` over a range of sizes, or the runs of an HPL.dat.

import { barChart } from "../charts/bars.js";
import { plot } from "../charts/plot.js";
import { blue, vermilion } from "../kit/colours.js";
import { figure } from "../kit/figure.js";
import { grouped } from "../kit/lists.js";
import { columns, data, paragraph, section, showPage } from "../kit/page.js";
import { table } from "../kit/table.js";
import { counted, listed, quantity, time } from "../kit/units.js";
import { causesByCase } from "../parts/cases.js";
import {
  assumptionsOf,
  assumptionsSection,
  figuresOf,
  figureTitle,
  commonPairs,
  intervalOf,
  jobText,
  machineOf,
  rateOf,
  valueOf,
  workloadTitle,
} from "../parts/result.js";

const { results } = /** @type {{results: Result[]}} */ (data.document);
const largest = results.reduce((most, result) => (result.ranks > most.ranks ? result : most));
const title = workloadTitle(largest.workload);
const figures = figuresOf(largest.workload);
const rate = rateOf(largest.workload) ?? figures[0];
const varied = Object.keys(largest.options).filter((name) =>
  results.some(({ options }) => options[name] !== largest.options[name]),
);

/**
 * @param {WorkloadFigure} which
 * @returns {import("../kit/table.js").Column<Result>}
 */
function figureColumn(which) {
  const value = (/** @type {Result} */ result) => valueOf(result, which);
  return { title: figureTitle(which), cell: (result) => quantity(value(result), which.dimension), value };
}

/** @type {import("../kit/table.js").Column<Result>[]} */
const outcomeColumns = [
  { title: "Time", cell: (result) => time(result.time_s), value: (result) => result.time_s },
  ...figures.map(figureColumn),
  { title: "Bottleneck", cell: (result) => result.bottleneck },
];

/** @param {Result} result */
const sizeOf = (result) => Number(result.options.bytes);
/** @param {Result} result */
const sizeText = (result) => quantity(sizeOf(result), "binary");
/** @param {Result} result */
const algorithmOf = ({ algorithms }) =>
  algorithms.map(({ algorithm, detail }) => `${algorithm}${detail && ` (${detail.split(",")[0]})`}`).join(", ");

/**
 * One line, with a marker of its own for each algorithm.
 * @param {Result[]} sorted
 * @param {WorkloadFigure} which
 */
function sizeFigure(sorted, which) {
  const isTime = which.dimension === "time";
  /**
   * @param {Result} result
   * @returns {import("../charts/plot.js").Point}
   */
  const pointOf = (result) => ({
    x: sizeOf(result),
    y: valueOf(result, which),
    name: sizeText(result),
    interval: isTime ? intervalOf(result) : undefined,
    tip: [
      ...outcomeColumns.map(
        ({ title: name, cell }) => /** @type {import("../kit/dom.js").Pair} */ ([name, cell(result)]),
      ),
      ["Algorithm", algorithmOf(result)],
    ],
  });
  const algorithms = [...new Set(sorted.map(algorithmOf))];
  /** @type {import("../charts/plot.js").Series[]} */
  const series =
    algorithms.length === 1
      ? [{ name: "", points: sorted.map(pointOf) }]
      : [
          ...algorithms.map((name) => ({
            name,
            as: /** @type {const} */ ("points"),
            points: sorted.filter((result) => algorithmOf(result) === name).map(pointOf),
          })),
          { name: "", as: "guide", points: sorted.map(pointOf) },
        ];
  return figure({
    title: figureTitle(which),
    chart: plot({
      x: { title: "Message size", measure: "binary", log: true },
      y: { title: figureTitle(which), measure: which.dimension, log: isTime },
      series,
    }),
  });
}

function showSizes() {
  const sorted = [...results].sort((one, other) => sizeOf(one) - sizeOf(other));
  const [first, last] = [sorted[0], sorted[sorted.length - 1]];
  const best = sorted.reduce((most, result) => (valueOf(result, rate) > valueOf(most, rate) ? result : most));
  const half = sorted.find((result) => valueOf(result, rate) >= valueOf(best, rate) / 2) ?? best;
  const peak = quantity(valueOf(best, rate), rate.dimension);
  showPage({
    title: `${title} on ${largest.platform}`,
    answer:
      `${title} on ${machineOf(largest)} takes from ${time(first.time_s)} at ${sizeText(first)} ` +
      `to ${time(last.time_s)} at ${sizeText(last)}, ` +
      `and reaches a ${figureTitle(rate).toLowerCase()} of ${peak}.`,
    context: `${jobText(largest)}.`,
    facts: [
      { value: time(first.time_s), label: `${first.time_covers}, at ${sizeText(first)}` },
      { value: peak, label: `highest ${figureTitle(rate).toLowerCase()}, at ${sizeText(best)}` },
      { value: sizeText(half), label: "the first size to reach half of that" },
    ],
    sections: [
      section(
        "By message size",
        paragraph(`The time is that of ${largest.time_covers}.`),
        columns(
          sizeFigure(sorted, { name: "time_s", label: "", dimension: "time", unit: 1 }),
          sizeFigure(sorted, rate),
        ),
      ),
      section("What limits each size", causesByCase(sorted.map((result) => ({ name: sizeText(result), result })))),
      section(
        "All sizes",
        table(
          [
            { title: "Size", cell: sizeText, value: sizeOf },
            ...outcomeColumns,
            ...(results.some(algorithmOf) ? [{ title: "Algorithm", cell: algorithmOf }] : []),
          ],
          results,
          24,
        ),
      ),
      assumptionsSection(assumptionsOf(results), commonPairs(results)),
    ],
  });
}

function showLinpack() {
  const ranked = [...results].sort((one, other) => valueOf(other, rate) - valueOf(one, rate));
  const [best, worst] = [ranked[0], ranked[ranked.length - 1]];
  const own = varied.filter((name) => data.glossary.workloads[best.workload]?.options.includes(name));
  const nameOf = (/** @type {Result} */ { options, code }) =>
    own.map((name) => `${name}=${options[name]}`).join(" ") || `${code}`;
  const rateText = (/** @type {Result} */ result) => quantity(valueOf(result, rate), rate.dimension);
  const distinct = grouped(ranked, nameOf).map(([, [first]]) => first); // variants that the model leaves out are alike
  const shown = distinct.slice(0, 15);
  const bars = shown.map((result) => ({
    name: nameOf(result),
    parts: [{ value: valueOf(result, rate), colour: result === best ? vermilion : blue }],
  }));
  const { n, nb, grid } = best.options;
  showPage({
    title: `${title} on ${largest.platform}`,
    answer:
      `${title} reaches ${rateText(best)} on ${machineOf(best)}, with ` +
      `${listed([`N = ${quantity(Number(n), "count")}`, `NB = ${nb}`, `a ${grid} grid`])}` +
      `${results.length > 1 ? `: the best of ${counted(results.length, "run")}` : ""}.`,
    context: `${jobText(best)}.`,
    facts: [
      { value: rateText(best), label: `the best run, ${best.code}` },
      { value: time(best.time_s), label: "its time" },
      ...(results.length > 1 ? [{ value: rateText(worst), label: "the slowest run" }] : []),
    ],
    sections: [
      section(
        "The runs, best first",
        shown.length < ranked.length &&
          paragraph("The charts show the best of the runs that differ; the table has all."),
        figure({ title: "Rate", chart: barChart({ bars, axis: { title: "Rate", measure: rate.dimension } }) }),
        causesByCase(shown.map((result) => ({ name: nameOf(result), result }))),
      ),
      section(
        "All runs",
        table(
          [
            { title: "T/V", cell: (result) => result.code },
            ...["n", "nb", "grid"].map((name) => ({
              title: name === "grid" ? "Grid" : name.toUpperCase(),
              cell: (/** @type {Result} */ result) => result.options[name],
            })),
            ...outcomeColumns,
          ],
          ranked,
          12,
        ),
      ),
      assumptionsSection(assumptionsOf(results), commonPairs(results)),
    ],
  });
}

(largest.code ? showLinpack : showSizes)();
