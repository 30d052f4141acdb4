// nccl-tests. Its columns vary by version, and most versions do not name the collective.

#include <algorithm>

#include <fmt/format.h>

#include "tools/measurements/whereabouts.hpp"

namespace fabricast::measuring {
namespace {

using namespace importing;

constexpr std::string_view run_mark = "# nThread ";
constexpr std::size_t figures_in_row = 8; // time, algbw, busbw and errors; out of place, then in place

struct Row {
  std::size_t line = 0;
  double bytes = 0, elements = 0, element_bytes = 0;
  bool reduces = false, has_root = false;
  double time_us = 0, algbw = 0, busbw = 0;
  std::string_view errors, errors_in_place;
};

double bytes_of(std::string_view type) {
  if (contains(type, "64") || type == "double") {
    return 8;
  }
  if (contains(type, "16") || type == "half") {
    return 2;
  }
  return contains(type, "8") ? 1 : 4;
}

class Run {
public:
  Run(Log& log, std::size_t start, std::size_t end) : log_(log), start_(start) {
    for (std::size_t line = start > 3 ? start - 3 : 0; line < start; ++line) {
      if (Scanner scanner(log.lines()[line]); scanner.pass("Collective test starting:")) {
        program_ = scanner.word();
      }
    }
    for (std::size_t line = start; line < end && !has_ended_; ++line) {
      read_line(line, log.lines()[line]);
    }
    drop_unfinished_row();
    if (!has_ended_) {
      log.leave_out(failure_.value_or(end - 1),
                    fmt::format("the run {} {}", failure_ ? "failed" : "is cut off",
                                rows_.empty() ? "before its first result" : "and lacks its later sizes"));
    }
  }

  void add_measurements() {
    if (rows_.empty()) {
      return;
    }
    if (is_split_ || std::ranges::count(columns_, "cputime") > 0) {
      return log_.leave_out(start_, is_split_ ? "NCCL_TESTS_SPLIT ran several communicators, which is not modelled"
                                              : "it prints the host's time to queue a call, not the collective's");
    }
    Facts facts = whereabouts(log_, seen_);
    const std::string workload = find_collective(std::stod(facts["ranks"]));
    facts.insert({{"device", "gpu"}, {"library", "nccl"}});
    if (const std::string gpus = listed_gpus(); !gpus.empty()) {
      facts["gpus"] = gpus;
    }
    if (workload == "allreduce" && is_one_of(algorithm_, {"ring", "tree"})) {
      facts["algorithm"] = algorithm_;
    }
    std::vector<std::string> settings;
    if (is_one_of(protocol_, {"ll", "ll128", "simple"})) {
      settings.push_back("nccl.protocol=" + protocol_);
    }
    for (const Row& row : rows_) {
      facts["bytes"] = whole(row.bytes);
      log_.add(row.line, log_.job(workload, facts, settings), row.time_us * microsecond);
    }
  }

private:
  Log& log_;
  std::size_t start_;
  std::string program_, algorithm_, protocol_;
  Seen seen_;
  std::vector<int> first_gpus_; // those of rank 0's host
  Views columns_, unfinished_;
  std::size_t unfinished_line_ = 0;
  std::vector<Row> rows_;
  std::optional<std::size_t> failure_;
  bool is_split_ = false, has_ended_ = false;

  void read_line(std::size_t line, std::string_view text) {
    if (Scanner rank(text); rank.take("#") && rank.take("Rank")) {
      read_rank(rank);
    } else if (text.starts_with('#')) {
      columns_ = contains(text, " busbw") ? split(text.substr(1)) : columns_;
      has_ended_ = contains(text, "Avg bus bandwidth");
    } else if (contains(text, " failure ")) {
      failure_ = failure_.value_or(line);
    } else {
      if (Scanner setting(text); setting.pass("NCCL_ALGO set by environment to")) {
        algorithm_ = lower(setting.word());
      } else if (setting.pass("NCCL_PROTO set by environment to")) {
        protocol_ = lower(setting.word());
      }
      if (!columns_.empty()) {
        read_row_part(line, text);
      }
    }
  }

  void read_rank(Scanner& scanner) {
    const std::optional<int> rank = scanner.integer();
    is_split_ = is_split_ || (scanner.take("Group") && scanner.integer() != 0);
    if (rank && scanner.pass(" on ")) {
      const std::string& host = seen_.hosts[*rank] = scanner.word();
      if (scanner.take("device") && host == seen_.hosts.begin()->second) {
        first_gpus_.push_back(scanner.integer().value_or(0));
      }
    }
  }

  /// A row's sizes are printed before its run and its times after, so NCCL's own messages can come between.
  void read_row_part(std::size_t line, std::string_view text) {
    Views words = split(text);
    words.erase(std::ranges::find_if(words, [](std::string_view word) { return contains(word, ":"); }), words.end());
    if (words.empty() || !number_in(words.front())) {
      return;
    }
    const bool starts_row = words.size() < 3 || !number_in(words[2]);
    if (starts_row) {
      drop_unfinished_row();
      unfinished_line_ = line;
    } else if (unfinished_.empty()) {
      return;
    }
    unfinished_.insert(unfinished_.end(), words.begin(), words.end());
    if (const std::optional<Row> row = parse_row()) {
      unfinished_.clear();
      if (row->bytes == 0) {
        log_.leave_out(row->line, "with no data, the library skips what is to be measured");
      } else if (std::ranges::count(columns_, "#wrong") > 0 && number_in(row->errors).value_or(0) > 0) {
        log_.leave_out(row->line, "the data came out wrong");
      } else {
        rows_.push_back(*row);
      }
    }
  }

  void drop_unfinished_row() {
    if (!unfinished_.empty()) {
      log_.leave_out(unfinished_line_, "the row is cut off, or broken by other output");
      unfinished_.clear();
    }
  }

  std::optional<Row> parse_row() const {
    const Views& words = unfinished_;
    if (words.size() < 3 + figures_in_row) {
      return std::nullopt;
    }
    const bool names_operation = !number_in(words[3]);
    const bool prints_root = std::ranges::count(columns_, "root") > 0;
    const std::size_t first = 3 + (names_operation ? 1 : 0) + (prints_root ? 1 : 0);
    if (words.size() < first + figures_in_row) {
      return std::nullopt;
    }
    const auto number = [&](std::size_t index) { return number_in(words[index]).value_or(0); };
    return Row{unfinished_line_,
               number(0),
               number(1),
               bytes_of(words[2]),
               names_operation && words[3] != "none",
               prints_root && number(first - 1) >= 0,
               number(first),
               number(first + 1),
               number(first + 2),
               words[first + 3],
               words[first + figures_in_row - 1]};
  }

  /// Those that would print the largest row as it stands.
  Views fitting_collectives(double ranks) const {
    const Row& row = *std::ranges::max_element(rows_, {}, &Row::bytes);
    // nccl-tests never checks the in-place run of alltoall and sendrecv.
    const bool checks = row.errors != "N/A";
    const bool skips_check_in_place = checks && row.errors_in_place == "N/A";
    const bool prints_operation = std::ranges::count(columns_, "redop") > 0;
    const bool is_old = !prints_operation || std::ranges::count(columns_, "root") == 0; // each had its own columns
    if (row.bytes > row.elements * row.element_bytes) {                                 // a block for each rank
      if (row.reduces || row.has_root) {
        return row.reduces ? Views{"reduce-scatter"} : Views{"gather", "scatter"};
      }
      if (is_old || checks) {
        return {(is_old ? prints_operation : skips_check_in_place) ? "alltoall" : "allgather"};
      }
      return {"allgather", "alltoall"};
    }
    if (row.has_root) {
      return {row.reduces ? "reduce" : "bcast"};
    }
    if (is_old || checks) {
      return {(is_old ? !row.reduces : skips_check_in_place) ? "sendrecv" : "allreduce"};
    }
    constexpr double least_telling_rate = 0.1; // GB/s, printed with two decimals
    if (ranks > 2 && row.algbw >= least_telling_rate) {
      return {row.busbw > 1.15 * row.algbw ? "allreduce" : "sendrecv"}; // at least 4/3 of it, or the same
    }
    return {"allreduce", "sendrecv"};
  }

  std::string find_collective(double ranks) const {
    constexpr std::pair<std::string_view, std::string_view> programs[] = {
        {"all_reduce_perf", "allreduce"}, {"all_gather_perf", "allgather"},
        {"alltoall_perf", "alltoall"},    {"broadcast_perf", "bcast"},
        {"gather_perf", "gather"},        {"reduce_perf", "reduce"},
        {"scatter_perf", "scatter"},      {"reduce_scatter_perf", "reduce-scatter"},
        {"sendrecv_perf", "sendrecv"}};
    for (const auto& [program, workload] : programs) {
      if (program_.starts_with(program)) {
        return std::string(workload);
      }
    }
    const Views fitting = fitting_collectives(ranks);
    if (const std::string& given = log_.given().job.workload; std::ranges::count(fitting, given) > 0) {
      return given;
    }
    if (fitting.size() > 1) {
      throw Question("does not name its collective", fmt::format("workload={}", fmt::join(fitting, " or workload=")),
                     fmt::format("workload={}", fitting.front()));
    }
    return std::string(fitting.front());
  }

  /// Empty if they are the first ones, or if each rank saw only its own.
  std::string listed_gpus() const {
    std::vector<int> sorted = first_gpus_;
    std::ranges::sort(sorted);
    const bool are_first = std::ranges::is_sorted(first_gpus_) && !sorted.empty() && sorted.back() < std::ssize(sorted);
    return are_first || std::ranges::adjacent_find(sorted) != sorted.end()
               ? ""
               : fmt::to_string(fmt::join(first_gpus_, ","));
  }
};

} // namespace

void read_nccl_tests(Log& log) {
  std::optional<std::size_t> start = log.find(run_mark);
  start = start ? start : log.find("out-of-place") ? std::optional<std::size_t>(0) : std::nullopt; // an excerpt
  while (start) {
    const std::optional<std::size_t> next = log.find(run_mark, *start + 1);
    log.recognise("nccl-tests");
    Run(log, *start, next.value_or(log.lines().size())).add_measurements();
    start = next;
  }
}

} // namespace fabricast::measuring
