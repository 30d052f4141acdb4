// The inside of a node: memories over sockets over PCIe trees, with NVLinks beneath.

import { grey, quiet } from "../kit/colours.js";
import { svg } from "../kit/dom.js";
import { percent } from "../kit/units.js";
import { centred, label, moved, rampHeight, sheet, widthOf } from "./paper.js";
import { drawWire, loadOf, loadRamp, midway } from "./wires.js";

/** @typedef {{along: number, depth: number}} Slot In columns and rows. */
/** @typedef {import("./wires.js").Place} Place */

/** @type {Record<string, string | undefined>} */
const fills = { socket: "#dbe7f5", memory: "#dbe7f5", gpu: "#d7efe6", nvswitch: "#d7efe6" };

/**
 * A host bridge limits nothing, so what hangs from it is drawn from its socket.
 * @param {LinkMap} map
 */
function withoutBridges({ boxes, wires }) {
  const isFree = (/** @type {Wire} */ wire) => boxes[wire.to].kind === "bridge" && boxes[wire.from].kind === "socket";
  const sockets = new Map(wires.filter(isFree).map((wire) => [wire.to, wire.from]));
  return wires.filter((wire) => !isFree(wire)).map((wire) => ({ ...wire, from: sockets.get(wire.from) ?? wire.from }));
}

/**
 * Devices stand in one row, and all else over or under its middle.
 * @param {Box[]} boxes
 * @param {Wire[]} wires
 */
function layOut(boxes, wires) {
  /** @type {Map<number, Slot>} */
  const slots = new Map();
  const ofKind = (/** @type {string} */ kind) => d3.range(boxes.length).filter((box) => boxes[box].kind === kind);
  const alongOf = (/** @type {number} */ box) => slots.get(box)?.along ?? 0;
  let columns = 0;
  /**
   * @param {number} box
   * @param {number} depth
   */
  const place = (box, depth) => {
    const below = wires.filter((wire) => wire.from === box && wire.kind === "pcie").map((wire) => wire.to);
    below.forEach((child) => place(child, depth + 1));
    slots.set(box, { along: d3.mean(below, alongOf) ?? columns++, depth });
  };
  ofKind("socket").forEach((socket) => place(socket, 1));
  const lowest = d3.max([...slots.values()], (slot) => slot.depth) ?? 1;
  [...ofKind("gpu"), ...ofKind("nic")].forEach((box) => slots.set(box, { along: alongOf(box), depth: lowest }));
  for (const { from, to } of wires) {
    if (boxes[to].kind === "memory" || boxes[to].kind === "port") {
      slots.set(to, { along: alongOf(from), depth: boxes[to].kind === "memory" ? 0 : lowest + 0.9 });
    }
  }
  ofKind("nvswitch").forEach((box) =>
    slots.set(box, { along: d3.mean(ofKind("gpu"), alongOf) ?? 0, depth: lowest + 1.6 }),
  );
  const hasArcs = wires.some((wire) => wire.kind === "nvlink");
  return { slots, columns, rows: lowest + (hasArcs ? 1.6 : 0.9) };
}

/** @param {Box} box */
const nameOf = ({ kind, name }) => (kind === "memory" ? "memory" : kind === "port" ? "fabric" : name);

/**
 * Text on a white patch, about the origin.
 * @param {string} text
 */
function tag(text) {
  const width = widthOf(text) + 6;
  return svg(
    "g",
    { "pointer-events": "none" },
    svg("rect", { x: -width / 2, y: -7, width, height: 14, rx: 4, fill: "white" }),
    label(0, 0, text, centred),
  );
}

/**
 * On a narrow screen it lies on its side.
 * @param {LinkMap} map
 * @param {number} most The load that gets the darkest colour.
 * @returns {import("../kit/figure.js").Chart}
 */
export function nodeChart(map, most) {
  const { boxes } = map;
  const wires = withoutBridges(map).sort((one, other) => one.to - other.to);
  const { slots, columns, rows } = layOut(boxes, wires);
  const slotOf = (/** @type {number} */ box) => slots.get(box) ?? { along: 0, depth: 0 };
  return (width) => {
    const isUpright = width / columns >= 56;
    const top = rampHeight + 18;
    const [columnPitch, rowPitch] = isUpright ? [Math.min(220, width / columns), 80] : [36, (width - 60) / rows];
    const left = (width - columns * columnPitch) / 2;
    /**
     * @param {Slot} slot
     * @returns {Place}
     */
    const at = ({ along, depth }) =>
      isUpright
        ? [left + (along + 0.5) * columnPitch, top + depth * rowPitch]
        : [30 + depth * rowPitch, top + along * columnPitch];

    /** @param {Wire} wire */
    const courseOf = (wire) => {
      const [from, to] = [slotOf(wire.from), slotOf(wire.to)];
      if (boxes[wire.to].kind === "nvswitch") {
        return { from: at(from), to: at({ along: from.along, depth: to.depth }) };
      }
      const span = Math.abs(to.along - from.along);
      const isBlocked = [...slots.values()].some(
        ({ along, depth }) => depth === from.depth && (along - from.along) * (along - to.along) < 0,
      );
      const sag = wire.kind === "nvlink" ? 1 + (2.2 * span) / columns : isBlocked ? -0.5 - span / columns : 0;
      const bend = { along: (from.along + to.along) / 2, depth: from.depth + sag };
      return { from: at(from), to: at(to), bend: from.depth === to.depth ? at(bend) : undefined };
    };
    const ordered = [...wires].sort((one, other) => loadOf(one) - loadOf(other));
    const lines = ordered.map((wire) =>
      drawWire(wire, courseOf(wire), {
        most,
        thickness: 7,
        title: `${map.name}: ${nameOf(boxes[wire.from])} and ${nameOf(boxes[wire.to])}`,
      }),
    );
    const figures = ordered
      .filter(
        (wire) => columnPitch > 56 && loadOf(wire) > 0 && (wire.kind !== "nvlink" || boxes[wire.to].kind !== "gpu"),
      )
      .map((wire) => {
        const { from, to, bend = midway(from, to) } = courseOf(wire);
        return moved(...midway(midway(from, to), bend), tag(percent(loadOf(wire))));
      });
    const shapes = [...slots].map(([index, slot]) => {
      const box = boxes[index];
      const reach = box.kind === "nvswitch" ? (columns - 0.2) * columnPitch : 0;
      const across = widthOf(nameOf(box)) + (isUpright ? 14 : 6);
      const [w, h] = isUpright ? [Math.max(across, reach), 24] : [across, Math.max(22, reach)];
      const outline = { x: -w / 2, y: -h / 2, width: w, height: h, rx: 5 };
      const look = box.kind === "port" ? { fill: "white" } : { fill: fills[box.kind] ?? "#eef0f3", stroke: grey };
      return moved(
        ...at(reach ? { ...slot, along: (columns - 1) / 2 } : slot),
        svg("rect", { ...outline, ...look }),
        label(0, 0, nameOf(box), { ...centred, fill: box.kind === "port" ? quiet : undefined }),
      );
    });
    const height = top + 18 + (isUpright ? rows * rowPitch : (columns - 1) * columnPitch);
    return sheet(width, height, loadRamp(most, width), svg("g", {}, lines), shapes, figures);
  };
}
