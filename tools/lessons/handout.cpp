#include "tools/lessons/handout.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "platforms/input.hpp"
#include "sim/dice.hpp"
#include "tools/format/command_text.hpp"
#include "tools/lessons/vocabulary.hpp"

namespace fabricast::lessons {
namespace {

using study::Input;
using study::Point;

constexpr std::size_t most_runs = 500;

std::vector<Point> points_of(const Experiment& experiment) {
  std::vector<Point> points = located(experiment.place, [&] { return study::points_of(experiment.study); });
  if (points.size() > most_runs) {
    throw InputError("{}: this study has {} runs, and a lesson's may have {}; vary fewer values", experiment.place,
                     points.size(), most_runs);
  }
  return points;
}

std::vector<std::vector<std::size_t>> variants_among(const std::vector<Point>& points) {
  return study::groups_ignoring(points, {std::string(study::case_axis)});
}

std::string command_of(const Point& point) {
  return command_text(
      command_words({point.trial.trace.empty() ? "run" : "replay", subject_of(point.trial)}, point.trial.job));
}

/// Those that the part names come first.
std::vector<Column> columns_of(const Part& part, const std::vector<Point>& points) {
  std::vector<std::string> names = study::columns_of(points);
  if (names.empty()) {
    throw InputError("{}: this study has one run, and so nothing to compare; add cases, or vary an input",
                     part.experiment.place);
  }
  std::vector<Column> columns;
  for (const Named& column : part.columns) {
    const std::size_t index =
        located(column.source.place(), [&] { return find_name("varied input", column.name, names); });
    columns.push_back({names[index], column.source.text});
    std::erase(names, columns.back().name);
  }
  for (const std::string& name : names) {
    columns.push_back({name, name});
  }
  return columns;
}

/// The index of the point's label, which is added if it is new.
std::size_t enter(Column& column, const Point& point) {
  const Input typed{column.name, study::value_of(point.varied, column.name)};
  const std::optional<double> number = quantity_of(point, typed);
  std::string label = typed.value.empty() ? "default" : typed.value;
  if (number && study::parameter_of(typed.name).dimension == Dimension::size && std::fmod(*number, 10) == 0) {
    label = format_quantity(*number, Dimension::size);
  }
  const std::size_t index = std::ranges::find(column.labels, label) - column.labels.begin();
  if (index == column.labels.size()) {
    if (number && column.numbers.size() == index) {
      column.numbers.push_back(*number);
    } else {
      column.numbers.clear();
    }
    column.labels.push_back(label);
  }
  return index;
}

/// Runs a lesson from top to bottom, so that a text may use any value above it.
class Teacher {
public:
  Teacher(study::Notebook& notebook, const Progress& progress) : notebook_(notebook), progress_(progress) {
    define_arithmetic(calculator_);
    calculator_.define("run", Record());
  }

  Prose prose(const Source& source) { return prose_of(source, calculator_); }

  Prediction teach(const Part& part) {
    const std::vector<Point> points = run(part.experiment, points_of(part.experiment));
    Prediction taught{.title = line(part.title),
                      .setting = prose(part.setting),
                      .question = line(part.question),
                      .correct = correct_choice(part),
                      .answer = line(part.answer),
                      .columns = columns_of(part, points),
                      .measures = part.measures,
                      .explanation = prose(part.explanation)};
    for (const Choice& choice : part.choices) {
      taught.choices.push_back(line(choice.text));
    }
    for (const Point& point : points) {
      taught.cases.push_back(measure(point, taught));
    }
    std::ranges::transform(part.experiment.claims, std::back_inserter(taught.claims), &Named::name);
    return taught;
  }

  Problem set(const Exercise& exercise, std::uint64_t seed, std::uint64_t salt) {
    const std::vector<Point> all = points_of(exercise.experiment);
    const auto variants = variants_among(all);
    const std::uint64_t round = (seed - 1) / variants.size();
    std::vector<Point> points;
    for (const std::size_t index : variants[(seed + scatter(scatter(salt) + round) % most_runs) % variants.size()]) {
      points.push_back(all[index]);
    }
    points = run(exercise.experiment, std::move(points));
    Problem problem{.task = prose(exercise.task), .answer = prose(exercise.answer)};
    std::ranges::transform(points, std::back_inserter(problem.commands), command_of);
    return problem;
  }

private:
  study::Notebook& notebook_;
  const Progress& progress_;
  Calculator calculator_;

  std::string line(const Source& source) { return line_of(source, calculator_); }

  template <class Read>
  auto work_out(const Source& formula, Read read) {
    return located(fmt::format("{}: \"{}\"", formula.place(), formula.text),
                   [&] { return read(calculator_.evaluate(formula.text)); });
  }

  /// Also works out the values, and checks the claims.
  std::vector<Point> run(const Experiment& experiment, std::vector<Point> points) {
    std::vector<study::Trial> trials;
    std::ranges::transform(points, std::back_inserter(trials), &Point::trial);
    const auto findings = located(experiment.place, [&] { return notebook_.run("runs", trials, progress_); });
    for (std::size_t index = 0; index < points.size(); ++index) {
      const study::Finding& finding = points[index].finding = findings[index];
      if (finding.may_pass_later) {
        throw std::runtime_error(finding.error);
      }
      if (!finding.result) {
        throw InputError("{}: `{}` cannot run: {}", experiment.place, command_of(points[index]), finding.error);
      }
    }
    define_runs(calculator_, points);
    for (const Named& value : experiment.values) {
      located(value.source.place() + ": " + value.name, [&] { calculator_.assign(value.name, value.source.text); });
    }
    for (const Named& claim : experiment.claims) {
      if (!work_out(claim.source, truth_in)) {
        throw InputError("{}: the runs do not bear out \"{}\": {} is false{}. Correct the claim or the study",
                         claim.source.place(), claim.name, claim.source.text, values_in(claim.source, experiment));
      }
    }
    return points;
  }

  /// ", with gain = 1.2", for the numbers that a formula mentions.
  std::string values_in(const Source& formula, const Experiment& experiment) {
    std::string text;
    for (const Named& named : experiment.values) {
      const Value value = calculator_.evaluate(named.name);
      const double* number = std::get_if<double>(std::get_if<Scalar>(&value));
      if (number != nullptr && formula.text.find(named.name) != std::string::npos) {
        text += fmt::format(", {}{} = {:.4g}", text.empty() ? "with " : "", named.name, *number);
      }
    }
    return text;
  }

  std::size_t correct_choice(const Part& part) {
    std::vector<std::size_t> holding;
    for (std::size_t index = 0; index < part.choices.size(); ++index) {
      if (work_out(part.choices[index].condition, truth_in)) {
        holding.push_back(index);
      }
    }
    if (holding.size() != 1) {
      const Source& first = part.choices[holding.empty() ? 0 : holding.front()].condition;
      throw InputError("{}: the runs make {} of these choices right{}. Change each `if` so that exactly one holds",
                       first.place(), holding.size(), values_in(first, part.experiment));
    }
    return holding.front();
  }

  Case measure(const Point& point, Prediction& part) {
    Case measured{.command = command_of(point), .result = *point.finding.result};
    for (Column& column : part.columns) {
      measured.labels.push_back(enter(column, point));
    }
    calculator_.define("run", record_of(point));
    for (const Measure& each : part.measures) {
      measured.values.push_back(work_out(each.value, number_in));
      measured.by_hand.push_back(each.by_hand ? std::optional(work_out(*each.by_hand, number_in)) : std::nullopt);
    }
    return measured;
  }
};

} // namespace

const Parameter& exercise_seed_parameter() {
  static const Parameter seed{
      "seed", "Which set of exercises; another number gives other figures", "1", Dimension::count, 0, 1e15};
  return seed;
}

std::size_t variants_of(const Exercise& exercise) {
  return variants_among(points_of(exercise.experiment)).size();
}

Handout run_lesson(const Lesson& lesson, std::uint64_t seed, study::Notebook& notebook, const Progress& progress) {
  Teacher teacher(notebook, progress);
  Handout handout{lesson.name, lesson.number, lesson.title, lesson.summary, seed};
  for (const Part& part : lesson.parts) {
    handout.parts.push_back(teacher.teach(part));
  }
  handout.takeaway = teacher.prose(lesson.takeaway);
  for (const Exercise& exercise : lesson.exercises) {
    handout.exercises.push_back(teacher.set(exercise, seed, scatter(lesson.number) + handout.exercises.size()));
  }
  return handout;
}

} // namespace fabricast::lessons
