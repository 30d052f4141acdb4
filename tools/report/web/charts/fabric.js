// The job's nodes and switches: a tree in layers, and any other fabric on a ring.

import { grey, quiet } from "../kit/colours.js";
import { svg } from "../kit/dom.js";
import { withTip } from "../kit/tip.js";
import { counted, percent } from "../kit/units.js";
import { centred, label, moved, rampHeight, sheet, widthOf } from "./paper.js";
import { drawWire, loadOf, loadRamp } from "./wires.js";

/** @typedef {import("./wires.js").Place} Place */
/**
 * @typedef {object} Layout
 * @property {Place[]} places Of each box.
 * @property {[number, number][]} sizes
 * @property {(wire: Wire) => {from: Place, to: Place, bend?: Place}} courseOf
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
      const [angle, out] = [
        (2 * Math.PI * (index + 0.5)) / members.length,
        radius * [1, 0.78, 0.45, 0.25][Math.min(level, 3)],
      ];
      const side = Math.min(level === 0 ? 10 : 18, (4 * out) / members.length);
      places[box] = [centre[0] + out * Math.sin(angle), centre[1] - out * Math.cos(angle)];
      sizes[box] = [side, side];
    }),
  );
  const courseOf = (/** @type {Wire} */ wire) => {
    const [from, to] = [places[wire.from], places[wire.to]];
    const strands = map.wires.filter((each) => each.from === wire.from && each.to === wire.to);
    const pull = map.boxes[wire.from].level === 0 ? 0 : 0.2 + (0.35 * (strands.indexOf(wire) + 0.5)) / strands.length;
    const bend = centre.map((middle, axis) => ((from[axis] + to[axis]) / 2) * (1 - pull) + middle * pull);
    return { from, to, bend: /** @type {Place} */ (bend) };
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
  const nodes = levels[0].map((box) => boxes[box]);
  const [all, each] = [d3.sum(nodes, (box) => box.count), nodes[0].count];
  const note =
    counted(all, "node") + (each > 1 ? `, ${each} to a box` : "") + (isTree ? "" : ", around their switches");
  return (width) => {
    const { places, sizes, courseOf, height } = (isTree ? inLayers : onRing)(map, width);
    const thicknessOf = (/** @type {Wire} */ { kind }) =>
      Math.max(1.6, Math.min(6, (width * (isTree ? 0.5 : 0.3)) / wires.filter((wire) => wire.kind === kind).length));
    const lines = [...wires]
      .sort((one, other) => loadOf(one) - loadOf(other))
      .map((wire) =>
        drawWire(wire, courseOf(wire), {
          most,
          thickness: thicknessOf(wire),
          title: `${boxes[wire.from].name} and ${boxes[wire.to].name}`,
        }),
      );
    const areNamed = levels.map((members) => members.every((box) => widthOf(boxes[box].name) + 4 < sizes[box][0]));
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
        areNamed[level] && label(0, 0, name, centred),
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
