#pragma once

#include <optional>

#include "tools/study/study.hpp"

namespace fabricast::lessons {

/// A template or a formula of a lesson file.
struct Source {
  std::string text;
  std::string path;
  std::size_t last_line = 0;

  /// "lesson.toml:12", for the line on which `part` first stands.
  std::string place(std::string_view part = "") const;
};

/// A value, a claim, or the title of a column.
struct Named {
  std::string name;
  Source source;
};

/// Runs, and what a text makes of them.
struct Experiment {
  study::Study study;
  std::string place;
  std::vector<Named> values; // each may use those before it
  std::vector<Named> claims;
};

struct Choice {
  Source text;
  Source condition; // under which it is the right one
};

/// What a chart shows of each run.
struct Measure {
  std::string title, unit;
  Source value;
  std::optional<Source> by_hand; // the arithmetic that should give the same
};

/// One prediction, and the experiment that settles it.
struct Part {
  Source title, setting, question, answer, explanation;
  std::vector<Choice> choices;
  Experiment experiment;
  std::vector<Named> columns; // the first runs across the chart, and the second gives its lines
  std::vector<Measure> measures;
};

/// A seed picks one value of each varied input of its study. Each of the cases then becomes a command.
struct Exercise {
  Source task, answer;
  Experiment experiment;
};

/// A lesson as its author wrote it. docs/lessons.md describes the file.
struct Lesson {
  std::string name; // of a built-in lesson, or that of the file
  int number = 0;   // 0 unless it is built in
  std::string title, summary;
  std::vector<Part> parts;
  Source takeaway;
  std::vector<Exercise> exercises;
};

/// `path` is for messages, and for finding the files that its studies name. Throws InputError.
Lesson parse_lesson(std::string_view toml, const std::string& path);

/// In their order.
std::vector<Lesson> built_in_lessons();
std::vector<std::string> built_in_lesson_names();

/// By the name or number of a built-in lesson, or the path of a file. Throws InputError.
Lesson open_lesson(const std::string& name);

/// The file of a built-in lesson, for a teacher to copy. Throws InputError.
std::string built_in_lesson_text(const std::string& name);

std::string as_text(const std::vector<Lesson>& lessons);
std::string as_json(const std::vector<Lesson>& lessons);

} // namespace fabricast::lessons
