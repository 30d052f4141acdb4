// What the ranks do over time, with the critical path through them.

import { ink, phaseOf, phases, quiet } from "../kit/colours.js";
import { svg } from "../kit/dom.js";
import { withTipAt } from "../kit/tip.js";
import { capitalised, percent, plainNumber, quantity, time } from "../kit/units.js";
import { bottomAxis, bottomAxisHeight, leftAxis, leftAxisWidth, makeAxis } from "./axes.js";
import { rankAxis } from "./matrix.js";
import { block, label, legend, sheet } from "./paper.js";

/** @typedef {{from: number, to: number}} Range */
/** @typedef {{time: Range, ranks: Range, marksPath: boolean}} View */
/** @typedef {{box: (time: Range, ranks?: Range) => void, wheel: (factor: number, moment: number) => void}} Zoom */
/** @typedef {import("../kit/tip.js").Tip} Tip */
/**
 * Pieces of time, end to end. Each is a phase, or the share of each phase.
 * @typedef {{ends: number[], fills: (number | number[])[], tip: (piece: number) => Tip}} Band
 */

/**
 * @param {number[]} ends
 * @param {number} piece
 */
const startOf = (ends, piece) => ends[piece - 1] ?? 0;

/**
 * @param {number[]} ends
 * @param {number} piece
 * @returns {import("../kit/dom.js").Pair}
 */
function when(ends, piece) {
  const start = startOf(ends, piece);
  return ["Lasts", `${time(ends[piece] - start)}, from ${quantity(start, "time", 6)}`];
}

/**
 * @param {number[]} shares
 * @returns {import("../kit/dom.js").Pair[]}
 */
function mixture(shares) {
  return shares.map((share, phase) => [capitalised(phases[phase].name), share > 0 && percent(share / d3.sum(shares))]);
}

/**
 * @param {Timeline} timeline
 * @param {Timeline["rows"][0]} row
 * @returns {Band}
 */
function rankBand({ tick_s: tick, collectives }, row) {
  let ticks = 0;
  const ends = row.ticks.map((length) => (ticks += length) * tick);
  const tip = (/** @type {number} */ piece) => {
    const fill = row.phases[piece];
    const collective = collectives[row.collectives[piece] - 1];
    const what = typeof fill === "number" ? phases[fill].name : "several short phases";
    return {
      title: `Rank ${row.rank}: ${what}${collective ? `, in ${collective}` : ""}`,
      rows: [when(ends, piece), ...(typeof fill === "number" ? [] : mixture(fill))],
    };
  };
  return { ends, fills: row.phases, tip };
}

/**
 * @param {Timeline} timeline
 * @returns {Band}
 */
function profileBand({ bins, bin_s: width }) {
  const ends = bins.map((_, bin) => (bin + 1) * width);
  return { ends, fills: bins, tip: (bin) => ({ title: `All ranks at ${time(ends[bin])}`, rows: mixture(bins[bin]) }) };
}

/**
 * @param {Timeline} timeline
 * @returns {Band}
 */
function pathBand({ path, tick_s: tick }) {
  const ends = path.map((stretch) => stretch.end * tick);
  const fills = path.map(({ causes }) =>
    phases.map((_, phase) =>
      d3.sum(Object.entries(causes), ([cause, ticks]) => (phaseOf(cause) === phase ? ticks : 0)),
    ),
  );
  const tip = (/** @type {number} */ piece) => {
    const { from, to, steps, causes } = path[piece];
    /** @type {import("../kit/dom.js").Pair[]} */
    const rows = Object.entries(causes)
      .sort(([, one], [, other]) => other - one)
      .map(([cause, ticks]) => [cause, time(ticks * tick)]);
    const where = from === to ? `on rank ${to}` : `from rank ${from} to rank ${to}`;
    return {
      title: `Critical path ${where}${steps > 1 ? `, in ${plainNumber(steps)} steps` : ""}`,
      rows: [when(ends, piece), ...rows],
    };
  };
  return { ends, fills, tip };
}

/**
 * The pieces that reach into a range.
 * @param {Band} band
 * @param {Range} range
 */
function piecesIn({ ends }, { from, to }) {
  return d3.range(d3.bisectRight(ends, from), Math.min(ends.length, d3.bisectRight(ends, to) + 1));
}

/**
 * One outline for each phase: a browser draws those far quicker than a shape for each piece.
 * @param {Band} band
 * @param {d3.Scale} x Its domain is the time in view.
 * @param {number} top
 * @param {number} height
 */
function drawBand(band, x, top, height) {
  const [from, to] = x.domain();
  const outlines = phases.map(() => "");
  for (const piece of piecesIn(band, { from, to })) {
    const left = x(Math.max(from, startOf(band.ends, piece)));
    const width = x(Math.min(to, band.ends[piece])) - left;
    const fill = band.fills[piece];
    if (typeof fill === "number") {
      outlines[fill] += block(left, top, width, height);
      continue;
    }
    let y = top + height;
    fill.forEach((share, phase) => {
      const part = share > 0 ? (height * share) / d3.sum(fill) : 0;
      y -= part;
      outlines[phase] += part > 0 ? block(left, y, width, part) : "";
    });
  }
  return outlines.map(
    (d, phase) => d && svg("path", { d, fill: phases[phase].colour, "shape-rendering": "crispEdges" }),
  );
}

/** @param {string} d */
function pathLine(d) {
  const style = { d, fill: "none", "stroke-linecap": "round", "stroke-linejoin": "round" };
  return svg(
    "g",
    {},
    svg("path", { ...style, stroke: "white", "stroke-width": 4 }),
    svg("path", { ...style, stroke: ink, "stroke-width": 2 }),
  );
}

/**
 * Where steps crowd they are drawn faintly, so as not to hide the ranks.
 * @param {Timeline} timeline
 * @param {number[]} pieces
 * @param {d3.Scale} x
 * @param {d3.Scale} y
 */
function drawPath({ path, tick_s: tick }, pieces, x, y) {
  const [neighbours, leastPixels] = [6, 30];
  const startOfStep = (/** @type {number} */ piece) => path[Math.min(piece, path.length) - 1]?.end ?? 0;
  const isCrowded = (/** @type {number} */ piece) =>
    x(startOfStep(piece + neighbours) * tick) - x(startOfStep(piece - neighbours) * tick) < leastPixels;
  const lineOf = (/** @type {number} */ piece) => {
    const { from, to, end, causes } = path[piece];
    const start = startOfStep(piece);
    const corners = [
      [start, from],
      [start + (causes.overhead ?? 0), from],
      [end, to],
    ]; // a message leaves after the overhead
    return d3.line()(corners.map(([ticks, rank]) => [x(ticks * tick), y(rank)]));
  };
  const [[left, right], [top, bottom]] = [x.range(), y.range()];
  const frame = { x: left, y: top - 2, width: right - left, height: bottom - top + 4 };
  return svg(
    "svg",
    { ...frame, viewBox: Object.values(frame).join(" "), overflow: "hidden", class: "critical-path" },
    svg("path", {
      d: pieces.filter(isCrowded).map(lineOf).join(""),
      fill: "none",
      stroke: ink,
      "stroke-width": 0.7,
      opacity: 0.55,
    }),
    pathLine(
      pieces
        .filter((piece) => !isCrowded(piece))
        .map(lineOf)
        .join(""),
    ),
  );
}

/**
 * @param {Band | undefined} band
 * @param {number} moment
 */
function tipAt(band, moment) {
  return band && band.tip(Math.min(band.ends.length - 1, d3.bisectRight(band.ends, moment)));
}

/**
 * Where ranks can be told apart, a row is its own rank's alone. Otherwise it stands for the ranks up to the next.
 * @param {Band[]} bands
 * @param {number} stride
 * @param {Range} ranks
 * @param {d3.Scale} x
 * @param {d3.Scale} y
 */
function drawRanks(bands, stride, ranks, x, y) {
  const [top, bottom] = y.range();
  const pitch = y(1) - y(0);
  const step = stride * Math.ceil(1 / (pitch * stride));
  const covered = pitch > 3 ? 1 : step;
  const rows = d3.range(Math.floor(ranks.from / step) * step, ranks.to, step).flatMap((rank) => {
    const [from, to] = [Math.max(top, y(rank - 0.5)), Math.min(bottom, y(rank + covered - 0.5))];
    return to > from
      ? drawBand(bands[rank / stride], x, from, to - from - (pitch > 6 ? Math.min(3, pitch / 8) : 0))
      : [];
  });
  return { rows, step };
}

/**
 * A box that is flat, or starts above the ranks, zooms into time alone.
 * @param {SVGGElement} surface
 * @param {number} surfaceTop
 * @param {d3.Scale} x
 * @param {d3.Scale} y
 * @param {Zoom} zoom
 */
function zoomBy(surface, surfaceTop, x, y, zoom) {
  const [[left, right], [top, bottom]] = [x.range(), y.range()];
  let corners = [
    [0, 0],
    [0, 0],
  ]; // kept here, as the brush forgets a box with no height
  const brush = d3
    .brush()
    .extent([
      [left, surfaceTop],
      [right, bottom],
    ])
    .touchable(false);
  brush.on("brush", () => (corners = d3.event.selection));
  brush.on("end", () => {
    const [[x0, y0], [x1, y1]] = corners;
    const isFlat = y0 < top || y1 - y0 < 16;
    if (x1 - x0 > 3) {
      zoom.box(
        { from: x.invert(x0), to: x.invert(x1) },
        isFlat ? undefined : { from: y.invert(y0) + 0.5, to: y.invert(y1) + 0.5 },
      );
    }
  });
  d3.select(surface).call(brush);
  surface.addEventListener(
    "wheel",
    (event) => {
      if (event.ctrlKey || event.metaKey) {
        event.preventDefault();
        zoom.wheel(2 ** Math.max(-0.5, Math.min(0.5, event.deltaY / 60)), x.invert(d3.clientPoint(surface, event)[0]));
      }
    },
    { passive: false },
  );
}

/**
 * Draws `view` as it is at each call.
 * @param {Timeline} timeline
 * @param {number} ranks
 * @param {View} view
 * @param {Zoom} zoom
 * @returns {import("../kit/figure.js").Chart}
 */
export function timelineChart(timeline, ranks, view, zoom) {
  const { stride } = timeline;
  const bands = timeline.rows.map((row) => rankBand(timeline, row));
  const [profile, path] = [profileBand(timeline), pathBand(timeline)];
  const used = phases.filter((_, phase) => timeline.bins.some((shares) => shares[phase] > 0));
  return (width) => {
    const key = legend(
      [...used, ...(view.marksPath ? [{ name: "critical path", mark: pathLine("M-8 0h16") }] : [])],
      width,
    );
    const [profileTop, pathTop, top] = [20, 92, 134].map((offset) => key.height + offset);
    const bottom = top + Math.min(400, Math.max(84, 26 * ranks));
    const left = leftAxisWidth(makeAxis([], rankAxis("", 0, ranks), [top, bottom]));
    const right = width - 10;
    const vertical = makeAxis([], rankAxis("Rank", view.ranks.from, view.ranks.to), [top, bottom]);
    const horizontal = makeAxis([], { title: "Time", measure: "time", domain: [view.time.from, view.time.to] }, [
      left,
      right,
    ]);
    const [x, y] = [horizontal.scale, vertical.scale];

    const { rows, step } = drawRanks(bands, stride, view.ranks, x, y);

    const surface = withTipAt(svg("g", { class: "surface" }), (atX, atY) => {
      const row = bands[Math.floor(Math.round(y.invert(atY)) / stride)];
      return tipAt(atY < pathTop - 12 ? profile : atY < top - 12 ? path : row, x.invert(atX));
    });
    zoomBy(surface, profileTop, x, y, zoom);

    const heading = (/** @type {number} */ above, /** @type {string} */ text) =>
      label(left, above - 9, text, { fill: quiet });
    return sheet(
      width,
      bottom + bottomAxisHeight,
      key.element,
      drawBand(profile, x, profileTop, 48),
      drawBand(path, x, pathTop, 18),
      rows,
      heading(profileTop, "Share of all ranks in each phase"),
      heading(pathTop, "Along the critical path"),
      heading(top, step > 1 ? `One rank in ${step}${step > stride ? "; zoom in for more" : ""}` : "Each rank"),
      view.marksPath && drawPath(timeline, piecesIn(path, view.time), x, y),
      leftAxis(vertical, left),
      bottomAxis(horizontal, bottom),
      surface,
    );
  };
}
