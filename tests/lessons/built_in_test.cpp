#include <regex>
#include <set>

#include <fmt/format.h>

#include "tests/support.hpp"
#include "tests/tools/scratch.hpp"
#include "tools/lessons/handout.hpp"

namespace fabricast::test {
namespace {

using namespace lessons;

std::vector<Source> texts_of(const Lesson& lesson) {
  std::vector<Source> texts = {lesson.takeaway};
  for (const Part& part : lesson.parts) {
    texts.insert(texts.end(), {part.setting, part.question, part.answer, part.explanation});
    std::ranges::transform(part.choices, std::back_inserter(texts), &Choice::text);
  }
  for (const Exercise& exercise : lesson.exercises) {
    texts.insert(texts.end(), {exercise.task, exercise.answer});
  }
  return texts;
}

/// Returns the commands of all the variants. `run_lesson` throws if a claim fails, or no one choice is right.
std::set<std::string> run_every_variant(const Lesson& lesson) {
  study::Notebook notebook;
  std::vector<std::size_t> counts;
  std::ranges::transform(lesson.exercises, std::back_inserter(counts), variants_of);
  std::vector<std::set<std::vector<std::string>>> seen(counts.size());
  std::set<std::string> commands;
  for (std::size_t seed = 1; seed <= std::ranges::max(counts); ++seed) {
    const Handout handout = run_lesson(lesson, seed, notebook);
    for (std::size_t index = 0; index < counts.size(); ++index) {
      seen[index].insert(handout.exercises[index].commands);
      commands.insert(handout.exercises[index].commands.begin(), handout.exercises[index].commands.end());
    }
  }
  for (std::size_t index = 0; index < counts.size(); ++index) {
    CHECK(counts[index] >= 3);
    CHECK(seen[index].size() == counts[index]);
  }
  return commands;
}

} // namespace

TEST_CASE("every claim of every lesson holds under every seed, and every exercise's commands run") {
  const std::vector<Lesson> all = built_in_lessons();
  REQUIRE(all.size() == 9);
  for (const Lesson& lesson : all) {
    SUBCASE(lesson.name.c_str()) {
      REQUIRE(lesson.exercises.size() >= 2);
      for (const Part& part : lesson.parts) {
        CHECK(part.experiment.claims.size() >= 3);
      }
      for (const Exercise& exercise : lesson.exercises) {
        CHECK_FALSE(exercise.experiment.claims.empty());
      }
      CHECK_MENTIONS(Scratch().output_of(fmt::format("{}", fmt::join(run_every_variant(lesson), " && "))), "Predicted");
    }
  }
}

TEST_CASE("no lesson has a quantity typed into its text") {
  const std::regex formula(R"(\{\{.*?\}\}(?!\}))");
  const std::regex quantity(R"([^]*(\d\s*(%|times|nodes|ranks|([num]?s|[kMGT]?i?[Bb])\b)|\d\.\d)[^]*)");
  for (const Lesson& lesson : built_in_lessons()) {
    for (const Source& source : texts_of(lesson)) {
      CHECK_MESSAGE(!std::regex_match(std::regex_replace(source.text, formula, "x"), quantity), source.place());
    }
  }
}

TEST_CASE("lessons are listed, and found by number or name") {
  const Scratch scratch;
  CHECK_MENTIONS(scratch.output_of("fabricast lesson"), "4  slabs ");
  CHECK_MENTIONS(scratch.output_of("fabricast lesson --json"), R"("name": "gpu-paths")");
  const std::string text = scratch.output_of("fabricast lesson 1");
  CHECK_MENTIONS(text, "The answer is D.");
  CHECK(text.find("Your prediction") == std::string::npos);
  CHECK(scratch.output_of("fabricast lesson LATENCY") == text);
  CHECK_MENTIONS(scratch.output_of("fabricast lesson 1 --toml > mine.toml && fabricast lesson mine.toml"),
                 "The answer is D.");

  const Completed unknown = scratch.shell("fabricast lesson latncy");
  CHECK(unknown.status == 2);
  CHECK_MENTIONS(unknown.err, "did you mean 'latency'");
  for (const std::string words : {"10", "1 2", "1 --seed x", "--toml", "--report all.html", "1 --report a.txt"}) {
    CHECK_MESSAGE(scratch.shell("fabricast lesson " + words).status == 2, words);
  }
}

} // namespace fabricast::test
