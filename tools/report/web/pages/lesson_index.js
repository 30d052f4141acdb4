// The list of exported lessons.

import { html } from "../kit/dom.js";
import { data } from "../kit/page.js";
import { phrase, showLessonPage, titleOf } from "../lessons/text.js";

const { lessons } = /** @type {{lessons: (LessonTitle & {page: string})[]}} */ (data.document);
const cards = lessons.map((lesson) =>
  html(
    "li",
    {},
    html("a", { href: encodeURIComponent(lesson.page) }, html("strong", {}, titleOf(lesson)), phrase(lesson.summary)),
  ),
);

showLessonPage({
  title: "Lessons",
  answer: "See what the interconnect does to a parallel program.",
  more: [
    "Each lesson describes an experiment on a simulated cluster. You predict the result, see it, and then work out " +
      "why. A wrong prediction teaches the most. You need only this browser and a calculator.",
  ],
  sections: [html("ul", { class: "cards" }, cards)],
});
