// The job's nodes and switches: a tree in layers, and any other fabric on a ring.

import { grey, quiet } from "../kit/colours.js";
import { svg } from "../kit/dom.js";
import { withTip } from "../kit/tip.js";
import { counted, percent } from "../kit/units.js";
import { centred, label, moved, rampHeight, sheet, widthOf } from "./paper.js";
import { drawWire, loadOf, loadRamp, midway } from "./wires.js";

/** @typedef {import("./wires.js").Place} Place */
/**
 * @typedef {object} Layout
 * @property {Place[]} places Of each box.
 * @property {[number, number][]} sizes
 * @property {(wire: Wire) => {from: Place, to: Place, bend?: Place, room?: number}} courseOf `room` limits its
 *   thickness.
 * @property {number} height
 */

const top = rampHeight + 18;

/**
 * The boxes of each level, from the nodes up.
 * @param {LinkMap} map
 */
function levelsOf({ boxes }) {
  return d3
    .range((d3.max(boxes, (box) => box.level) ?? 0) + 1)
    .map((level) => d3.range(boxes.length).filter((box) => boxes[box].level === level));
}

/**
 * @param {LinkMap} map
 * @param {number} width
 * @returns {Layout}
 */
function inLayers(map, width) {
  const levels = levelsOf(map);
  const pitch = levels.length > 3 ? 96 : 120;
  /** @type {Place[]} */
  const places = [];
  /** @type {[number, number][]} */
  const sizes = [];
  const used = Math.min(width, 130 * (d3.max(levels, (members) => members.length) ?? 1));
  levels.forEach((members, level) => {
    // A switch is about as wide as what hangs from it.
    const below = members.map((box) => map.wires.filter((wire) => wire.to === box).length || 1);
    const weights = below.map((count) => Math.max(count, (d3.mean(below) ?? 1) * 0.7));
    let left = (width - used) / 2;
    members.forEach((box, index) => {
      const room = (used * weights[index]) / d3.sum(weights);
      places[box] = [left + room / 2, top + (levels.length - 1 - level) * pitch];
      sizes[box] = [room - Math.min(10, room * 0.2), level === 0 && room < 50 ? 12 : 24];
      left += room;
    });
  });
  // Wires fan out along the side of a box, in the order of their far ends.
  const endOf = (/** @type {Wire} */ wire, /** @type {"from" | "to"} */ side) => {
    const [box, far] = [wire[side], /** @type {"from" | "to"} */ (side === "from" ? "to" : "from")];
    const fan = map.wires.filter((each) => each[side] === box).sort((one, other) => one[far] - other[far]);
    const offset = ((fan.indexOf(wire) + 0.5) / fan.length - 0.5) * sizes[box][0];
    return /** @type {Place} */ ([places[box][0] + offset, places[box][1] + sizes[box][1] / (side === "to" ? 2 : -2)]);
  };
  const courseOf = (/** @type {Wire} */ wire) => ({ from: endOf(wire, "from"), to: endOf(wire, "to") });
  return { places, sizes, courseOf, height: top + (levels.length - 1) * pitch + 36 };
}

/**
 * @param {Place} place
 * @param {number} across
 * @param {number} down
 * @returns {Place}
 */
const shifted = ([x, y], across, down) => [x + across, y + down];

/**
 * Whole if they fit, else without the start that they share, else none.
 * @param {string[]} names
 * @param {number[]} widths
 */
function labelsOf(names, widths) {
  const starts = [...names[0].matchAll(/[.-]|^|\D(?=\d+$)/g)].map((match) => (match.index ?? 0) + match[0].length);
  return (
    starts
      .filter((start) => start === 0 || names.length > 1)
      .filter((start) => names.every((name) => name.startsWith(names[0].slice(0, start))))
      .map((start) => names.map((name) => name.slice(start)))
      .find((labels) => labels.every((text, index) => widthOf(text) + 2 < widths[index])) ?? []
  );
}

/**
 * Switches that have nodes stand inside them, and the others further in.
 * @param {LinkMap} map
 * @param {number} width
 * @returns {Layout}
 */
function onRing(map, width) {
  const levels = levelsOf(map);
  const radius = Math.min(width / 2 - 8, 270);
  /** @type {Place} */
  const centre = [width / 2, top + radius];
  /** @type {Place[]} */
  const places = [];
  /** @type {[number, number][]} */
  const sizes = [];
  levels.forEach((members, level) =>
    members.forEach((box, index) => {
      const angle = (2 * Math.PI * (index + (level > 1 ? 0 : 0.5))) / members.length;
      const isHub = level === levels.length - 1 && members.length === 1;
      const out = isHub ? 0 : radius * [1, 0.78, 0.45, 0.25][Math.min(level, 3)];
      const side = isHub ? 30 : Math.min(level === 0 ? 10 : 30, (4 * out) / members.length);
      places[box] = [centre[0] + out * Math.sin(angle), centre[1] - out * Math.cos(angle)];
      sizes[box] = [side, side];
    }),
  );
  const courseOf = (/** @type {Wire} */ wire) => {
    const [from, to, [side]] = [places[wire.from], places[wire.to], sizes[wire.to]];
    const inwards = (/** @type {Place} */ place, /** @type {number} */ share) =>
      /** @type {Place} */ (place.map((value, axis) => value + (centre[axis] - value) * share));
    if (wire.from === wire.to) {
      // cables among the switches of one box
      const [across, down] = [
        (((centre[1] - from[1]) / radius) * side) / 2,
        (((from[0] - centre[0]) / radius) * side) / 2,
      ];
      return { from: shifted(from, across, down), to: shifted(from, -across, -down), bend: inwards(from, 0.2) };
    }
    // Parallel cables run side by side, as wide together as their switch.
    const strands = map.wires.filter((each) => each.from === wire.from && each.to === wire.to);
    const offset =
      (((strands.indexOf(wire) + 0.5) / strands.length - 0.5) * side) / Math.hypot(to[0] - from[0], to[1] - from[1]);
    const aside = (/** @type {Place} */ place) =>
      shifted(place, (from[1] - to[1]) * offset, (to[0] - from[0]) * offset);
    const bend = inwards(midway(from, to), map.boxes[wire.from].level === 0 ? 0 : 0.35);
    return { from: aside(from), to: aside(to), bend: aside(bend), room: side / strands.length };
  };
  return { places, sizes, courseOf, height: top + 2 * radius + 36 };
}

/**
 * @param {LinkMap} map
 * @param {number} most The load that gets the darkest colour.
 * @returns {import("../kit/figure.js").Chart}
 */
export function fabricChart(map, most) {
  const { boxes, wires } = map;
  const isTree = wires.every((wire) => boxes[wire.from].level !== boxes[wire.to].level);
  const levels = levelsOf(map);
  const countOf = (/** @type {number[]} */ members, /** @type {string[]} */ [singular, plural]) => {
    const counts = members.map((box) => boxes[box].count);
    return counted(d3.sum(counts), singular, plural) + (counts[0] > 1 ? `, ${counts[0]} to a box,` : "");
  };
  const note = `${countOf(levels[0], ["node", "nodes"])} on ${countOf(levels[1], ["switch", "switches"])}`.replace(
    /,$/,
    "",
  );
  return (width) => {
    const { places, sizes, courseOf, height } = (isTree ? inLayers : onRing)(map, width);
    const thicknessOf = (/** @type {Wire} */ { kind }) =>
      Math.max(1.6, Math.min(6, (width * (isTree ? 0.35 : 0.3)) / wires.filter((wire) => wire.kind === kind).length));
    const lines = [...wires]
      .sort((one, other) => loadOf(one) - loadOf(other))
      .map((wire) =>
        drawWire(wire, courseOf(wire), {
          most,
          thickness: Math.min(thicknessOf(wire), courseOf(wire).room ?? Infinity),
          title: `${boxes[wire.from].name} and ${boxes[wire.to].name}`,
        }),
      );
    const labels = levels.map((members) =>
      labelsOf(
        members.map((box) => boxes[box].name),
        members.map((box) => sizes[box][0]),
      ),
    );
    const shapes = boxes.map(({ name, kind, level, count }, box) => {
      const [w, h] = sizes[box];
      const busiest =
        d3.max(
          wires.filter((wire) => wire.from === box || wire.to === box),
          loadOf,
        ) ?? 0;
      const shape = moved(
        ...places[box],
        svg("rect", {
          x: -w / 2,
          y: -h / 2,
          width: w,
          height: h,
          rx: Math.min(4, w / 4),
          fill: kind === "node" ? "#dbe7f5" : "#eef0f3",
          stroke: grey,
          "stroke-width": w < 5 ? 0.4 : 1,
        }),
        h > 14 && label(0, 0, labels[level][levels[level].indexOf(box)] ?? "", centred),
      );
      const what = kind === "node" ? counted(count, "node") : counted(count, "switch", "switches");
      return withTip(shape, () => ({
        title: name,
        rows: [
          ["Stands for", count > 1 && what],
          ["Busiest link", percent(busiest)],
        ],
      }));
    });
    return sheet(
      width,
      height,
      loadRamp(most, width),
      svg("g", {}, lines),
      shapes,
      label(width / 2, height - 10, note, { ...centred, fill: quiet }),
    );
  };
}
