// The frame around a chart: its title, controls and caption, and saving it.

import { button, controls } from "./controls.js";
import { html, svg } from "./dom.js";
import { hideTip } from "./tip.js";

/** @typedef {(width: number) => SVGSVGElement} Chart */

const savedMargin = 12;
const pngScale = 3; // about 300 dots an inch

/**
 * @param {Blob} contents
 * @param {string} name
 */
function download(contents, name) {
  const url = URL.createObjectURL(contents);
  html("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60e3);
}

/**
 * The chart on white paper.
 * @param {SVGSVGElement} chart
 * @param {string} title
 */
function asFile(chart, title) {
  const width = chart.width.baseVal.value + 2 * savedMargin;
  const height = chart.height.baseVal.value + 2 * savedMargin;
  const paper = svg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}` },
    svg("title", {}, title),
    svg("rect", { width, height, fill: "white" }),
    svg("g", { transform: `translate(${savedMargin},${savedMargin})` }, chart.cloneNode(true)),
  );
  return new Blob([new XMLSerializer().serializeToString(paper)], { type: "image/svg+xml" });
}

/**
 * @param {Blob} drawing
 * @param {string} name
 */
async function downloadAsPng(drawing, name) {
  const image = html("img", { src: URL.createObjectURL(drawing) });
  await image.decode();
  const canvas = html("canvas", { width: image.width * pngScale, height: image.height * pngScale });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  canvas.toBlob((png) => png && download(png, name));
}

/**
 * The chart is drawn once the figure is laid out, and again whenever its width changes. Call `redraw` after a control
 * has changed what the chart shows.
 * @param {{title: string, chart: Chart, caption?: string, controls?: import("./dom.js").Child[]}} parts
 */
export function figure({ title, chart, caption, controls: members = [] }) {
  const name = title
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-|-$/g, "");
  const ruler = html("div"); // as wide as the figure, and never any taller
  let drawn = svg("svg");
  const save = html(
    "div",
    { class: "save" },
    "Save ",
    button("SVG", () => download(asFile(drawn, title), `${name}.svg`), `Save as SVG: ${title}`),
    button("PNG", () => downloadAsPng(asFile(drawn, title), `${name}.png`), `Save as PNG: ${title}`),
  );
  const element = html(
    "figure",
    { "data-name": name },
    html("div", { class: "figure-head" }, html("h3", {}, title), save),
    controls(members),
    ruler,
    drawn,
    caption && html("figcaption", {}, caption),
  );

  function redraw() {
    if (ruler.clientWidth > 0) {
      const fresh = chart(ruler.clientWidth);
      fresh.setAttribute("role", "img");
      fresh.setAttribute("aria-label", title);
      drawn.replaceWith(fresh);
      drawn = fresh;
      hideTip();
    }
  }
  new ResizeObserver(redraw).observe(ruler);
  return Object.assign(element, { redraw });
}
