// `explain`: what limits a job, and what would help.

import { barChart } from "../charts/bars.js";
import { blue, grey, sky, vermilion } from "../kit/colours.js";
import { code } from "../kit/dom.js";
import { figure } from "../kit/figure.js";
import { caution, data, paragraph, section, showPage } from "../kit/page.js";
import { table } from "../kit/table.js";
import { capitalised, percent, signedPercent, time, typeset } from "../kit/units.js";
import {
  assumptionsSection,
  commonPairs,
  jobText,
  machineOf,
  plainCause,
  subjectOf,
  timeSection,
  workloadTitle,
} from "../parts/result.js";

/** @typedef {import("../kit/dom.js").Pair} Pair */

const explanation = /** @type {Explanation} */ (data.document);
const { upgrades, combined_upgrades: combined, perfect_network_s: perfect, sensitivities } = explanation;
const now = explanation.over_seeds.mean_s;
const ranked = [...upgrades, ...combined].sort((one, other) => other.speedup - one.speedup);

/** @param {number} speedup */
const factor = (speedup) => `${speedup.toFixed(2)}×`;

/** @param {Upgrade} upgrade */
const changesOf = ({ settings, options }) =>
  [
    ...settings.map((setting) => `--set ${setting}`),
    ...Object.entries(options).map(([name, value]) => `--${name} ${value}`),
  ].join(" ");

function upgradesFigure() {
  const kinds = [
    { name: "one resource", colour: blue, members: upgrades },
    { name: "two at once", colour: sky, members: combined },
    {
      name: "the limit",
      colour: grey,
      members:
        perfect === null
          ? []
          : [
              {
                description: "a perfect network",
                settings: [],
                options: {},
                time_s: perfect,
                speedup: now / perfect,
                bottleneck: "",
              },
            ],
    },
  ].filter(({ members }) => members.length > 0);
  const bars = kinds
    .flatMap(({ colour, members }) => members.map((upgrade) => ({ upgrade, colour })))
    .sort((one, other) => one.upgrade.time_s - other.upgrade.time_s)
    .map(({ upgrade, colour }) => ({
      name: capitalised(upgrade.description),
      parts: [{ value: 1 - upgrade.time_s / now, colour }],
      text: upgrade.speedup < 1000 ? factor(upgrade.speedup) : "no limit",
      tip: /** @type {Pair[]} */ ([
        ["Time", `${time(upgrade.time_s)}, from ${time(now)}`],
        ["Changes", changesOf(upgrade)],
        ["Then limited by", plainCause(upgrade.bottleneck)],
      ]),
    }));
  return figure({
    title: "Upgrades, best first",
    caption: "Each one was simulated. The speed-up stands beside its bar.",
    chart: barChart({ bars, keys: kinds, axis: { title: "Share of the time saved", measure: "fraction" } }),
  });
}

function sensitivityFigure() {
  const bars = sensitivities.map(({ key, value, reason, ends }) => {
    const changes = ends.map((end) => end.time_s / now - 1);
    const [least, most] = [Math.min(0, ...changes), Math.max(0, ...changes)];
    return {
      name: `${key} = ${value}`,
      parts: [
        { value: least, colour: blue },
        { value: most, colour: vermilion },
      ],
      text: `${signedPercent(least)} to ${signedPercent(most)}`,
      tip: /** @type {Pair[]} */ ([
        ...ends.map((end, index) => [`At ${end.value}`, `${time(end.time_s)}, ${signedPercent(changes[index])}`]),
        ["Assumed as", reason],
      ]),
    };
  });
  return figure({
    title: "The time at the ends of each plausible range",
    caption: "Point at a bar for the values that were tried.",
    chart: barChart({
      bars,
      keys: [
        { name: "faster", colour: blue },
        { name: "slower", colour: vermilion },
      ],
      axis: { title: "Change in time", measure: "fraction", text: signedPercent },
    }),
  });
}

const [first] = explanation.critical_path;
const subject = `${subjectOf(explanation)} on ${machineOf(explanation)}`;

showPage({
  title: `What limits ${workloadTitle(explanation.workload)} on ${explanation.platform}`,
  answer: now > 0 ? `${subject} is limited most by ${plainCause(first.name)}.` : `${subject} has nothing to do.`,
  more: explanation.answer.slice(1).map(typeset),
  context: `${jobText(explanation)}.`,
  facts:
    now === 0
      ? []
      : [
          { value: time(explanation.time_s), label: explanation.time_covers },
          {
            value: percent(first.time_s / explanation.time_s),
            label: `of the critical path is ${plainCause(first.name)}`,
          },
          ...upgrades
            .slice(0, 1)
            .map(({ speedup, description }) => ({ value: factor(speedup), label: `speed-up with ${description}` })),
          ...(perfect === null ? [] : [{ value: time(perfect), label: "on a perfect network" }]),
        ],
  sections: [
    ...explanation.notes.map((note) => caution(note)),
    now > 0 &&
      ranked.length > 0 &&
      section(
        "What would help",
        upgradesFigure(),
        table(
          [
            { title: "Speed-up", cell: ({ speedup }) => factor(speedup), value: ({ speedup }) => speedup },
            { title: "Time", cell: (upgrade) => time(upgrade.time_s), value: (upgrade) => upgrade.time_s },
            { title: "With", cell: ({ description }) => description },
            { title: "Then limited by", cell: ({ bottleneck }) => bottleneck },
            { title: "To try it", cell: (upgrade) => code(changesOf(upgrade)) },
          ],
          ranked,
          4,
        ),
      ),
    timeSection(explanation),
    now > 0 &&
      sensitivities.length > 0 &&
      section(
        "If an assumed value is wrong",
        paragraph(
          "The job was simulated again with each of these values lower and higher. Measure the first ones first.",
        ),
        sensitivityFigure(),
      ),
    assumptionsSection(explanation.assumptions, commonPairs([explanation])),
  ],
});
