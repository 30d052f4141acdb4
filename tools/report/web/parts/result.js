// Words and sections about a prediction, for any page that has one.

import { barChart } from "../charts/bars.js";
import { phaseOf, phases } from "../kit/colours.js";
import { code, html, pairs } from "../kit/dom.js";
import { figure } from "../kit/figure.js";
import { columns, data, paragraph, section } from "../kit/page.js";
import { table } from "../kit/table.js";
import { capitalised, counted, percent, quantity, time } from "../kit/units.js";

const leastShare = 0.0005; // that is worth a line

/**
 * "PCIe bandwidth" for "pcie".
 * @param {string} cause
 */
export const plainCause = (cause) => data.glossary.causes[cause] ?? cause;

/** @type {Record<string, string | undefined>} */
const titles = { fft: "FFT", hpl: "HPL", "hpl-ai": "HPL-AI", trace: "Trace" };

/** @param {string} workload */
export const workloadTitle = (workload) => titles[workload] ?? capitalised(workload);

/**
 * "The 150³ FFT", to start a sentence.
 * @param {Result} result
 */
export function subjectOf({ workload, options: { size, n, bytes } }) {
  if (workload === "fft") {
    return `The ${/^\d+$/.test(size) ? `${size}³` : size.replace(/x/gi, "×")} FFT`;
  }
  if (workload === "trace") {
    return "The trace";
  }
  const problem = n ? ` at N\u00a0=\u00a0${quantity(Number(n), "count")}` : "";
  return workloadTitle(workload) + (Number(bytes) > 0 ? ` of ${quantity(Number(bytes), "binary")}` : problem);
}

/**
 * "100 nodes of sdumont".
 * @param {Result} result
 */
export const machineOf = ({ nodes, platform }) => `${counted(nodes, "node")} of ${platform}`;

/** @param {Result} result */
function jobWords({ ranks, device, nodes, classes, threads, ranks_per_node: perNode, placement }) {
  return [
    `${counted(ranks, `${device.toUpperCase()} rank`)} on ${counted(nodes, "node")}` +
      (classes.length > 0 ? ` (${classes.join(", ")})` : ""),
    `${counted(perNode, "rank")} per node`,
    `${counted(threads, "thread")} each`,
    `${placement} placement`,
  ];
}

/** @param {Result} result */
export const jobText = (result) => jobWords(result).join(", ");

/**
 * The workload's rates and times; counts are options too, and stand with those.
 * @param {string} workload
 */
export function figuresOf(workload) {
  return (data.glossary.workloads[workload]?.figures ?? []).filter(({ dimension }) => dimension !== "count");
}

/**
 * The figure by which a workload is judged.
 * @param {string} workload
 */
export function rateOf(workload) {
  const figures = figuresOf(workload);
  return (
    figures.find(({ name }) => name === "gflops") ?? figures.filter(({ dimension }) => dimension === "bandwidth").pop()
  );
}

/**
 * Its fitted interval, or else its range over the seeds.
 * @param {Result} result
 * @returns {[number, number] | undefined}
 */
export function intervalOf({ interval, over_seeds: spread }) {
  return interval ? [interval.low_s, interval.high_s] : spread.seeds > 1 ? [spread.least_s, spread.most_s] : undefined;
}

/** @type {Record<string, string | undefined>} */
const figureTitles = {
  time_s: "Time",
  gflops: "Rate",
  lu_gflops: "LU rate",
  lu_time_s: "LU time",
  time_per_transform_s: "Time per transform",
  messages_per_s: "Message rate",
  algbw_bytes_per_s: "Algorithm bandwidth",
  busbw_bytes_per_s: "Bus bandwidth",
};

/**
 * For an axis or a column.
 * @param {WorkloadFigure} which
 */
export const figureTitle = ({ name, label }) => figureTitles[name] ?? capitalised(label.split(/[,:]/)[0]);

/**
 * In base units.
 * @param {Record<string, unknown>} result
 * @param {WorkloadFigure} which
 */
export const valueOf = (result, { name, unit }) => Number(result[name] ?? NaN) * unit;

/**
 * @param {Result} result
 * @returns {import("../kit/page.js").Fact[]}
 */
export function factsOf(result) {
  const { seeds, mean_s: mean, least_s: least, most_s: most } = result.over_seeds;
  const { interval } = result;
  const within = interval
    ? `; ${percent(interval.confidence)} interval ${time(interval.low_s)} to ${time(interval.high_s)}`
    : "";
  return [
    { value: time(result.time_s), label: result.time_covers + within },
    ...figuresOf(result.workload).map((each) => ({
      value: quantity(valueOf(result, each), each.dimension),
      label: each.label,
    })),
    ...(seeds > 1
      ? [{ value: time(mean), label: `mean over ${seeds} seeds, from ${time(least)} to ${time(most)}` }]
      : []),
    { value: quantity(result.bytes, "size"), label: `sent in ${counted(result.messages, "message")}` },
  ];
}

/**
 * @param {TimeShare[]} shares
 * @param {(name: string) => string} meaning
 */
function shareChart(shares, meaning) {
  const whole = d3.sum(shares, (share) => share.time_s);
  const bars = shares
    .filter((share) => share.time_s > whole * leastShare)
    .map(({ name, time_s: value }) => ({
      name,
      parts: [{ value, colour: phases[phaseOf(name)].colour }],
      text: `${time(value)} · ${percent(value / whole)}`,
      tip: /** @type {import("../kit/dom.js").Pair[]} */ ([
        ["Time", time(value)],
        ["Spent on", meaning(name)],
      ]),
    }));
  return barChart({ bars, axis: { title: "Time", measure: "time" } });
}

/** @type {Record<string, string>} */
const phaseMeanings = {
  compute: "arithmetic",
  packing: "moving data into or out of message buffers",
  copies: "copying between host and GPU",
  network: "paying for messages, or blocked while the data is under way",
  waiting: "blocked on a peer that is not ready, or idle before the start or after the end",
};

/** @param {Result} result */
function phasesFigure(result) {
  return figure({
    title: "On the average rank",
    chart: shareChart(result.phases, (name) => phaseMeanings[name]),
    caption: "Network is time spent on messages that are under way; waiting is time lost to a rank that is not ready.",
  });
}

/** @param {Result} result */
export function criticalPathFigure(result) {
  return figure({
    title: "On the critical path",
    chart: shareChart(result.critical_path, plainCause),
    caption:
      "The chain of work and messages that ends last. Only shortening it makes the job end sooner. " +
      "Data in flight counts under the kind of link that limited it.",
  });
}

/** @param {Result} result */
export function timeSection(result) {
  if (result.time_s === 0) {
    return undefined;
  }
  const [first] = result.critical_path;
  const talking = d3.sum(result.phases, ({ name, time_s: spent }) =>
    ["compute", "packing"].includes(name) ? 0 : spent,
  );
  return section(
    "Where the time goes",
    paragraph(
      `The average rank spends ${percent(talking / result.time_s)} of the time communicating or waiting. ` +
        `Of the critical path, ${percent(first.time_s / result.time_s)} is down to ${plainCause(first.name)}.`,
    ),
    columns(phasesFigure(result), criticalPathFigure(result)),
  );
}

/**
 * "alltoallv by linear".
 * @param {Result} result
 */
function algorithmsText({ algorithms }) {
  return algorithms
    .map(({ collective, algorithm, detail }) => `${collective} by ${algorithm}${detail && ` (${detail})`}`)
    .join(", ");
}

/**
 * What was simulated, defaults included, as far as it is the same in all the results.
 * @param {Result[]} results
 */
export function commonPairs(results) {
  /** @param {(result: Result) => string[]} wordsOf */
  const common = (wordsOf) => results.map(wordsOf).reduce((kept, words) => kept.filter((word) => words.includes(word)));
  const typed = (/** @type {string[]} */ words) => words.length > 0 && code(words.join(" "));
  /** @param {Result} result */
  const ownOptions = ({ workload, options }) =>
    (data.glossary.workloads[workload]?.options ?? [])
      .filter((name) => name in options)
      .map((name) => `${name}=${options[name]}`);
  /** @param {Result} result */
  const noise = ({ jitter, skew_s: skew, options }) => [
    `jitter ${percent(jitter)}`,
    `start skew ${time(skew)}`,
    `seed ${options.seed}`,
  ];
  return pairs([
    ["Job", common(jobWords).join(", ")],
    ["Options", typed(common(ownOptions))],
    ["Set", typed(common((result) => result.settings))],
    [
      "Library",
      common((result) => [result.library, algorithmsText(result)])
        .filter(Boolean)
        .join(": "),
    ],
    ["Noise", common(noise).join(", ")],
  ]);
}

/**
 * Each assumed value with its largest share in any of the results.
 * @param {{assumptions: LeanedOn[]}[]} results
 */
export function assumptionsOf(results) {
  const all = results.flatMap((result) => result.assumptions).sort((one, other) => one.share - other.share);
  return [...new Map(all.map((each) => [`${each.key}=${each.value}`, each])).values()].sort(
    (one, other) => other.share - one.share,
  );
}

/**
 * @param {LeanedOn[]} assumptions
 * @param {import("../kit/dom.js").Child[]} before
 */
export function assumptionsSection(assumptions, ...before) {
  const shown = assumptions.filter(({ share }) => share >= leastShare);
  return section(
    "Assumptions",
    before,
    shown.length === 0
      ? paragraph("The answer leans on no assumed value.")
      : [
          paragraph(
            "These values were neither measured nor read from a data sheet. The share is that of the critical path " +
              "which each bears on, so check the first ones first. Change one with ",
            html("code", {}, "--set"),
            ".",
          ),
          table(
            [
              { title: "Share", cell: (row) => percent(row.share), value: (row) => row.share },
              { title: "Assumed value", cell: (row) => html("code", {}, `${row.key} = ${row.value}`) },
              { title: "Why", cell: (row) => row.reason },
            ],
            shown,
            6,
          ),
        ],
  );
}
