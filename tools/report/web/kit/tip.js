// Figures on hover, and on a tap.

import { html, pairs } from "./dom.js";

/** @typedef {{title: string, rows?: import("./dom.js").Pair[]}} Tip */

const box = html("div", { id: "tip", role: "tooltip", hidden: "" });

export function hideTip() {
  box.hidden = true;
}

/**
 * @param {Tip | undefined} tip
 * @param {number} x
 * @param {number} y
 */
function show(tip, x, y) {
  box.hidden = !tip;
  if (!tip) {
    return;
  }
  const gap = 14;
  box.replaceChildren(html("strong", {}, tip.title), pairs(tip.rows ?? []));
  document.body.append(box);
  const { clientWidth, clientHeight } = document.documentElement;
  const left = x + gap + box.offsetWidth < clientWidth ? x + gap : x - gap - box.offsetWidth;
  box.style.left = `${Math.max(4, left)}px`;
  box.style.top = `${y + gap + box.offsetHeight < clientHeight ? y + gap : y - gap - box.offsetHeight}px`;
}

/**
 * For a surface whose tip depends on the place, in the coordinates of its chart.
 * @template {SVGElement} Surface
 * @param {Surface} surface
 * @param {(x: number, y: number) => Tip | undefined} tipAt
 */
export function withTipAt(surface, tipAt) {
  /** @param {PointerEvent} event */
  const follow = (event) => show(tipAt(...d3.clientPoint(surface, event)), event.clientX, event.clientY);
  surface.addEventListener("pointermove", follow);
  surface.addEventListener("pointerdown", follow);
  surface.addEventListener("pointerleave", (event) => event.pointerType === "touch" || hideTip());
  return surface;
}

/**
 * @template {SVGElement} Mark
 * @param {Mark} mark
 * @param {() => Tip} tip
 */
export function withTip(mark, tip) {
  mark.classList.add("has-tip");
  return withTipAt(mark, tip);
}

document.addEventListener("pointerdown", hideTip, true);
document.addEventListener("scroll", hideTip);
