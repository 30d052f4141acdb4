import { button } from "./controls.js";
import { html } from "./dom.js";
import { plainNumber } from "./units.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => import("./dom.js").Child} cell
 * @property {(row: Row) => number} [value] Makes it a column of numbers, by which the table can be sorted.
 */

/**
 * Shows its first rows, and more on request.
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 * @param {number} atFirst
 */
export function table(columns, rows, atFirst = 12) {
  const mostAdded = 500;
  const ordered = [...rows];
  let shown = rows.length <= atFirst + 3 ? rows.length : atFirst;
  const body = html("tbody");
  const more = button("", () => {
    shown += mostAdded;
    fill();
  });

  function fill() {
    body.replaceChildren(
      ...ordered.slice(0, shown).map((row) =>
        html(
          "tr",
          {},
          columns.map(({ cell, value }) => html("td", { class: value && "number" }, cell(row))),
        ),
      ),
    );
    more.hidden = shown >= rows.length;
    more.textContent = `Show ${plainNumber(Math.min(mostAdded, rows.length - shown))} more`;
  }

  /**
   * @param {HTMLElement} heading
   * @param {(row: Row) => number} value
   */
  function sortBy(heading, value) {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    headings.forEach((each) => each.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const isBlank = (/** @type {Row} */ row) => Number(Number.isNaN(value(row)));
    ordered.sort((one, other) => isBlank(one) - isBlank(other) || sign * (value(one) - value(other)));
    fill();
  }

  const headings = columns.map(({ title, value }) => {
    const heading = html("th", { scope: "col", class: value && "number" });
    heading.append(value ? button(title, () => sortBy(heading, value)) : title);
    return heading;
  });
  fill();
  const whole = html(
    "table",
    { class: columns.length > 4 ? "wide" : undefined },
    html("thead", {}, html("tr", {}, headings)),
    body,
  );
  return html("div", { class: "table" }, html("div", { class: "scroller" }, whole), more);
}
