// `sweep`, `search` and `merge`.

import { grouped } from "../kit/lists.js";
import { caution, data, paragraph, section, showPage } from "../kit/page.js";
import { table } from "../kit/table.js";
import { counted, listed, percent, quantity, time, typeset } from "../kit/units.js";
import { assumptionsOf, assumptionsSection, commonPairs, workloadTitle } from "../parts/result.js";
import { costText, frontSection, rankingSection, repeatsSection } from "../parts/search.js";
import { efficiencyMetric, rateMetric, runsOf, speedupMetric, sweepFigures, timeMetric } from "../parts/sweep.js";

/** @typedef {import("../parts/sweep.js").Run} Run */

const sweep = /** @type {Sweep} */ (data.document);
const { search, axes } = sweep;
const runs = runsOf(sweep);
const results = runs.map((run) => run.result);

/** @returns {import("../kit/page.js").Fact[]} */
function facts() {
  const winner = search?.candidates[search.verdicts[0]?.winner ?? -1];
  const count = { value: quantity(runs.length, "count"), label: runs.length === 1 ? "run" : "runs" };
  if (search && winner) {
    return [
      { value: time(winner.time_s), label: "the winner's time" },
      ...(winner.cost === null ? [] : [{ value: costText(search, winner.cost), label: "its cost" }]),
      ...(winner.energy_j === null
        ? []
        : [{ value: quantity(winner.energy_j, "energy"), label: "its energy for one run" }]),
      { value: quantity(search.candidates.length, "count"), label: "configurations compared" },
    ];
  }
  const ordered = [...runs].sort((one, other) => timeMetric.value(one) - timeMetric.value(other));
  const fact = (/** @type {Run} */ run, /** @type {string} */ what) => ({
    value: time(timeMetric.value(run)),
    label: `${what} time, with ${run.name}`,
  });
  return runs.length > 1 ? [fact(ordered[0], "shortest"), fact(ordered[runs.length - 1], "longest"), count] : [];
}

function runsTable() {
  const metrics = [timeMetric, rateMetric(runs), speedupMetric, sweep.scale_axis ? efficiencyMetric : undefined];
  /** @type {import("../kit/table.js").Column<Run>[]} */
  const outcomes = metrics.flatMap((metric) =>
    metric
      ? [
          {
            title: metric.title,
            cell: (/** @type {Run} */ run) =>
              metric === efficiencyMetric
                ? percent(run.efficiency)
                : quantity(metric.value(run), metric.measure, metric === speedupMetric ? 3 : 4),
            value: metric.value,
          },
        ]
      : [],
  );
  const inputs = axes.map(({ name, labels, numbers }) => ({
    title: name,
    cell: (/** @type {Run} */ run) => run.varied[name],
    value: numbers ? (/** @type {Run} */ run) => numbers[labels.indexOf(run.varied[name] ?? "")] ?? NaN : undefined,
  }));
  return table([...inputs, ...outcomes, { title: "Bottleneck", cell: (run) => run.result.bottleneck }], runs);
}

function failuresSection() {
  const failures = sweep.points
    .map(({ name }, index) => ({ name, error: sweep.rows[index].error ?? "" }))
    .filter(({ error }) => error);
  return (
    failures.length > 0 &&
    section(
      "What could not run",
      table(
        [
          {
            title: "Points",
            cell: ([, points]) => points[0].name + (points.length > 1 ? ` and ${points.length - 1} more` : ""),
          },
          { title: "Why", cell: ([error]) => error },
        ],
        grouped(failures, ({ error }) => error),
        6,
      ),
    )
  );
}

const names = (/** @type {(result: Result) => string} */ name) => listed([...new Set(results.map(name))]);
const subject =
  runs.length > 0
    ? `${names((result) => workloadTitle(result.workload))} on ${names((result) => result.platform)}`
    : "Study";
const baselines = new Set(sweep.points.filter(({ result }) => result).map(({ baseline }) => baseline));
const firstRun = baselines.size > 1 ? "run of the same problem" : "run";
const [first = "No point could run.", ...others] = sweep.answer.map(typeset);
const [answer, ...more] = [...first.split(/(?<=\.) (?=[A-Z])/), ...others];

showPage({
  title: sweep.title || subject,
  answer,
  more,
  context:
    sweep.description ||
    `${subject}: ${counted(sweep.points.length, "point")}, varying ` +
      `${listed(axes.map(({ name }) => name)) || "nothing"}.`,
  facts: facts(),
  sections: [
    ...sweep.notes.map((note) => caution(typeset(note))),
    ...(search ? [frontSection(search), rankingSection(search), repeatsSection(search)] : []),
    runs.length > 0 && section(sweep.scale_axis ? "How it scales" : "What each choice changes", sweepFigures(sweep)),
    runs.length > 0 &&
      section(
        "All runs",
        paragraph(`The speed-up is over the first ${sweep.scale_axis ? "point of each line" : firstRun}.`),
        runsTable(),
      ),
    failuresSection(),
    runs.length > 0 && assumptionsSection(assumptionsOf(results), commonPairs(results)),
  ],
});
