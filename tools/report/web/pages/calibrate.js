// `calibrate`: what the fit changed, and how close it comes.

import { barChart } from "../charts/bars.js";
import { blue, grey, vermilion } from "../kit/colours.js";
import { code, html } from "../kit/dom.js";
import { figure } from "../kit/figure.js";
import { caution, data, paragraph, section, showPage } from "../kit/page.js";
import { table } from "../kit/table.js";
import { counted, percent, signedPercent } from "../kit/units.js";
import {
  agreementFigures,
  curvesSection,
  healthSection,
  leftOutSection,
  rowsSection,
  rowsThatRan,
} from "../parts/comparison.js";

const calibration = /** @type {Calibration} */ (data.document);
const { before, summary, values, output } = calibration;
const fitted = values.filter(({ status }) => status === "fitted");
const kept = values.filter(({ status }) => status !== "fitted");

/** @type {import("../kit/table.js").Column<FittedValue>} */
const keyColumn = { title: "Value", cell: ({ key }) => code(key) };

function changesFigure() {
  const bars = fitted
    .filter((value) => value.start_number > 0 && value.number > 0)
    .map((value) => {
      const ratio = value.number / value.start_number;
      const spread = 1 + value.uncertainty;
      return {
        name: value.key,
        parts: [{ value: Math.log2(ratio), colour: value.far_below ? vermilion : blue }],
        interval: /** @type {[number, number]} */ ([Math.log2(ratio / spread), Math.log2(ratio * spread)]),
        text: signedPercent(ratio - 1),
        tip: /** @type {import("../kit/dom.js").Pair[]} */ ([
          ["Was", value.start],
          ["Fitted", value.value],
          ["90% interval", `${value.low} to ${value.high}`],
        ]),
      };
    });
  const text = (/** @type {number} */ doublings) => `${Number((2 ** doublings).toPrecision(2))}×`;
  return (
    bars.length > 0 &&
    figure({
      title: "How far each value moved",
      caption: "Whiskers show one standard deviation.",
      chart: barChart({ bars, axis: { title: "Fitted value over the one before", measure: "ratio", text } }),
    })
  );
}

showPage({
  title: `Calibration of ${before.platform}`,
  answer:
    fitted.length > 0
      ? `Fitting ${counted(fitted.length, "value")} of ${before.platform} brings the median error from ` +
        `${percent(before.summary.median_error)} to ${percent(summary.median_error)}.`
      : `The measurements determine no value of ${before.platform}; its median error is ` +
        `${percent(summary.median_error)}.`,
  context:
    `The fit saw ${summary.rows} of ${counted(calibration.measurements, "measurement")} and wrote ${output}. ` +
    "These errors are on those rows; other runs will miss by more.",
  facts: [
    { value: percent(summary.median_error), label: "median error after the fit" },
    { value: percent(summary.p90_error), label: "90th percentile" },
    { value: percent(summary.worst_error), label: "worst error" },
    { value: `${fitted.length} of ${values.length}`, label: "values fitted" },
  ],
  sections: [
    ...values
      .filter((value) => value.far_below)
      .map(({ key, value, note }) =>
        caution(`${key} = ${value} is ${note}. The fitted platform describes the machine as it ran, fault included.`),
      ),
    section(
      "Before and after the fit",
      agreementFigures([
        { name: "before", rows: rowsThatRan(before), colour: grey },
        { name: "after", rows: rowsThatRan(calibration), colour: blue },
      ]),
    ),
    fitted.length > 0 &&
      section(
        "Fitted values",
        changesFigure(),
        table(
          [
            keyColumn,
            { title: "Was", cell: ({ start }) => start },
            { title: "Fitted", cell: ({ value }) => html("strong", {}, value) },
            { title: "90% interval", cell: ({ low, high }) => `${low} to ${high}` },
            ...(fitted.some(({ note }) => note)
              ? [{ title: "Note", cell: (/** @type {FittedValue} */ { note }) => note }]
              : []),
          ],
          fitted,
          30,
        ),
      ),
    healthSection(calibration, before.rows),
    curvesSection({ ...calibration, health: null }),
    rowsSection(calibration, before),
    leftOutSection(before),
    section(
      "Assumptions",
      kept.length === 0
        ? paragraph("Every value that can be fitted was.")
        : [
            paragraph("These values were not fitted, and stay as the platform had them."),
            table(
              [keyColumn, { title: "Kept at", cell: ({ start }) => start }, { title: "Why", cell: ({ note }) => note }],
              kept,
              6,
            ),
          ],
    ),
  ],
});
