// The runs of one part of a lesson: all on a chart, and any one in detail.

import { barChart } from "../charts/bars.js";
import { plot } from "../charts/plot.js";
import { categoryColour } from "../kit/colours.js";
import { choice, controls } from "../kit/controls.js";
import { html } from "../kit/dom.js";
import { figure } from "../kit/figure.js";
import { command } from "../kit/page.js";
import { quantity } from "../kit/units.js";
import { criticalPathFigure, factsOf } from "../parts/result.js";

const fewestOnAxis = 4; // fewer values are bars
const widestLinear = 40; // values that span a greater factor get a logarithmic axis

/** @type {Record<LessonPart["measures"][0]["unit"], import("../kit/units.js").Measure>} */
const measures = {
  number: "number",
  percent: "fraction",
  time: "time",
  size: "size",
  rate: "bandwidth",
  gbits: "bandwidth",
  flops: "speed",
};

/**
 * @param {number[]} values
 * @param {number} factor
 */
const spans = (values, factor) => Math.min(...values) > 0 && Math.max(...values) >= factor * Math.min(...values);

/**
 * @param {LessonPart} part
 * @param {LessonCase} run
 */
const nameOf = ({ columns }, run) => columns.map(({ labels }, column) => labels[run.labels[column]]).join(", ");

/**
 * @param {LessonPart} part
 * @param {LessonCase} run
 * @returns {import("../kit/dom.js").Pair[]}
 */
function tipOf(part, run) {
  return part.measures.map(({ title, unit }, measure) => {
    const byHand = run.by_hand[measure];
    const text = (/** @type {number} */ value) => quantity(value, measures[unit], 3);
    return [title, text(run.values[measure]) + (byHand === null ? "" : `; by hand ${text(byHand)}`)];
  });
}

/**
 * @param {LessonPart} part
 * @param {LessonCase[]} runs
 * @param {number} measure
 */
function linesOf(part, runs, measure) {
  const [across, lines] = part.columns;
  const { title, unit } = part.measures[measure];
  const pointOf = (/** @type {LessonCase} */ run, y = run.values[measure]) => ({
    x: across.numbers[run.labels[0]],
    y,
    name: nameOf(part, run),
    tip: tipOf(part, run),
  });
  /** @type {import("../charts/plot.js").Series[]} */
  const series = [];
  /** @type {import("../charts/plot.js").Series[]} */
  const guides = [];
  (lines?.labels ?? ["Simulated"]).forEach((label, line) => {
    const name = Number.isNaN(Number(label)) ? label : `${lines.title}: ${label}`;
    const own = runs
      .filter((run) => (run.labels[1] ?? 0) === line)
      .sort((one, other) => pointOf(one).x - pointOf(other).x);
    series.push({ name, points: own.map((run) => pointOf(run)) });
    if (own.some((run) => run.by_hand[measure] !== null)) {
      const points = own.map((run) => pointOf(run, run.by_hand[measure] ?? NaN));
      guides.push({ name: guides.length === 0 ? "By hand, as explained below" : "", as: "guide", points });
    }
  });
  return plot({
    x: {
      title: across.title,
      measure: "number",
      log: spans(across.numbers, 8),
      ticks: [...across.numbers].sort((one, other) => one - other),
      text: (value) => across.labels[across.numbers.indexOf(value)],
    },
    y: {
      title,
      measure: measures[unit],
      log: spans(
        runs.map((run) => run.values[measure]),
        widestLinear,
      ),
    },
    series: [...series, ...guides],
  });
}

/**
 * @param {LessonPart} part
 * @param {LessonCase[]} runs
 * @param {number} measure
 */
function barsOf(part, runs, measure) {
  const { title, unit } = part.measures[measure];
  const bars = runs.map((run) => ({
    name: nameOf(part, run),
    parts: [{ value: run.values[measure], colour: categoryColour(run.labels[1] ?? 0) }],
    text: quantity(run.values[measure], measures[unit], 3),
    tip: tipOf(part, run),
  }));
  return barChart({ bars, axis: { title, measure: measures[unit] } });
}

/** @param {LessonCase | undefined} run */
function detailOf(run) {
  if (!run) {
    return [html("p", { class: "quiet" }, "That combination was not simulated.")];
  }
  const path = criticalPathFigure(run.result);
  const [{ value, label }] = factsOf(run.result);
  return [html("p", { class: "picked" }, html("strong", {}, value), ` for ${label}`), path, command(run.command)];
}

/**
 * A choice for each of the columns from `first` on. It changes `picked`, which has a label for every column.
 * @param {LessonPart} part
 * @param {number[]} picked
 * @param {number} first
 * @param {() => void} changed
 */
function switches(part, picked, first, changed) {
  return part.columns.map(({ title, labels }, column) => {
    const pick = (/** @type {number} */ index) => {
      picked[column] = index;
      changed();
    };
    return column >= first && choice(title, labels, pick, picked[column]);
  });
}

/**
 * @param {LessonPart} part
 * @param {number[]} picked
 * @param {number} first
 */
const runsWith = (part, picked, first) =>
  part.cases.filter((run) => run.labels.every((label, column) => column < first || label === picked[column]));

/** @param {LessonPart} part */
export function runsFigure(part) {
  const hasAxis = part.columns[0].numbers.length >= fewestOnAxis;
  const drawn = hasAxis ? 2 : part.columns.length; // the other columns have switches
  const picked = [...part.cases[0].labels];
  const titles = part.measures.map(({ title }) => title);
  let measure = 0;
  const show = (index = measure) => {
    measure = index;
    shown.redraw();
  };
  const shown = figure({
    title: "The experiment",
    controls: [choice("Show", titles, show), ...switches(part, picked, drawn, show)],
    chart: (width) => (hasAxis ? linesOf : barsOf)(part, runsWith(part, picked, drawn), measure)(width),
  });
  return shown;
}

/** @param {LessonPart} part */
export function oneRun(part) {
  const picked = [...part.cases[part.cases.length - 1].labels];
  const detail = html("div");
  const show = () => detail.replaceChildren(...detailOf(runsWith(part, picked, 0)[0]));
  show();
  const heading = html("h3", {}, "Look inside one run");
  return html("div", { class: "one-run" }, heading, controls(switches(part, picked, 0, show)), detail);
}
