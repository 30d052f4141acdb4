import { timelineChart } from "../charts/timeline.js";
import { button, group, toggle } from "../kit/controls.js";
import { figure } from "../kit/figure.js";

/** The part of an axis that is in view. */
class Viewport {
  /**
   * @param {number} whole
   * @param {number} least Its least length.
   * @param {(value: number) => number} round
   */
  constructor(whole, least, round = (value) => value) {
    this.whole = whole;
    this.least = Math.min(whole, least);
    this.round = round;
    this.from = 0;
    this.to = whole;
  }

  get length() {
    return this.to - this.from;
  }

  /**
   * @param {number} from
   * @param {number} wanted The length.
   */
  show(from, wanted) {
    const length = this.round(Math.max(this.least, Math.min(this.whole, wanted)));
    this.from = this.round(Math.max(0, Math.min(this.whole - length, from + (wanted - length) / 2)));
    this.to = this.from + length;
  }

  /**
   * @param {number} factor
   * @param {number} fixed The point that stays in place.
   */
  scale(factor, fixed = (this.from + this.to) / 2) {
    this.show(fixed - (fixed - this.from) * factor, this.length * factor);
  }
}

/**
 * A timeline with its controls.
 * @param {Timeline} timeline
 * @param {Detail} detail
 */
export function timelineFigure(timeline, { time_s: duration, ranks }) {
  const view = {
    time: new Viewport(duration, timeline.tick_s * 1000),
    ranks: new Viewport(ranks, 4 * timeline.stride, Math.round),
    marksPath: true,
  };
  /** @param {() => void} change */
  const then = (change) => () => {
    change();
    drawn.redraw();
  };
  /**
   * @param {string} name
   * @param {Viewport} viewport
   * @param {string[][]} moves The sign and meaning of each.
   */
  const buttons = (name, viewport, moves) =>
    group(name, [
      button(
        "+",
        then(() => viewport.scale(0.5)),
        `Zoom in on ${name.toLowerCase()}`,
      ),
      button(
        "−",
        then(() => viewport.scale(2)),
        `Zoom out of ${name.toLowerCase()}`,
      ),
      ...moves.map(([sign, meaning], index) =>
        button(
          sign,
          then(() => viewport.show(viewport.from + (index - 0.5) * viewport.length, viewport.length)),
          meaning,
        ),
      ),
    ]);
  const drawn = figure({
    title: "Timeline",
    caption: "Drag a box to zoom into it, or scroll with Ctrl held. Point at anything for its figures.",
    controls: [
      buttons("Time", view.time, [
        ["←", "Earlier"],
        ["→", "Later"],
      ]),
      ranks > 16 &&
        buttons("Ranks", view.ranks, [
          ["↑", "Lower ranks"],
          ["↓", "Higher ranks"],
        ]),
      button(
        "Reset",
        then(() => [view.time, view.ranks].forEach((viewport) => viewport.show(0, viewport.whole))),
      ),
      toggle("Critical path", true, (isOn) => then(() => Object.assign(view, { marksPath: isOn }))()),
    ],
    chart: timelineChart(timeline, ranks, view, {
      box: (times, rows = view.ranks) => {
        view.ranks.show(rows.from, rows.to - rows.from);
        view.time.show(times.from, times.to - times.from);
        drawn.redraw();
      },
      wheel: (factor, moment) => then(() => view.time.scale(factor, moment))(),
    }),
  });
  return drawn;
}
