#include <algorithm>
#include <cstdio>

#include <boost/algorithm/string/trim.hpp>
#include <unistd.h>

#include "sim/errors.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/progress.hpp"
#include "tools/format/render.hpp"
#include "tools/lessons/pages.hpp"

namespace fabricast::cli {
namespace {

using namespace lessons;
using enum Argument::Takes;

constexpr Argument names{.name = "LESSON",
                         .help = "Its number or name, or a lesson's .toml file; several for --export or --key",
                         .takes = many,
                         .names = built_in_lesson_names};
constexpr Argument report{"--report", "Write the lesson as a page with charts, which opens offline", "FILE.html"};
constexpr Argument folder{"--export", "Write pages to hand out, by default of all lessons, and a key beside the folder",
                          "DIR"};
constexpr Argument key{"--key", "Write the teacher's key to this file", "FILE.html"};
constexpr Argument toml{"--toml", "Print a built-in lesson's file, to copy and change", "", nothing};

/// None at the end of the input.
std::optional<std::string> reply_to(const std::string& prompt) {
  std::fputs(prompt.c_str(), stdout);
  std::fflush(stdout);
  std::string line;
  for (int letter = 0; (letter = std::getchar()) != '\n'; line += static_cast<char>(letter)) {
    if (letter == EOF) {
      return std::nullopt;
    }
  }
  return boost::trim_copy_if(line, boost::is_any_of(" \t\r.()"));
}

std::optional<std::size_t> ask_prediction(std::size_t choices) {
  const std::string prompt = fmt::format("\nYour prediction (A to {:c}, or ? to be told): ", 'A' + choices - 1);
  for (auto reply = reply_to(prompt); reply && reply != "?"; reply = reply_to(prompt)) {
    const std::size_t choice = reply->size() == 1 ? std::toupper(static_cast<unsigned char>(reply->front())) - 'A' : -1;
    if (choice < choices) {
      return choice;
    }
  }
  return std::nullopt;
}

/// Prints all but the end, which it returns.
std::string converse(const Handout& handout) {
  std::fputs(opening_text(handout).c_str(), stdout);
  for (std::size_t part = 0; part < handout.parts.size(); ++part) {
    std::fputs(question_text(handout, part).c_str(), stdout);
    const std::optional<std::size_t> predicted = ask_prediction(handout.parts[part].choices.size());
    reply_to(outcome_text(handout.parts[part], predicted) + "\nPress Enter to go on. ");
  }
  return closing_text(handout);
}

std::string answer(const Request& request) {
  std::vector<std::string> asked = request.list(names);
  if (asked == std::vector<std::string>{"list"}) { // as after `platform`
    asked.clear();
  }
  const Destination destination{request.text(report), request.text(folder), request.text(key)};
  bool writes = false;
  for (const Argument& output : {report, folder, key}) {
    if (request.has(output) && request.text(output).empty()) {
      throw InputError("{} needs a path, as in {} {}", output.name, output.name, output.placeholder);
    }
    writes = writes || request.has(output);
  }
  if (request.has(toml)) {
    if (asked.size() != 1 || writes) {
      throw InputError("--toml prints one lesson and writes no page, as in 'lesson 1 --toml'");
    }
    const std::string text = built_in_lesson_text(asked.front());
    return request.format == Format::json ? as_json("toml", text) : text;
  }
  check_options(request.job.options, {&exercise_seed_parameter()});
  const auto seed = static_cast<std::uint64_t>(request.job.options.integer(exercise_seed_parameter()).value_or(1));
  std::vector<Lesson> chosen = asked.empty() ? built_in_lessons() : std::vector<Lesson>();
  std::ranges::transform(asked, std::back_inserter(chosen), open_lesson);
  if (writes) {
    return render(publish(chosen, seed, destination, ProgressLine().steps()), request.format);
  }
  if (asked.empty()) {
    return render(chosen, request.format);
  }
  if (asked.size() > 1) {
    throw InputError("take one lesson at a time, or write several as pages with --export DIR");
  }
  study::Notebook notebook;
  const Handout handout = run_lesson(chosen.front(), seed, notebook, ProgressLine().steps());
  const bool has_student = request.format == Format::text && isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0;
  return has_student ? converse(handout) : render(handout, request.format);
}

} // namespace

Command lesson_command() {
  return {.name = "lesson",
          .summary = "List the lessons on interconnects, take one, or write them as pages to hand out",
          .arguments = {names, report, folder, key, toml},
          .own_options = {&exercise_seed_parameter()},
          .answer = answer};
}

} // namespace fabricast::cli
