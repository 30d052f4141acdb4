// Predictions beside measurements, for `validate` and `calibrate`.

import { plot } from "../charts/plot.js";
import { blue, vermilion } from "../kit/colours.js";
import { switching } from "../kit/controls.js";
import { code, html, pairs, withCode } from "../kit/dom.js";
import { figure } from "../kit/figure.js";
import { grouped } from "../kit/lists.js";
import { columns, paragraph, section } from "../kit/page.js";
import { table } from "../kit/table.js";
import { capitalised, counted, percent, quantity, signedPercent, time } from "../kit/units.js";
import { plainCause } from "./result.js";

/** @typedef {import("../charts/plot.js").Series} Series */
/** @typedef {{name: string, rows: Comparison[], colour?: string}} RowSet */

/** @param {Validation} validation */
export const rowsThatRan = ({ rows }) => rows.filter((row) => row.refusal === undefined);

/** @param {string} path */
const fileName = (path) => path.slice(path.lastIndexOf("/") + 1);

/** @param {Comparison} row */
const placeOf = ({ file, line }) => `${fileName(file)}:${line}`;

/**
 * @param {Comparison} row
 * @param {string[]} leftOut Options.
 */
function jobWords({ workload, trace, options, settings }, leftOut = []) {
  const given = Object.entries(options).filter(([name]) => name !== "platform" && !leftOut.includes(name));
  return [trace || workload, ...given.map(([name, value]) => `${name}=${value}`), ...settings];
}

/**
 * The words that every row's job has.
 * @param {Comparison[]} rows
 * @param {string[]} leftOut
 */
function commonWords(rows, leftOut = []) {
  return rows
    .map((row) => jobWords(row, leftOut))
    .reduce((common, words) => common.filter((word) => words.includes(word)));
}

/** @param {Validation} validation */
export const rangeName = ({ fitted }) => (fitted ? "90% interval" : "expected range");

/**
 * @param {Comparison} row
 * @returns {{name: string, tip: import("../kit/dom.js").Pair[]}}
 */
function described(row) {
  return {
    name: placeOf(row),
    tip: [
      ["Job", jobWords(row).join(" ")],
      ["Measured", time(row.measured_s)],
      ["Predicted", `${time(row.predicted_s)} (${time(row.low_s)} to ${time(row.high_s)})`],
      ["Error", signedPercent(row.error)],
    ],
  };
}

/**
 * By file, or by workload where colours could not tell the files apart.
 * @param {Validation} validation
 * @returns {RowSet[]}
 */
export function rowSets(validation) {
  const rows = rowsThatRan(validation);
  const ways = [(/** @type {Comparison} */ row) => row.file, (/** @type {Comparison} */ row) => row.workload];
  const sets = ways.map((way) => grouped(rows, way)).find(({ length }) => length <= 7) ?? [["runs", rows]];
  return sets.map(([name, members]) => ({ name: fileName(name), rows: members }));
}

/**
 * @param {RowSet[]} sets
 * @param {(row: Comparison) => number} y
 * @returns {Series[]}
 */
function scattered(sets, y) {
  return sets.map(({ name, rows, colour }) => ({
    name,
    colour,
    as: "points",
    points: rows.map((row) => ({ x: row.measured_s, y: y(row), ...described(row) })),
  }));
}

/** @param {RowSet[]} sets */
export function agreementFigures(sets) {
  const rows = sets.flatMap((set) => set.rows);
  const times = rows.flatMap((row) => [row.measured_s, row.predicted_s]).filter(Boolean);
  const [least, most] = [d3.min(times) ?? 1, d3.max(times) ?? 1];
  const room = Math.max(1.15, (most / least) ** 0.04);
  const domain = [least / room, most * room];
  const measured = /** @type {const} */ ({ title: "Measured time", measure: "time", log: true, domain });
  return columns(
    figure({
      title: "Predicted against measured",
      caption: "A point under the line is a run that took longer than predicted.",
      chart: plot({
        x: measured,
        y: { ...measured, title: "Predicted time" },
        series: [
          ...scattered(sets, (row) => row.predicted_s),
          { name: "equal", as: "guide", points: domain.map((x) => ({ x, y: x })) },
        ],
        height: 360,
      }),
    }),
    figure({
      title: "Error",
      caption: "The prediction over the measurement, less one.",
      chart: plot({
        x: measured,
        y: { title: "Error of the prediction", measure: "fraction", text: signedPercent },
        series: [
          ...scattered(sets, (row) => row.error),
          { name: "within 10%", as: "band", points: domain.map((x) => ({ x, y: 0, interval: [-0.1, 0.1] })) },
        ],
        height: 360,
      }),
    }),
  );
}

/**
 * @param {Comparison[]} rows One benchmark, by size.
 * @param {string} range Its name.
 * @param {boolean} asRate
 */
function curveFigure(rows, range, asRate) {
  const pointsOf = (/** @type {"measured_s" | "predicted_s"} */ field, hasInterval = false) =>
    rows.map((row) => {
      const x = Number(row.options.bytes);
      const y = (/** @type {number} */ seconds) => (asRate ? x / seconds : seconds);
      const interval = hasInterval ? /** @type {[number, number]} */ ([y(row.low_s), y(row.high_s)]) : undefined;
      return { x, y: y(row[field]), interval, ...described(row), name: `${placeOf(row)}, ${quantity(x, "binary")}` };
    });
  return figure({
    title: asRate ? "Bandwidth by size" : "Time by size",
    chart: plot({
      x: { title: "Message size", measure: "binary", log: true },
      y: asRate ? { title: "Size over time", measure: "bandwidth" } : { title: "Time", measure: "time", log: true },
      series: [
        { name: "predicted", as: "curve", colour: blue, points: pointsOf("predicted_s") },
        { name: "measured", as: "points", look: 0, colour: vermilion, points: pointsOf("measured_s") },
        { name: range, as: "band", colour: blue, points: pointsOf("predicted_s", true) },
      ],
    }),
  });
}

/**
 * The benchmarks that were run at several sizes, those with a slow run first.
 * @param {Validation} validation
 */
export function curvesSection(validation) {
  const sized = rowsThatRan(validation).filter((row) => Number(row.options.bytes) > 0);
  const common = sized.length > 0 ? commonWords(sized, ["bytes"]) : [];
  const nameOf = (/** @type {Comparison} */ row) =>
    [fileName(row.file), ...jobWords(row, ["bytes"]).filter((word) => !common.includes(word))].join(" ");
  const flagged = new Set(
    validation.health?.findings.flatMap((finding) => finding.rows.map((row) => validation.rows[row])),
  );
  const isFlagged = (/** @type {Comparison[]} */ rows) => Number(rows.some((row) => flagged.has(row)));
  const curves = grouped(sized, (row) => row.file + nameOf(row))
    .map(([, rows]) => rows.sort((one, other) => Number(one.options.bytes) - Number(other.options.bytes)))
    .filter((rows) => new Set(rows.map((row) => row.options.bytes)).size > 2)
    .sort((one, other) => isFlagged(other) - isFlagged(one));
  return (
    curves.length > 0 &&
    section(
      "Each benchmark",
      switching(
        "Benchmark",
        curves.map(([first]) => nameOf(first)),
        (index) => columns(...[false, true].map((asRate) => curveFigure(curves[index], rangeName(validation), asRate))),
      ),
    )
  );
}

/**
 * @param {Validation} validation Its health, if that was judged.
 * @param {Comparison[]} rows That the findings index.
 */
export function healthSection({ health }, rows) {
  const mostExamples = 3;
  const example = (/** @type {Comparison} */ row) =>
    html(
      "div",
      {},
      `${placeOf(row)} took ${time(row.measured_s)}, where ${time(row.low_s)} to ${time(row.high_s)} was expected`,
    );
  return (
    health &&
    !health.healthy &&
    section(
      "What is slow, and why",
      health.findings.map(({ cause, rows: slow, suspects }) =>
        html(
          "div",
          { class: "caution" },
          html("h3", {}, `Slow where ${plainCause(cause)} is the limit`),
          pairs([
            [
              "Seen in",
              html(
                "div",
                {},
                slow.slice(0, mostExamples).map((row) => example(rows[row])),
                slow.length > mostExamples && `and ${slow.length - mostExamples} more`,
              ),
            ],
            ...suspects.flatMap(
              ({ fault, setting, test }, index) =>
                /** @type {import("../kit/dom.js").Pair[]} */ ([
                  [
                    index > 0 ? "Or" : setting ? "Likely" : "Perhaps",
                    html("span", {}, html("strong", {}, fault), setting && [", as with ", code(`--set ${setting}`)]),
                  ],
                  ["To confirm", test !== suspects[index + 1]?.test && withCode(test)],
                ]),
            ),
          ]),
        ),
      ),
    )
  );
}

/**
 * @param {string} title
 * @param {(index: number) => number} share
 * @returns {import("../kit/table.js").Column<number>}
 */
const shareColumn = (title, share) => ({ title, cell: (index) => percent(share(index)), value: share });

/**
 * @param {Validation} validation
 * @param {Validation} [before] The same rows before a fit.
 */
export function rowsSection(validation, before) {
  const { files } = validation;
  const rows = rowsThatRan(validation).sort((one, other) => Math.abs(other.error) - Math.abs(one.error));
  const common = commonWords(rows);
  const scored = d3.range(files.length).filter((file) => files[file].summary.rows > 0);
  return section(
    "The measurements",
    scored.length > 1 &&
      table(
        [
          { title: "File", cell: (file) => fileName(files[file].path) },
          { title: "Rows", cell: (file) => `${files[file].summary.rows}`, value: (file) => files[file].summary.rows },
          ...(before ? [shareColumn("Median before", (file) => before.files[file].summary.median_error)] : []),
          shareColumn("Median error", (file) => files[file].summary.median_error),
          shareColumn("90th percentile", (file) => files[file].summary.p90_error),
          shareColumn("Worst", (file) => files[file].summary.worst_error),
        ],
        scored,
      ),
    paragraph(
      "Each row, the largest error first.",
      common.length > 0 && html("span", {}, " All are ", code(common.join(" ")), "."),
    ),
    table(
      [
        { title: "Error", cell: (row) => signedPercent(row.error), value: (row) => row.error },
        { title: "Measured", cell: (row) => time(row.measured_s), value: (row) => row.measured_s },
        { title: "Predicted", cell: (row) => time(row.predicted_s), value: (row) => row.predicted_s },
        {
          title: capitalised(rangeName(validation)),
          cell: (row) => (row.inside ? "inside" : row.slow ? "ran slower" : "ran faster"),
        },
        { title: "Row", cell: placeOf },
        {
          title: "Job",
          cell: (row) =>
            code(
              jobWords(row)
                .filter((word) => !common.includes(word))
                .join(" "),
            ),
        },
      ],
      rows,
      10,
    ),
  );
}

/** @param {Validation} validation */
export function leftOutSection({ files, rows }) {
  const refused = grouped(
    rows.filter((row) => row.refusal !== undefined),
    (row) => `${row.refusal}`,
  );
  const entries = [
    ...files.flatMap(({ path, left_out: sentences }) => sentences.map((sentence) => [fileName(path), sentence])),
    ...refused.map(([reason, [first, ...more]]) => [
      placeOf(first) + (more.length > 0 ? ` and ${counted(more.length, "more row")}` : ""),
      reason,
    ]),
  ];
  return (
    entries.length > 0 &&
    section(
      "Left out",
      table(
        [
          { title: "Where", cell: ([where]) => where },
          { title: "What", cell: ([, what]) => what },
        ],
        entries,
        6,
      ),
    )
  );
}
