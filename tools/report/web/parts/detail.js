// The sections that need a watched run: its timeline, its links and its traffic.

import { barChart } from "../charts/bars.js";
import { fabricChart } from "../charts/fabric.js";
import { matrixChart } from "../charts/matrix.js";
import { nodeChart } from "../charts/node.js";
import { loadOf, loadText } from "../charts/wires.js";
import { loadColour } from "../kit/colours.js";
import { choice, toggle } from "../kit/controls.js";
import { figure } from "../kit/figure.js";
import { paragraph, section } from "../kit/page.js";
import { counted, percent, plainNumber, quantity, time } from "../kit/units.js";
import { timelineFigure } from "./timeline_figure.js";

/**
 * Whether the result comes from a loop or from samples, and not from this replay alone.
 * @param {Result} result
 * @param {Detail} detail
 */
const isPart = (result, detail) => Math.abs(detail.time_s - result.time_s) > result.time_s * 1e-9;

/**
 * @param {Result} result
 * @param {Detail} detail
 */
export function timelineSection(result, detail) {
  const { timeline } = detail;
  if (!timeline) {
    return undefined;
  }
  const visited = new Set(timeline.path.flatMap(({ from, to }) => [from, to])).size;
  const isWhole = timeline.path.every(({ steps }) => steps <= 2);
  const scope =
    "iterations" in result
      ? `This is one simulated run of the benchmark, ${time(detail.time_s)} long; ` +
        "the answer is the time of one operation. "
      : `The answer is extended from shorter samples of the job. This is the longest, of ${time(detail.time_s)}. `;
  return section(
    "What each rank does",
    paragraph(
      isPart(result, detail) && scope,
      `The critical path runs through ${isWhole ? "" : "at least "}${counted(visited, "rank")} and ends on rank ` +
        `${timeline.path[timeline.path.length - 1].to}. Where it slants, one rank waits for a message from another.`,
    ),
    timelineFigure(timeline, detail),
  );
}

/**
 * A figure whose colours run to a full link, or on request only to the busiest.
 * @param {Detail} detail
 * @param {Omit<Parameters<typeof figure>[0], "chart">} parts
 * @param {(most: number) => import("../kit/figure.js").Chart} chartUpTo
 */
function loadFigure({ kinds }, parts, chartUpTo) {
  const busiest = d3.max(kinds, ({ load }) => load.utilisation) || 1;
  let most = 1;
  const stretch = toggle("Stretch the colours", false, (isOn) => {
    most = isOn ? d3.scaleLinear().domain([0, busiest]).nice(5).domain()[1] : 1;
    drawn.redraw();
  });
  const drawn = figure({
    ...parts,
    controls: [...(parts.controls ?? []), busiest < 0.8 && stretch],
    chart: (width) => chartUpTo(most)(width),
  });
  return drawn;
}

/** @param {Detail} detail */
function nodeFigure(detail) {
  const { nodes } = detail;
  let shown = nodes[0];
  const names = nodes.map(({ name, wires }) => `${name}: up to ${percent(d3.max(wires, loadOf) ?? 0)}`);
  const pick = choice("Busiest nodes", names, (index) => {
    shown = nodes[index];
    drawn.redraw();
  });
  const hasFreeWires = shown.wires.some(({ to, forward }) => forward.links === 0 && shown.boxes[to].kind === "nic");
  const caption =
    "Each half of a line shows the traffic that leaves the box at its end; point at it for its figures." +
    (hasFreeWires ? " A dotted line is a PCIe slot that is faster than its network card, and so never the limit." : "");
  const drawn = loadFigure(detail, { title: "Inside a node", caption, controls: [pick] }, (most) =>
    nodeChart(shown, most),
  );
  return drawn;
}

/** @param {Detail} detail */
function fabricFigure(detail) {
  const isGathered = detail.fabric.wires.some((wire) => wire.forward.links > 1);
  const caption =
    "The job's nodes, and the switches that its routes may cross." +
    (isGathered ? " A line that stands for several cables has the colour of the busiest." : "");
  return loadFigure(detail, { title: "Across the fabric", caption }, (most) => fabricChart(detail.fabric, most));
}

/** @param {Detail} detail */
export function linksSection(detail) {
  const kinds = [...detail.kinds].sort((one, other) => other.load.utilisation - one.load.utilisation);
  if (kinds.length === 0) {
    return undefined;
  }
  const [{ load: top }] = kinds;
  const bars = kinds.map(({ kind, load }) => ({
    name: kind,
    parts: [{ value: load.utilisation, colour: loadColour(load.utilisation) }],
    text: percent(load.utilisation),
    tip: /** @type {import("../kit/dom.js").Pair[]} */ ([[load.name, loadText(load)]]),
  }));
  return section(
    "How full the links are",
    paragraph(
      `The busiest link is ${top.name}: its ${quantity(top.bytes, "size")} ` +
        `fill ${percent(top.utilisation)} of ` +
        "what it could carry in the run. That is a mean over the whole run, " +
        "so a link that is full in bursts shows less.",
    ),
    figure({
      title: "The busiest link of each kind",
      chart: barChart({ bars, axis: { title: "Share of capacity used", measure: "fraction", domain: [0, 1] } }),
    }),
    detail.nodes.length > 0 && nodeFigure(detail),
    detail.fabric.boxes.length > 0 && fabricFigure(detail),
  );
}

/** @param {Detail} detail */
function matrixFigure({ traffic, ranks }) {
  /** @type {("bytes" | "messages")[]} */
  const amounts = ["bytes", "messages"];
  const first = traffic.bytes.some(Boolean) ? 0 : 1;
  let shown = amounts[first];
  const size = plainNumber(traffic.ranks_per_group);
  const drawn = figure({
    title: "Communication matrix",
    caption: traffic.ranks_per_group > 1 ? `Each cell sums what ${size} ranks send to ${size} ranks.` : undefined,
    controls: [
      choice(
        "Show",
        ["Data", "Messages"],
        (index) => {
          shown = amounts[index];
          drawn.redraw();
        },
        first,
      ),
    ],
    chart: (width) => matrixChart(traffic, ranks, shown)(width),
  });
  return drawn;
}

/**
 * @param {Result} result
 * @param {Detail} detail
 */
export function trafficSection(result, detail) {
  const [messages, bytes] = [d3.sum(detail.traffic.messages), d3.sum(detail.traffic.bytes)];
  return (
    messages > 0 &&
    section(
      "Who talks to whom",
      paragraph(
        `${isPart(result, detail) ? "In the run that the timeline shows, ranks" : "Ranks"} send one another ` +
          `${counted(messages, "message")}, of ${quantity(bytes / messages, "size")} on average.`,
      ),
      matrixFigure(detail),
    )
  );
}
