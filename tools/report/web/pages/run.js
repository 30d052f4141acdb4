// `run` and `replay`: one prediction.

import { barChart } from "../charts/bars.js";
import { blue, idle } from "../kit/colours.js";
import { figure } from "../kit/figure.js";
import { caution, data, paragraph, readDetail, section, showPage } from "../kit/page.js";
import { counted, listed, signedPercent, time } from "../kit/units.js";
import { linksSection, timelineSection, trafficSection } from "../parts/detail.js";
import {
  assumptionsSection,
  factsOf,
  commonPairs,
  jobText,
  machineOf,
  plainCause,
  subjectOf,
  timeSection,
  workloadTitle,
} from "../parts/result.js";

const result = /** @type {Result} */ (data.document);
const detail = /** @type {Detail | null} */ (readDetail());

/** @param {TraceReport} trace */
function unsupportedCalls({ unsupported }) {
  const calls = Object.entries(unsupported).map(([name, count]) => `${name} (${counted(count, "call")})`);
  return (
    calls.length > 0 && caution(`These are not simulated, and keep their recorded time: ${listed(calls)}.`)
  );
}

/** @param {TraceReport} trace */
function callsSection({ activities, has_times: hasTimes, recorded_time_s: recorded }) {
  const longest = [...activities]
    .sort((one, other) => Math.max(other.predicted_s, other.recorded_s) - Math.max(one.predicted_s, one.recorded_s))
    .slice(0, 10);
  const bars = longest.flatMap(({ name, predicted_s: predicted, recorded_s: measured }) => [
    { name, parts: [{ value: predicted, colour: blue }] },
    ...(hasTimes ? [{ name: `${name}, recorded`, parts: [{ value: measured, colour: idle }] }] : []),
  ]);
  const keys = hasTimes
    ? [
        { name: "predicted", colour: blue },
        { name: "recorded", colour: idle },
      ]
    : [];
  return (
    bars.length > 0 &&
    section(
      "Time in each kind of call",
      hasTimes &&
        recorded > 0 &&
        paragraph(
          `The recorded run took ${time(recorded)}; the prediction differs by ` +
            `${signedPercent(result.time_s / recorded - 1)}.`,
        ),
      figure({
        title: "Calls on the average rank",
        chart: barChart({ bars, keys, axis: { title: "Time", measure: "time" } }),
      }),
    )
  );
}

showPage({
  title: `${result.trace ? `Replay of ${result.trace.file}` : workloadTitle(result.workload)} on ${result.platform}`,
  answer:
    result.time_s > 0
      ? `${subjectOf(result)} takes ${time(result.time_s)} on ${machineOf(result)}, ` +
        `limited most by ${plainCause(result.bottleneck)}.`
      : `${subjectOf(result)} has nothing to do on ${machineOf(result)}, and takes no time.`,
  context: `${jobText(result)}.`,
  facts: factsOf(result),
  sections: [
    result.trace && unsupportedCalls(result.trace),
    timeSection(result),
    result.trace && callsSection(result.trace),
    ...(detail ? [timelineSection(result, detail), linksSection(detail), trafficSection(result, detail)] : []),
    assumptionsSection(result.assumptions, commonPairs([result])),
  ],
});
