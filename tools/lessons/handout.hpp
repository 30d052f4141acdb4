#pragma once

#include "tools/lessons/lesson.hpp"
#include "tools/lessons/prose.hpp"
#include "tools/study/notebook.hpp"

namespace fabricast::lessons {

/// A varied input of an experiment.
struct Column {
  std::string name, title;
  std::vector<std::string> labels;
  std::vector<double> numbers; // one for each label, if they are all quantities
};

/// One run of an experiment.
struct Case {
  std::vector<std::size_t> labels; // an index for each column
  std::string command;
  Result result;
  std::vector<double> values;                 // one for each measure
  std::vector<std::optional<double>> by_hand; // likewise
};

struct Prediction {
  std::string title;
  Prose setting;
  std::string question;
  std::vector<std::string> choices;
  std::size_t correct = 0;
  std::string answer;
  std::vector<Column> columns;
  std::vector<Measure> measures;
  std::vector<Case> cases;
  Prose explanation;
  std::vector<std::string> claims; // all of which hold
};

struct Problem {
  Prose task;
  std::vector<std::string> commands;
  Prose answer; // for the key alone
};

/// A lesson that has run, with every number filled in. docs/lessons.md describes its JSON.
struct Handout {
  std::string name;
  int number = 0;
  std::string title, summary;
  std::uint64_t seed = 1;
  std::vector<Prediction> parts;
  Prose takeaway;
  std::vector<Problem> exercises;
};

const Parameter& exercise_seed_parameter();

/// Runs what the notebook does not yet have. Seeds 1 to N give each of the N variants of an exercise once. Throws
/// InputError, also if a claim does not hold.
Handout run_lesson(const Lesson& lesson, std::uint64_t seed, study::Notebook& notebook,
                   const Progress& progress = no_progress);

/// How many different forms the seed can give it.
std::size_t variants_of(const Exercise& exercise);

/// Neither holds the answers of the exercises.
std::string as_text(const Handout& handout);
std::string as_json(const Handout& handout);

/// The text in pieces, for a caller that asks for each prediction.
std::string opening_text(const Handout& handout);
std::string question_text(const Handout& handout, std::size_t part);
std::string outcome_text(const Prediction& part, std::optional<std::size_t> predicted);
std::string closing_text(const Handout& handout);

} // namespace fabricast::lessons
