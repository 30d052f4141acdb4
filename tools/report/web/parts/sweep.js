// The charts of a sweep: its points as lines along one axis.

import { barChart } from "../charts/bars.js";
import { plot } from "../charts/plot.js";
import { switching } from "../kit/controls.js";
import { html } from "../kit/dom.js";
import { figure } from "../kit/figure.js";
import { grouped } from "../kit/lists.js";
import { columns } from "../kit/page.js";
import { capitalised, percent, quantity, time } from "../kit/units.js";
import { causesByCase } from "./cases.js";
import { figureTitle, intervalOf, rateOf, valueOf } from "./result.js";

/**
 * A point that ran.
 * @typedef {{name: string, varied: SweepPoint["varied"], result: Result, speedup: number, efficiency: number}} Run
 */
/** @typedef {{name: string, runs: Run[]}} Line */
/** @typedef {{title: string, measure: import("../kit/units.js").Measure, value: (run: Run) => number}} Metric */
/** @typedef {import("../charts/plot.js").Series} Series */

const mostLines = 7; // that colours can tell apart
const mostBars = 40;

/** @type {Metric} */
export const timeMetric = { title: "Time", measure: "time", value: (run) => run.result.over_seeds.mean_s };
/** @type {Metric} */
export const speedupMetric = { title: "Speed-up", measure: "ratio", value: (run) => run.speedup };
/** @type {Metric} */
export const efficiencyMetric = { title: "Efficiency", measure: "fraction", value: (run) => run.efficiency };

/**
 * @param {Sweep} sweep
 * @returns {Run[]}
 */
export function runsOf({ points, rows }) {
  return points.flatMap(({ name, varied, result }, index) => {
    const { speedup, efficiency } = rows[index];
    return result ? [{ name, varied, result, speedup: speedup ?? NaN, efficiency: efficiency ?? NaN }] : [];
  });
}

/**
 * The rate by which the runs' workload is judged, if they share one.
 * @param {Run[]} runs
 * @returns {Metric | undefined}
 */
export function rateMetric(runs) {
  const workloads = [...new Set(runs.map((run) => run.result.workload))];
  const rate = workloads.length === 1 ? rateOf(workloads[0]) : undefined;
  return rate && { title: figureTitle(rate), measure: rate.dimension, value: (run) => valueOf(run.result, rate) };
}

/**
 * "B710 taper=4": a case by its name alone.
 * @param {Run} run
 * @param {SweepAxis[]} axes
 */
function labelsOf({ varied }, axes) {
  return axes
    .filter(({ name }) => name in varied)
    .map(({ name }) => (["case", "mix", "workload"].includes(name) ? varied[name] : `${name}=${varied[name]}`))
    .join(" ");
}

/**
 * The lines along an axis, in sets that fit one chart.
 * @param {Run[]} runs
 * @param {SweepAxis[]} others The other axes.
 */
function setsOfLines(runs, others) {
  const lines = grouped(runs, (run) => labelsOf(run, others)).map(([name, members]) => ({ name, runs: members }));
  const alike = grouped(lines, (line) => (lines.length > mostLines ? labelsOf(line.runs[0], others.slice(1)) : ""));
  return alike.flatMap(([common, members]) =>
    d3.range(0, members.length, mostLines).map((first) => {
      const set = members.slice(first, first + mostLines);
      return {
        name: set.length < members.length ? `${set[0].name} to ${set[set.length - 1].name}` : common,
        lines: set,
      };
    }),
  );
}

/**
 * @param {SweepAxis} axis
 * @param {Run} run
 */
const numberOf = (axis, run) => axis.numbers?.[axis.labels.indexOf(run.varied[axis.name] ?? "")] ?? NaN;

/**
 * Ticks at the values that were tried, as they were typed.
 * @param {SweepAxis} axis
 * @returns {import("../charts/axes.js").AxisStyle}
 */
function styleOf({ name, labels, numbers, unit }, isLog = false) {
  const ticks = [...(numbers ?? [])].sort((one, other) => one - other);
  const text = (/** @type {number} */ value) => {
    const typed = labels[numbers?.indexOf(value) ?? 0];
    return unit === "B" && /^\d+$/.test(typed) ? quantity(value, "binary") : typed;
  };
  const log = ticks[0] > 0 && (isLog || ticks[ticks.length - 1] / ticks[0] >= 16);
  return { title: /[.-]/.test(name) ? name : capitalised(name), measure: "number", log, ticks, text };
}

/**
 * @param {Run} run
 * @param {boolean} isScaling
 * @returns {import("../kit/dom.js").Pair[]}
 */
function tipOf(run, isScaling) {
  return [
    ["Time", time(timeMetric.value(run))],
    ["Speed-up", quantity(run.speedup, "ratio", 3)],
    ["Efficiency", isScaling && percent(run.efficiency)],
    ["Bottleneck", run.result.bottleneck],
  ];
}

/**
 * @param {Line[]} lines
 * @param {SweepAxis} axis
 * @param {Metric} metric
 * @param {boolean} isScaling
 * @returns {Series[]}
 */
function seriesOf(lines, axis, metric, isScaling) {
  return lines.map(({ name, runs }) => ({
    name: name || "predicted",
    points: runs
      .map((run) => ({
        x: numberOf(axis, run),
        y: metric.value(run),
        interval: metric === timeMetric ? intervalOf(run.result) : undefined,
        name: run.name,
        tip: tipOf(run, isScaling),
      }))
      .sort((one, other) => one.x - other.x),
  }));
}

/**
 * @param {Line[]} lines
 * @param {SweepAxis} axis
 * @param {Metric} metric
 * @param {(run: Run) => number} ideal
 * @param {string} caption
 */
function scalingFigure(lines, axis, metric, ideal, caption) {
  const guides = seriesOf(lines, axis, { ...metric, value: ideal }, true).map(
    (series, index) => /** @type {Series} */ ({ ...series, name: index === 0 ? "ideal" : "", as: "guide" }),
  );
  const ideals = lines.flatMap((line) => line.runs.map(ideal));
  const log = (d3.max(ideals) ?? 1) / (d3.min(ideals) ?? 1) >= 8;
  return figure({
    title: metric.title,
    caption,
    chart: plot({
      x: styleOf(axis, true),
      y: { ...metric, log },
      series: [...seriesOf(lines, axis, metric, true), ...guides],
    }),
  });
}

/**
 * @param {Line[]} lines
 * @param {SweepAxis} axis
 * @param {Sweep["scaling"]} scaling
 */
function scalingFigures(lines, axis, scaling) {
  const idealTime = (/** @type {Run} */ run) => timeMetric.value(run) * run.efficiency;
  const work = scaling === "weak" ? "The problem grows with the job. " : "";
  const idealSpeedup = (/** @type {Run} */ run) => run.speedup / run.efficiency;
  return html(
    "div",
    {},
    scalingFigure(
      lines,
      axis,
      timeMetric,
      idealTime,
      `${work}The ideal keeps the efficiency of each line's first point.`,
    ),
    columns(
      scalingFigure(lines, axis, speedupMetric, idealSpeedup, "Work done in a second, over that of the first point."),
      scalingFigure(lines, axis, efficiencyMetric, () => 1, "The speed-up, over the ideal one."),
    ),
  );
}

/**
 * @param {Line[]} lines
 * @param {SweepAxis} axis
 * @param {Metric} metric
 */
function lineFigure(lines, axis, metric) {
  const values = lines.flatMap((line) => line.runs.map(metric.value));
  const log = metric === timeMetric && (d3.max(values) ?? 1) / (d3.min(values) ?? 1) >= 30;
  return figure({
    title: metric.title,
    chart: plot({ x: styleOf(axis), y: { ...metric, log }, series: seriesOf(lines, axis, metric, false) }),
  });
}

/**
 * @param {Run[]} runs
 * @param {Metric} metric
 */
function barFigure(runs, metric) {
  const bars = runs
    .slice(0, mostBars)
    .map((run) => ({
      name: run.name,
      parts: [{ value: metric.value(run) }],
      interval: metric === timeMetric ? intervalOf(run.result) : undefined,
      tip: tipOf(run, false),
    }));
  const caption = runs.length > mostBars ? `The best ${mostBars}; the table has all.` : undefined;
  return figure({ title: metric.title, caption, chart: barChart({ bars, axis: metric }) });
}

/**
 * Lines along any axis of numbers that the reader picks, or ranked bars if there is none.
 * @param {Sweep} sweep
 */
export function sweepFigures(sweep) {
  const runs = runsOf(sweep);
  const metrics = [timeMetric, rateMetric(runs) ?? speedupMetric];
  const varying = sweep.axes.filter(({ labels }) => labels.length > 1);
  const priority = (/** @type {SweepAxis} */ { name, labels }) =>
    name === sweep.scale_axis ? Infinity : name === "seed" ? 0 : labels.length;
  const numeric = varying.filter(({ numbers }) => numbers).sort((one, other) => priority(other) - priority(one));
  if (numeric.length === 0) {
    const ranked = [...runs].sort((one, other) => other.speedup - one.speedup);
    return html(
      "div",
      {},
      columns(...metrics.map((metric) => barFigure(ranked, metric))),
      causesByCase(ranked.slice(0, mostBars)),
    );
  }
  return switching(
    "Against",
    numeric.map(({ name }) => name),
    (chosen) => {
      const axis = numeric[chosen];
      const sets = setsOfLines(
        runs.filter((run) => axis.name in run.varied),
        varying.filter((other) => other !== axis),
      );
      return switching(
        "With",
        sets.map(({ name }) => name),
        (set) => {
          const { lines } = sets[set] ?? { lines: [] };
          return html(
            "div",
            {},
            axis.name === sweep.scale_axis
              ? scalingFigures(lines, axis, sweep.scaling)
              : columns(...metrics.map((metric) => lineFigure(lines, axis, metric))),
            causesByCase(lines.flatMap((line) => line.runs)),
          );
        },
      );
    },
  );
}
