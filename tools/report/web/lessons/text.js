// The words of a lesson, as its page, the index and the key show them.

import { html, withCode } from "../kit/dom.js";
import { command, showPage } from "../kit/page.js";
import { typeset } from "../kit/units.js";
import style from "./lessons.css";

/**
 * With code between backticks, and no line break between a number and its unit.
 * @param {string} text
 */
export const phrase = (text) => withCode(typeset(text).replace(/(\d) ([nm]?s|[kMGTP]?(B|b|Flop))\b/g, "$1\u00a0$2"));

/** @param {string} line */
function step(line) {
  const colon = line.indexOf(": ");
  return colon < 0
    ? html("li", { class: "plain" }, phrase(line))
    : html("li", {}, phrase(line.slice(0, colon)), phrase(line.slice(colon + 2)));
}

/** @param {Prose} blocks */
export function prose(blocks) {
  return blocks.map(({ kind, lines }) => {
    if (kind === "steps") {
      return html("ul", { class: "steps" }, lines.map(step));
    }
    return kind === "verbatim"
      ? html("pre", { class: "verbatim", tabindex: 0 }, lines.join("\n"))
      : html("p", {}, phrase(lines[0]));
  });
}

/** @param {number} choice */
export const letterOf = (choice) => String.fromCharCode("A".charCodeAt(0) + choice);

/** @param {LessonTitle} lesson */
export const titleOf = ({ number, title }) => (number ? `Lesson ${number}: ${title}` : title);

/** @param {Exercise[]} exercises */
export function exerciseList(exercises) {
  const items = exercises.map(({ task, commands, answer }) =>
    html("li", {}, prose(task), commands.map(command), answer && html("div", { class: "solution" }, prose(answer))),
  );
  return html("ol", { class: "exercises" }, items);
}

/** @param {Parameters<typeof showPage>[0]} page */
export function showLessonPage(page) {
  document.head.append(html("style", {}, style));
  showPage(page);
}
