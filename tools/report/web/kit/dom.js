// Elements. A string always becomes a text node, so no name can turn into markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | undefined>} Attributes */

/**
 * @template {Element} Made
 * @param {Made} element
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) {
      element.setAttribute(name, String(value));
    }
  }
  for (const child of children.flat()) {
    if (child) {
      element.append(child);
    }
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @typedef {[string, Child]} Pair */

/**
 * Names beside their values. A pair without a value is left out.
 * @param {Pair[]} rows
 */
export function pairs(rows) {
  const given = rows.filter(([, value]) => value);
  return html(
    "dl",
    { class: "pairs" },
    given.flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]),
  );
}

/**
 * Each word in a box, as a browser would otherwise break the line at any dash.
 * @param {string} text
 */
export function unbroken(text) {
  return text.split(/( )/).map((word, index) => (index % 2 === 0 ? html("span", { class: "word" }, word) : word));
}

/** @param {string} text */
export const code = (text) => html("code", {}, unbroken(text));

/**
 * With the parts between backticks set as code.
 * @param {string} text
 */
export const withCode = (text) =>
  html(
    "span",
    {},
    text.split("`").map((part, index) => (index % 2 === 0 ? part : code(part))),
  );
