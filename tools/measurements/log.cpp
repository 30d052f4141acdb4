#include "tools/measurements/log.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>

#include <fmt/format.h>

#include "platforms/import/labels.hpp"
#include "tools/measurements/table.hpp"
#include "tools/run.hpp"

namespace fabricast::measuring {
namespace {

using namespace importing;

constexpr std::size_t most_measurements = 200'000;
constexpr std::size_t many_measurements = 5000;
constexpr std::size_t most_reasons = 40;

} // namespace

Log::Log(const Document& document, Given given)
    : document_(document), given_(std::move(given)), shows_intel_mpi_(contains(document.text(), "MPI startup():")) {
  for (const std::string_view line : document.lines()) {
    lines_.push_back(trimmed(without_rank(line)));
  }
}

std::optional<std::size_t> Log::find(std::string_view text, std::size_t from) const {
  for (std::size_t line = from; line < lines_.size(); ++line) {
    if (contains(lines_[line], text)) {
      return line;
    }
  }
  return std::nullopt;
}

bool Log::is_cut(std::size_t line) const {
  if (!is_open(line) || line == 0) {
    return false;
  }
  const auto shape = [](std::string_view row) {
    const Views words = split(row);
    const std::size_t point = words.empty() ? std::string_view::npos : words.back().find_first_of(".,");
    return std::pair(words.size(), point == std::string_view::npos ? 0 : words.back().size() - point);
  };
  if (leading_numbers(lines_[line - 1]).empty()) { // a lone row; all these benchmarks print two decimals or more
    return shape(lines_[line]).second < 3;
  }
  return shape(lines_[line]) != shape(lines_[line - 1]);
}

void Log::recognise(const std::string& kind) {
  if (std::ranges::count(kinds_, kind) == 0 && kinds_.size() < most_reasons) {
    kinds_.push_back(kind);
  }
}

Job Log::job(const std::string& workload, const Facts& facts, const std::vector<std::string>& settings) const {
  return overlaid(narrowed(given_.job, find_workload(workload)), {workload, {facts}, settings});
}

std::string Log::mpi_library() const {
  const auto given = given_.job.options.values.find("library");
  if (given != given_.job.options.values.end() && !same_name(given->second, "nccl")) {
    return given->second;
  }
  return shows_intel_mpi_ ? "mpich" : "openmpi";
}

void Log::check_room(std::size_t more) const {
  if (measurements_.size() + more > most_measurements) {
    throw InputError("{}: a file may hold at most {} measurements", document_.name(), most_measurements);
  }
}

void Log::add(Measurement measurement) {
  check_room(1);
  measurements_.push_back(std::move(measurement));
}

void Log::add(std::size_t line, Job job, Seconds measured, const std::string& field) {
  if (measured <= 0 || !std::isfinite(measured)) {
    return leave_out(line, "its time or rate is printed as zero");
  }
  if (measurements_.size() == many_measurements) { // checking each job takes long, so look ahead
    check_room(std::ranges::count_if(std::span(lines_).subspan(line),
                                     [](std::string_view row) { return number_in(Scanner(row).word()).has_value(); }));
  }
  try {
    check_single_job(job);
  } catch (const InputError& error) {
    return leave_out(line, error.what());
  }
  add({.job = std::move(job), .field = field, .measured_s = measured, .line = static_cast<int>(line) + 1});
}

void Log::leave_out(std::size_t line, const std::string& reason) {
  const bool is_listed =
      omissions_.size() < most_reasons || std::ranges::count(omissions_, reason, &Omission::reason) > 0;
  const std::string shown = is_listed ? reason : "other reasons";
  auto known = std::ranges::find(omissions_, shown, &Omission::reason);
  if (known == omissions_.end()) {
    known = omissions_.insert(known, {shown, line});
  }
  ++known->count;
}

MeasurementFile Log::finish() {
  MeasurementFile file{document_.name(), fmt::to_string(fmt::join(kinds_, ", ")),
                       std::ranges::count(kinds_, "run table") > 0, std::move(measurements_)};
  std::ranges::stable_sort(omissions_, {}, &Omission::line);
  for (const auto& [reason, line, count] : omissions_) {
    file.left_out.push_back(
        fmt::format("line {}{}: {}", line + 1, count > 1 ? fmt::format(" and {} more", count - 1) : "", reason));
  }
  return file;
}

std::optional<double> number_in(std::string_view word) {
  if (const std::size_t comma = word.find(','); comma != std::string_view::npos) {
    const bool marks_decimals =
        comma > 0 && comma + 1 < word.size() && comma == word.rfind(',') && !is_grouped(word, ',');
    return marks_decimals ? number_in(std::string(word).replace(comma, 1, ".")) : std::nullopt;
  }
  double value = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
  return error == std::errc() && end == word.end() && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::vector<double> leading_numbers(std::string_view line) {
  std::vector<double> numbers;
  for (Scanner words(line); const std::optional<double> number = number_in(words.word());) {
    numbers.push_back(*number);
  }
  return numbers;
}

std::optional<double> number_after(std::string_view line, std::string_view label) {
  Scanner scanner(line);
  if (!scanner.pass(label)) {
    return std::nullopt;
  }
  const std::string_view rest = trimmed(scanner.rest(), " \t=:");
  return number_in(trimmed(rest.substr(0, rest.find_first_of(" \t)]")), ",;"));
}

std::string whole(double number) {
  return fmt::format("{:.0f}", number);
}

} // namespace fabricast::measuring
