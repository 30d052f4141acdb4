#include "tools/format/document.hpp"
#include "tools/lessons/pages.hpp"

namespace fabricast::lessons {

NLOHMANN_JSON_SERIALIZE_ENUM(Block::Kind, {{Block::Kind::paragraph, "paragraph"},
                                           {Block::Kind::steps, "steps"},
                                           {Block::Kind::verbatim, "verbatim"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Block, kind, lines)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Column, name, title, labels, numbers)

namespace {

/// Of a lesson or a handout.
template <class Titled>
Json describe_title(const Titled& lesson) {
  return {{"name", lesson.name},
          {"number", lesson.number > 0 ? Json(lesson.number) : Json()},
          {"title", lesson.title},
          {"summary", lesson.summary}};
}

Json describe_case(const Case& each) {
  return {{"labels", each.labels},
          {"command", each.command},
          {"values", each.values},
          {"by_hand", array_of(each.by_hand, [](const auto& value) { return value ? Json(*value) : Json(); })},
          {"result", describe_result(each.result)}};
}

Json describe_prediction(const Prediction& part) {
  return {{"title", part.title},
          {"setting", part.setting},
          {"question", part.question},
          {"choices", part.choices},
          {"correct", part.correct},
          {"answer", part.answer},
          {"explanation", part.explanation},
          {"claims", part.claims}};
}

Json describe_part(const Prediction& part) {
  Json fields = describe_prediction(part);
  fields["columns"] = part.columns;
  fields["measures"] = array_of(part.measures, [](const Measure& measure) {
    return Json{{"title", measure.title}, {"unit", measure.unit}};
  });
  fields["cases"] = array_of(part.cases, describe_case);
  return fields;
}

Json describe_task(const Problem& problem) {
  return {{"task", problem.task}, {"commands", problem.commands}};
}

Json describe_answers(const Handout& handout) {
  Json fields = describe_title(handout);
  fields["seed"] = handout.seed;
  fields["parts"] = array_of(handout.parts, describe_prediction);
  fields["exercises"] = array_of(handout.exercises, [](const Problem& problem) {
    Json exercise = describe_task(problem);
    exercise["answer"] = problem.answer;
    return exercise;
  });
  return fields;
}

} // namespace

std::string as_json(const std::vector<Lesson>& lessons) {
  return document({{"lessons", array_of(lessons, describe_title<Lesson>)}});
}

std::string as_json(const Handout& handout) {
  Json fields = describe_title(handout);
  fields["kind"] = "lesson";
  fields["seed"] = handout.seed;
  fields["parts"] = array_of(handout.parts, describe_part);
  fields["takeaway"] = handout.takeaway;
  fields["exercises"] = array_of(handout.exercises, describe_task);
  return document(std::move(fields));
}

std::string as_json(const Published& published) {
  const Destination& to = published.destination;
  if (!to.page.empty()) {
    return as_json(published.handouts.front());
  }
  return document({{"pages", published.pages}, {"key", to.key.string()}});
}

std::string index_document(const std::vector<Handout>& handouts, const std::vector<std::string>& pages) {
  Json lessons = array_of(handouts, describe_title<Handout>);
  for (std::size_t index = 0; index < handouts.size(); ++index) {
    lessons[index]["page"] = pages.at(index);
  }
  return document({{"kind", "lesson-index"}, {"lessons", lessons}});
}

std::string key_document(const std::vector<Handout>& handouts) {
  return document({{"kind", "lesson-key"}, {"lessons", array_of(handouts, describe_answers)}});
}

} // namespace fabricast::lessons
