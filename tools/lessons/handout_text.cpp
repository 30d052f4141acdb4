#include <algorithm>

#include <fmt/format.h>

#include "tools/format/text.hpp"
#include "tools/lessons/figures.hpp"
#include "tools/lessons/handout.hpp"

namespace fabricast::lessons {
namespace {

constexpr std::size_t most_series = 4; // side by side
constexpr double longest_bar = 30;

std::string heading(const std::string& title) {
  const auto starts_letter = [](unsigned char byte) { return (byte & 0xc0) != 0x80; };
  return fmt::format("\n{}\n{}\n", title, std::string(std::ranges::count_if(title, starts_letter), '-'));
}

std::string block_text(const Block& block, const std::string& margin) {
  std::string text;
  std::vector<Row> steps;
  for (const std::string& line : block.lines) {
    if (block.kind == Block::Kind::paragraph) {
      text += wrapped(margin, line);
    } else if (block.kind == Block::Kind::verbatim) {
      text += fmt::format("{}    {}\n", margin, line);
    } else if (const std::size_t colon = line.find(": "); colon != std::string::npos) {
      steps.push_back({margin + "  " + line.substr(0, colon), line.substr(colon + 2)});
    } else {
      steps.push_back({margin + "  -", line});
    }
  }
  return text + table(steps, "<<");
}

/// With an empty line before each block.
std::string prose_text(const Prose& prose, const std::string& margin = "") {
  std::string text;
  for (const Block& block : prose) {
    text += "\n" + block_text(block, margin);
  }
  return text;
}

char letter_of(std::size_t choice) {
  return static_cast<char>('A' + choice);
}

/// A row for each run, with every measure and a bar for the first.
std::string runs_table(const Prediction& part) {
  std::vector<Row> rows(part.cases.size() + 1);
  std::ranges::transform(part.columns, std::back_inserter(rows[0]), &Column::title);
  for (const Measure& measure : part.measures) {
    rows[0].push_back(measure.title);
    rows[0].resize(rows[0].size() + (measure.by_hand ? 1 : 0), "by hand");
  }
  const auto first_value = [](const Case& each) { return each.values.front(); };
  const double largest = first_value(std::ranges::max(part.cases, {}, first_value));
  for (std::size_t index = 0; index < part.cases.size(); ++index) {
    const Case& each = part.cases[index];
    Row& row = rows[index + 1];
    for (std::size_t column = 0; column < part.columns.size(); ++column) {
      row.push_back(part.columns[column].labels[each.labels[column]]);
    }
    for (std::size_t measure = 0; measure < part.measures.size(); ++measure) {
      row.push_back(figure_text(each.values[measure], part.measures[measure].unit));
      if (const std::optional<double>& by_hand = each.by_hand[measure]) {
        row.push_back(figure_text(*by_hand, part.measures[measure].unit));
      }
    }
    row.emplace_back(first_value(each) > 0 ? static_cast<std::size_t>(longest_bar * first_value(each) / largest) : 0,
                     '#');
  }
  return table(rows,
               std::string(part.columns.size(), '<') + std::string(rows[0].size() - part.columns.size(), '>') + "<");
}

/// The first measure, with the first column down the side and the second across.
std::string crossed_table(const Prediction& part) {
  const Column& down = part.columns[0];
  const Column& across = part.columns[1];
  const Measure& measure = part.measures.front();
  const std::size_t width = measure.by_hand ? 2 : 1;
  std::vector<Row> rows = {{down.title}};
  for (const std::string& label : across.labels) {
    rows[0].push_back(label);
    rows[0].resize(rows[0].size() + width - 1, "by hand");
  }
  for (const std::string& label : down.labels) {
    rows.emplace_back(rows[0].size()).front() = label;
  }
  for (const Case& each : part.cases) {
    Row& row = rows[each.labels[0] + 1];
    row[1 + width * each.labels[1]] = figure_text(each.values.front(), measure.unit);
    if (const std::optional<double>& by_hand = each.by_hand.front()) {
      row[2 + width * each.labels[1]] = figure_text(*by_hand, measure.unit);
    }
  }
  return fmt::format("  {} ({} across)\n{}", measure.title, across.title,
                     table(rows, "<" + std::string(rows[0].size() - 1, '>')));
}

} // namespace

std::string as_text(const std::vector<Lesson>& lessons) {
  std::vector<Row> rows;
  rows.reserve(lessons.size());
  for (const Lesson& lesson : lessons) {
    rows.push_back({std::to_string(lesson.number), lesson.name, lesson.title});
  }
  return "Each lesson asks you for a prediction, runs the experiment and explains it.\n\n" + table(rows, "><<") + "\n" +
         table({{"fabricast lesson 1", "Take one here"},
                {"fabricast lesson 1 --report lesson.html", "Take it as a page, with charts"},
                {"fabricast lesson --export lessons", "Write them all to hand out, and a key for the teacher"}},
               "<<");
}

std::string opening_text(const Handout& handout) {
  return (handout.number > 0 ? fmt::format("Lesson {}: ", handout.number) : "") + handout.title + "\n" +
         wrapped("", handout.summary);
}

std::string question_text(const Handout& handout, std::size_t part) {
  const Prediction& asked = handout.parts.at(part);
  std::string text =
      heading(handout.parts.size() > 1 ? fmt::format("Part {}. {}", part + 1, asked.title) : asked.title);
  text += prose_text(asked.setting) + "\n" + wrapped("Predict: ", asked.question);
  for (std::size_t choice = 0; choice < asked.choices.size(); ++choice) {
    text += wrapped(fmt::format("  {}. ", letter_of(choice)), asked.choices[choice]);
  }
  return text;
}

std::string outcome_text(const Prediction& part, std::optional<std::size_t> predicted) {
  const std::string verdict = !predicted                   ? "The answer is"
                              : *predicted == part.correct ? "Yes, it is"
                                                           : fmt::format("Not {}, but", letter_of(*predicted));
  const bool is_crossed = part.columns.size() == 2 && part.columns[1].labels.size() <= most_series;
  return "\n" + wrapped("", fmt::format("{} {}. {}", verdict, letter_of(part.correct), part.answer)) + "\n" +
         (is_crossed ? crossed_table(part) : runs_table(part)) + prose_text(part.explanation) +
         fmt::format("\nTo repeat the last of these runs:\n  {}\n", part.cases.back().command);
}

std::string closing_text(const Handout& handout) {
  std::string text = handout.takeaway.empty() ? "" : heading("Remember") + prose_text(handout.takeaway);
  if (!handout.exercises.empty()) {
    text += heading(fmt::format("Exercises (set {})", handout.seed));
  }
  for (std::size_t index = 0; index < handout.exercises.size(); ++index) {
    const Problem& problem = handout.exercises[index];
    const std::string number = fmt::format("\n{}. ", index + 1);
    const std::string margin(number.size() - 1, ' ');
    text += prose_text(problem.task, margin).replace(0, number.size(), number) + "\n";
    for (const std::string& command : problem.commands) {
      text += fmt::format("{}  {}\n", margin, command);
    }
  }
  return text;
}

std::string as_text(const Handout& handout) {
  std::string text = opening_text(handout);
  for (std::size_t part = 0; part < handout.parts.size(); ++part) {
    text += question_text(handout, part) + outcome_text(handout.parts[part], std::nullopt);
  }
  return text + closing_text(handout);
}

} // namespace fabricast::lessons
