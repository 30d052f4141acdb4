// The teacher's key: every prediction and exercise, with its answer.

import { html } from "../kit/dom.js";
import { caution, data, section } from "../kit/page.js";
import { exerciseList, letterOf, phrase, prose, showLessonPage, titleOf } from "../lessons/text.js";

const { lessons } = /** @type {{lessons: LessonKey[]}} */ (data.document);

/**
 * @param {Prediction} part
 * @param {number} index
 */
function partKey(part, index) {
  const working = prose([...part.setting, ...part.explanation]);
  return html(
    "div",
    {},
    html("h3", { class: "why" }, `Part ${index + 1}. ${part.title}`),
    html("p", {}, phrase(part.question)),
    html(
      "div",
      { class: "solution" },
      html("p", {}, html("strong", {}, `${letterOf(part.correct)}: `, phrase(part.choices[part.correct]))),
      html("p", {}, phrase(part.answer)),
      html("details", {}, html("summary", {}, "The setting and the working"), working),
    ),
  );
}

/**
 * @param {LessonKey} lesson
 * @param {number} index
 */
function lessonKey(lesson, index) {
  const element = section(
    titleOf(lesson),
    lesson.parts.map(partKey),
    lesson.exercises.length > 0 && [html("h3", { class: "why" }, "Exercises"), exerciseList(lesson.exercises)],
  );
  element.id = `lesson-${index + 1}`;
  return element;
}

const links = lessons.map((lesson, index) =>
  html("li", {}, html("a", { href: `#lesson-${index + 1}` }, titleOf(lesson))),
);

showLessonPage({
  title: "Teacher's key",
  answer: `The answers to the predictions, and to exercise set ${lessons[0].seed}.`,
  sections: [
    caution("Do not hand this page out. The answers to the exercises are nowhere else."),
    lessons.length > 1 && html("nav", {}, html("ul", { class: "contents" }, links)),
    ...lessons.map(lessonKey),
  ],
});
