// What a search adds to a sweep: the cost front, the ranking, and how firm it is.

import { barChart } from "../charts/bars.js";
import { plot } from "../charts/plot.js";
import { blue, grey, ink, sky, vermilion } from "../kit/colours.js";
import { switching } from "../kit/controls.js";
import { figure } from "../kit/figure.js";
import { paragraph, section } from "../kit/page.js";
import { table } from "../kit/table.js";
import { capitalised, quantity, time } from "../kit/units.js";

/** @typedef {import("../charts/plot.js").Series} Series */
/**
 * @typedef {{title: string, measure: import("../kit/units.js").Measure, value: (candidate: Candidate) => number}}
 *   Outlay
 */

const mostRanked = 15;

/** @type {Record<string, string | undefined>} */
const goals = { fastest: "fastest", cheapest_in_time: "cheapest in time", fastest_in_budget: "fastest in budget" };

/**
 * @param {Search} search
 * @param {number} cost
 */
export const costText = ({ currency }, cost) => `${quantity(cost, "count")} ${currency}`.trim();

/**
 * @param {Search} search
 * @param {Candidate} candidate
 * @returns {import("../kit/dom.js").Pair[]}
 */
function tipOf(search, { time_s: seconds, nodes, cost, energy_j: energy }) {
  return [
    ["Time", time(seconds)],
    ["Nodes", quantity(nodes, "count")],
    ["Cost", cost !== null && costText(search, cost)],
    ["Energy", energy !== null && quantity(energy, "energy")],
  ];
}

/**
 * @param {Search} search
 * @returns {Record<"cost" | "energy" | "nodes", Outlay>}
 */
function outlaysOf({ currency }) {
  return {
    cost: { title: currency ? `Cost in ${currency}` : "Cost", measure: "money", value: ({ cost }) => cost ?? NaN },
    energy: { title: "Energy", measure: "energy", value: ({ energy_j: energy }) => energy ?? NaN },
    nodes: { title: "Nodes", measure: "count", value: ({ nodes }) => nodes },
  };
}

/**
 * The candidates that no other beats in both time and this outlay, the least outlay first.
 * @param {Candidate[]} candidates
 * @param {Outlay} outlay
 */
function frontOf(candidates, { value }) {
  const ordered = [...candidates].sort(
    (one, other) => value(one) - value(other) || one.same_work_time_s - other.same_work_time_s,
  );
  return ordered.reduce(
    (front, each) => (each.same_work_time_s < front[front.length - 1].same_work_time_s ? [...front, each] : front),
    ordered.slice(0, 1),
  );
}

/**
 * @param {Search} search
 * @param {Outlay} outlay
 */
function frontFigure(search, outlay) {
  const { candidates, verdicts, target_time_s: target, budget } = search;
  const pointOf = (/** @type {Candidate} */ candidate) => ({
    x: outlay.value(candidate),
    y: candidate.same_work_time_s,
    name: candidate.name,
    tip: tipOf(search, candidate),
  });
  const front = frontOf(candidates, outlay);
  const [xs, ys] = [candidates.map(outlay.value), candidates.map((each) => each.same_work_time_s)];
  const ends = (/** @type {number[]} */ values) => [d3.min(values) ?? 0, d3.max(values) ?? 0];
  const isWide = (/** @type {number[]} */ values) => ends(values)[1] >= 8 * ends(values)[0];
  /** @type {Series[]} */
  const series = [
    {
      name: "beaten on both",
      as: "points",
      colour: grey,
      look: 0,
      points: candidates.filter((each) => !front.includes(each)).map(pointOf),
    },
    { name: "the front", as: "steps", colour: blue, look: 1, points: front.map(pointOf) },
    ...verdicts.map(
      ({ goal, winner }, index) =>
        /** @type {Series} */ ({
          name: goals[goal] ?? goal,
          as: "ring",
          colour: [vermilion, ink][index % 2],
          points:
            winner === null
              ? []
              : [{ ...pointOf(candidates[winner]), note: candidates[winner].name, isNoteBelow: true }],
        }),
    ),
    {
      name: "",
      as: "guide",
      points:
        target === null
          ? []
          : ends(xs).map((x, end) => ({ x, y: target, note: end === 0 ? "target time" : undefined })),
    },
    {
      name: "",
      as: "guide",
      points:
        budget === null || outlay.measure !== "money"
          ? []
          : ends(ys).map((y, end) => ({ x: budget, y, note: end === 1 ? "budget" : undefined })),
    },
  ];
  return figure({
    title: `Time against ${outlay.title.split(" ")[0].toLowerCase()}`,
    caption: "Each point is a configuration. Down and to the left is better; no other beats one on the front in both.",
    chart: plot({
      x: { ...outlay, log: isWide(xs) },
      y: { title: timeTitle(search), measure: "time", log: isWide(ys) },
      series: series.filter(({ points }) => points.length > 0),
      height: 380,
    }),
  });
}

/** @param {Search} search */
function timeTitle({ candidates }) {
  return candidates.every((each) => each.time_s === each.same_work_time_s) ? "Time" : "Time for the same work";
}

/** @param {Search} search */
export function frontSection(search) {
  const outlays = Object.values(outlaysOf(search)).filter(
    ({ value }) => new Set(search.candidates.map(value)).size > 1,
  );
  return (
    outlays.length > 0 &&
    section(
      "What time costs",
      switching(
        "Against",
        outlays.map(({ title }) => title),
        (index) => frontFigure(search, outlays[index]),
      ),
    )
  );
}

/**
 * Those that meet a goal, the best first; or all by their time, if none does.
 * @param {Search} search
 * @param {Verdict} verdict
 */
function rankingFigure(search, { goal, winner, ties }) {
  const { candidates, target_time_s: target, budget } = search;
  const kinds = [
    { name: "winner", colour: vermilion },
    { name: "too close to call", colour: blue },
    { name: "others", colour: sky },
  ];
  const kindOf = (/** @type {number} */ index) => kinds[index === winner ? 0 : ties.includes(index) ? 1 : 2];
  const isByOutlay = goal === "cheapest_in_time" && winner !== null;
  const valueOf = (/** @type {Candidate} */ each) => (isByOutlay ? (each.cost ?? each.nodes) : each.same_work_time_s);
  const meetsGoal = (/** @type {Candidate} */ { time_s: seconds, cost }) =>
    isByOutlay
      ? seconds <= (target ?? 0)
      : goal !== "fastest_in_budget" || winner === null || (cost ?? 0) <= (budget ?? 0);
  const field = d3
    .range(candidates.length)
    .filter((index) => ties.includes(index) || meetsGoal(candidates[index]))
    .sort(
      (one, other) =>
        valueOf(candidates[one]) - valueOf(candidates[other]) || candidates[one].time_s - candidates[other].time_s,
    );
  const shown = field.filter((index, place) => place < mostRanked || index === winner);
  const bars = shown.map((index) => {
    const candidate = candidates[index];
    const { name, same_work_time_s: seconds, error, cost } = candidate;
    return {
      name,
      parts: [{ value: valueOf(candidate), colour: kindOf(index).colour }],
      interval: isByOutlay
        ? undefined
        : /** @type {[number, number]} */ ([seconds * (1 - error), seconds * (1 + error)]),
      text: (cost === null ? "" : `${quantity(cost, "money", 3)} · `) + time(seconds),
      tip: tipOf(search, candidate),
    };
  });
  const outlay = outlaysOf(search)[candidates[0].cost === null ? "nodes" : "cost"];
  return figure({
    title: capitalised(goals[winner === null ? "fastest" : goal] ?? goal),
    caption:
      (isByOutlay
        ? "Those that meet the target time, or come within the model's error."
        : "Whiskers show the model's error.") +
      (shown.length < field.length ? ` The first ${mostRanked} of ${field.length}.` : ""),
    chart: barChart({
      bars,
      keys: kinds.filter((kind) => shown.map(kindOf).includes(kind)),
      axis: isByOutlay ? outlay : { title: timeTitle(search), measure: "time" },
    }),
  });
}

/** @param {Search} search */
export function rankingSection(search) {
  return (
    search.candidates.length > 0 &&
    section(
      "The ranking",
      search.verdicts.map((verdict) => rankingFigure(search, verdict)),
    )
  );
}

/** @param {Search} search */
export function repeatsSection({ candidates, verdicts }) {
  const upset = (/** @type {Verdict["repeats"][0]} */ { changes, is_tie: isTie }) => (changes ? (isTie ? 1 : 2) : 0);
  const repeats = verdicts
    .flatMap(({ goal, repeats: all }) => all.map((repeat) => ({ ...repeat, goal })))
    .sort((one, other) => upset(other) - upset(one));
  return (
    repeats.length > 0 &&
    section(
      "How firm the answer is",
      paragraph(
        "The leading configurations were ranked again under other conditions. Those that change the winner come first.",
      ),
      table(
        [
          { title: "With", cell: (repeat) => repeat.name },
          { title: "Goal", cell: (repeat) => goals[repeat.goal] },
          { title: "Winner", cell: (repeat) => candidates[repeat.winner ?? -1]?.name ?? "none" },
          {
            title: "Outcome",
            cell: (repeat) => ["holds", "changes, within the model's error", "changes"][upset(repeat)],
          },
        ],
        repeats,
        8,
      ),
    )
  );
}
