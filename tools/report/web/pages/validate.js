// `validate`: predictions beside measurements, and the health of the installation.

import { code } from "../kit/dom.js";
import { data, paragraph, readDetail, section, showPage } from "../kit/page.js";
import { table } from "../kit/table.js";
import { counted, percent, signedPercent } from "../kit/units.js";
import {
  agreementFigures,
  curvesSection,
  healthSection,
  leftOutSection,
  rangeName,
  rowSets,
  rowsSection,
} from "../parts/comparison.js";
import { plainCause } from "../parts/result.js";

const validation = /** @type {Validation} */ (data.document);
const { platform, fitted, summary, files, health } = validation;

function answer() {
  const error = `miss ${counted(summary.rows, "measurement")} by a median of ${percent(summary.median_error)}`;
  if (health && !health.healthy) {
    const [
      {
        cause,
        suspects: [likeliest],
      },
    ] = health.findings;
    return (
      `Some runs are slower than expected of ${platform}` +
      (likeliest?.setting ? `, likely because ${likeliest.fault}.` : `, where the limit is ${plainCause(cause)}.`)
    );
  }
  return health
    ? `No test is slower than expected of ${platform}, and predictions ${error}.`
    : `Predictions on ${platform} ${error}.`;
}

function assumedValues() {
  const shown = /** @type {{name: string, assumptions: Omit<LeanedOn, "share">[]} | null} */ (readDetail());
  return (
    shown?.name === platform &&
    shown.assumptions.length > 0 &&
    table(
      [
        { title: "Assumed value", cell: ({ key, value }) => code(`${key} = ${value}`) },
        { title: "Why", cell: ({ reason }) => reason },
      ],
      shown.assumptions,
      6,
    )
  );
}

showPage({
  title: `Validation of ${platform}`,
  answer: answer(),
  context:
    `${counted(summary.rows, "measurement")} from ${counted(files.length, "file")}, beside predictions on a ` +
    `${fitted ? "fitted platform" : "platform that is not fitted"}.`,
  facts: [
    { value: percent(summary.median_error), label: `median error; with its sign, ${signedPercent(summary.bias)}` },
    { value: percent(summary.p90_error), label: "90th percentile" },
    { value: percent(summary.worst_error), label: "worst error" },
    { value: percent(summary.coverage), label: `of the runs are inside their ${rangeName(validation)}` },
  ],
  sections: [
    healthSection(validation, validation.rows),
    section("How close the predictions come", agreementFigures(rowSets(validation))),
    curvesSection(validation),
    rowsSection(validation),
    leftOutSection(validation),
    section(
      "Assumptions",
      paragraph(
        fitted
          ? "The platform was fitted to measurements. Only rows that the fit never saw are a test of it, and " +
              "about nine in ten of those should lie inside their interval."
          : "The platform holds data-sheet and assumed values, so an error may be the model's as well as the " +
              "machine's. The expected range allows for that.",
      ),
      assumedValues(),
    ),
  ],
});
