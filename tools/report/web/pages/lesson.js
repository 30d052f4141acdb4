// A lesson. Nothing below a question is on the page until the student has answered it.

import { html } from "../kit/dom.js";
import { data, readDetail, section } from "../kit/page.js";
import { oneRun, runsFigure } from "../lessons/experiment.js";
import { exerciseList, letterOf, phrase, prose, showLessonPage, titleOf } from "../lessons/text.js";
import { assumptionsOf, assumptionsSection } from "../parts/result.js";

const lesson = /** @type {Lesson} */ (data.document);
const index = /** @type {{index: string} | null} */ (readDetail())?.index;
const shown = html("div");

/**
 * @param {LessonPart} part
 * @param {(choice: number) => void} predicted
 */
function question(part, predicted) {
  const options = part.choices.map(() => html("input", { type: "radio", name: "choice" }));
  const labels = part.choices.map((text, choice) =>
    html("label", {}, options[choice], html("strong", {}, letterOf(choice)), phrase(text)),
  );
  const run = html("button", { type: "submit", disabled: "" }, "Run the experiment");
  const fields = html("fieldset", {}, html("legend", {}, "Predict: ", phrase(part.question)), labels, run);
  const form = html("form", { class: "question" }, fields);
  form.addEventListener("change", () => run.removeAttribute("disabled"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    fields.disabled = true;
    run.remove();
    labels[part.correct].classList.add("correct");
    predicted(options.findIndex((option) => option.checked));
  });
  return form;
}

function ending() {
  const results = lesson.parts.flatMap((part) => part.cases.map((run) => run.result));
  return html(
    "div",
    {},
    lesson.takeaway.length > 0 && section("Remember", prose(lesson.takeaway)),
    lesson.exercises.length > 0 &&
      section(
        "Exercises",
        html("p", { class: "quiet" }, `Set ${lesson.seed}. Work each out first, then check it with its commands.`),
        exerciseList(lesson.exercises),
      ),
    html(
      "details",
      { class: "assumed" },
      html("summary", {}, "These are simulated machines. See what the runs assume."),
      assumptionsSection(assumptionsOf(results)),
    ),
  );
}

/** @param {number} number From 0. */
function showPart(number) {
  const part = lesson.parts[number];
  const heading = lesson.parts.length > 1 ? `Part ${number + 1} of ${lesson.parts.length}. ${part.title}` : part.title;
  const element = section(
    heading,
    prose(part.setting),
    question(part, (choice) => {
      const verdict = choice === part.correct ? "Yes, it is" : `Not ${letterOf(choice)}, but`;
      const answer = html(
        "p",
        { class: "answer", tabindex: -1 },
        html("strong", {}, `${verdict} ${letterOf(part.correct)}. `),
        phrase(part.answer),
      );
      const why = html("h3", { class: "why" }, "Why");
      element.append(answer, runsFigure(part), why, ...prose(part.explanation), oneRun(part));
      answer.focus();
      if (number + 1 < lesson.parts.length) {
        showPart(number + 1);
      } else {
        shown.append(ending());
      }
    }),
  );
  element.id = `part-${number + 1}`;
  shown.append(element);
}

showPart(0);
showLessonPage({
  title: titleOf(lesson),
  answer: lesson.summary,
  sections: [shown, index && html("nav", {}, html("a", { href: index }, "All lessons"))],
});
