// The shell of every page: the answer first, and the command that reproduces it last.

import { button } from "./controls.js";
import { html, unbroken } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {{value: string, label: string}} Fact */

/** @param {string} id */
const embedded = (id) => JSON.parse(document.getElementById(id)?.textContent ?? "null");

/** @type {PageData} */
export const data = embedded("data");

/**
 * `Page::detail`, or null.
 * @returns {unknown}
 */
export const readDetail = () => embedded("detail");

/**
 * @param {string} title
 * @param {(Child | Child[])[]} children
 */
export const section = (title, ...children) => html("section", {}, html("h2", {}, title), ...children);

/** @param {Child[]} children */
export const paragraph = (...children) => html("p", {}, children);

/**
 * Something that the reader must not miss.
 * @param {Child[]} children
 */
export const caution = (...children) => html("p", { class: "caution" }, children);

/**
 * Side by side, where there is room.
 * @param {Child[]} children
 */
export const columns = (...children) => html("div", { class: "columns" }, children);

/**
 * Large numbers, each over its label.
 * @param {Fact[]} items
 */
export function facts(items) {
  return html(
    "dl",
    { class: "facts" },
    items.map(({ value, label }) => html("div", {}, html("dt", {}, label), html("dd", {}, value))),
  );
}

/**
 * A command for a shell, with a button that copies it.
 * @param {string} text
 */
export function command(text) {
  const shown = html("pre", {}, unbroken(text));
  const copy = button("Copy", () => {
    getSelection()?.selectAllChildren(shown);
    navigator.clipboard?.writeText(text).then(
      () => copy.replaceChildren("Copied"),
      () => undefined,
    ); // else it is selected
  });
  return html("div", { class: "command" }, shown, copy);
}

/**
 * @param {object} page
 * @param {string} page.title A few words, for the tab and the line above the answer.
 * @param {string} page.answer One sentence.
 * @param {string[]} [page.more] The sentences that follow it.
 * @param {string} [page.context] What was asked.
 * @param {Fact[]} [page.facts]
 * @param {Child[]} page.sections
 */
export function showPage({ title, answer, more = [], context, facts: items = [], sections }) {
  document.title = `${title} · Fabricast`;
  document.body.append(
    html(
      "header",
      {},
      html("p", { class: "brand" }, html("strong", {}, "Fabricast"), " ", title),
      html("h1", {}, unbroken(answer)),
      more.map((sentence) => html("p", { class: "lead" }, unbroken(sentence))),
      context && html("p", { class: "quiet" }, context),
      items.length > 0 && facts(items),
    ),
    html("main", {}, sections, data.command && section("Reproduce it", command(data.command))),
    html(
      "footer",
      {},
      html(
        "details",
        {},
        html("summary", {}, `Simulated by Fabricast ${data.version}. Charts use d3, under these licences.`),
        html("pre", {}, data.licences),
      ),
    ),
  );
}
