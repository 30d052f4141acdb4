// The OSU Micro-Benchmarks. A title line starts each table.

#include <algorithm>

#include "tools/measurements/whereabouts.hpp"

namespace fabricast::measuring {
namespace {

using namespace importing;

constexpr double megabyte = 1e6;

enum class Prints { latency, bandwidth, bandwidth_of_both, message_rate };

struct Test {
  std::string_view title; // after "OSU MPI", in lower case
  std::string_view program, workload;
  Prints prints = Prints::latency;
};

constexpr Test tests[] = {{"latency test", "latency", "pingpong"},
                          {"multi latency test", "multi_lat", "pingpong"},
                          {"bandwidth test", "bw", "bandwidth", Prints::bandwidth},
                          {"bi-directional bandwidth test", "bibw", "bandwidth", Prints::bandwidth_of_both},
                          {"multiple bandwidth / message rate test", "mbw_mr", "bandwidth", Prints::message_rate},
                          {"all-to-all personalized exchange latency test", "alltoall", "alltoall"},
                          {"all-to-allv personalized exchange latency test", "alltoallv", "alltoallv"},
                          {"allreduce latency test", "allreduce", "allreduce"},
                          {"allgather latency test", "allgather", "allgather"},
                          {"allgatherv latency test", "allgatherv", "allgatherv"},
                          {"barrier latency test", "barrier", "barrier"},
                          {"broadcast latency test", "bcast", "bcast"},
                          {"reduce latency test", "reduce", "reduce"},
                          {"reduce_scatter latency test", "reduce_scatter", "reduce-scatter"},
                          {"reduce-scatter latency test", "reduce_scatter", "reduce-scatter"},
                          {"gather latency test", "gather", "gather"},
                          {"gatherv latency test", "gatherv", "gatherv"},
                          {"scatter latency test", "scatter", "scatter"},
                          {"scatterv latency test", "scatterv", "scatterv"}};

bool is_title(std::string_view line) {
  Scanner scanner(line);
  return scanner.take("#") && scanner.take("OSU ") && contains(line, " Test");
}

std::string why_unknown(const std::string& title) {
  if (contains(title, "non-blocking")) {
    return "a non-blocking collective runs other algorithms than the blocking ones that are modelled";
  }
  if (contains(title, "one sided") || contains(title, "mpi_")) {
    return "one-sided MPI is not modelled; osu_latency and osu_bw measure the same links";
  }
  return fmt::format("no workload does what the '{}' times", trimmed(title, "# ").substr(0, 80));
}

class OsuTable {
public:
  OsuTable(Log& log, const Test& test, bool names_gpus, const Seen& seen)
      : log_(log), test_(test), on_gpus_(names_gpus), seen_(seen) {}

  void read(std::size_t title, std::size_t end) {
    std::size_t line = title + 1;
    for (; line < end && leading_numbers(log_.lines()[line]).empty(); ++line) {
      read_heading(log_.lines()[line]);
    }
    if (line == end || !fault().empty()) {
      return log_.leave_out(title, line == end ? "the table has no rows" : fault());
    }
    if (!max_column_ && is_one_of(test_.workload, {"bcast", "scatter", "scatterv"})) {
      log_.leave_out(title,
                     "the slowest rank's time, which is what is predicted, is missing, so the average stands "
                     "in for it; run OSU with -f");
    }
    read_rows(line, end);
  }

private:
  Log& log_;
  const Test& test_;
  bool on_gpus_;
  Seen seen_;
  bool has_odd_buffers_ = false;
  std::optional<std::size_t> max_column_;
  std::optional<double> pairs_, window_;
  std::optional<std::size_t> width_; // of the first whole row

  bool has_sizes() const { return test_.workload != "barrier"; }
  bool has_pairs() const { return is_one_of(test_.workload, {"pingpong", "bandwidth"}); }

  void read_heading(std::string_view text) {
    if (contains(text, "Send Buffer on")) {
      on_gpus_ = contains(text, "(D)");
      has_odd_buffers_ = contains(text, "(M") || (on_gpus_ && contains(text, "(H)"));
    } else if (contains(text, "pairs:")) {
      pairs_ = number_after(text, "pairs:");
      window_ = number_after(text, "window size:");
    } else if (const std::size_t at = text.find("Max Latency"); at != std::string_view::npos) {
      max_column_ = std::ranges::count(text.substr(0, at), '(') + (has_sizes() ? 1 : 0);
    }
  }

  std::string fault() const {
    if (has_odd_buffers_) {
      return "its buffers are managed, or on a GPU at one end only, and a job has all of them in one kind of memory";
    }
    if (test_.prints == Prints::message_rate && (!pairs_ || !window_ || *pairs_ < 1 || *pairs_ > most_ranks)) {
      return "the table does not state its pairs and one window size";
    }
    if (!max_column_ && is_one_of(test_.workload, {"reduce", "gather", "gatherv"})) {
      return "most ranks leave this collective early, so their average says little; run OSU with -f for the maximum";
    }
    return "";
  }

  Facts common_facts() {
    if (has_pairs() && test_.program != "multi_lat") {
      seen_.ranks = 2 * static_cast<std::int64_t>(pairs_.value_or(1));
      seen_.has_only_pairs = true;
    }
    Facts facts = whereabouts(log_, seen_);
    facts["device"] = on_gpus_ ? "gpu" : "cpu";
    facts["library"] = log_.mpi_library();
    if (has_pairs()) {
      facts["pairs"] = std::to_string(std::stoll(facts["ranks"]) / 2);
    }
    if (test_.workload == "bandwidth") {
      facts["ways"] = test_.prints == Prints::bandwidth_of_both ? "both" : "one";
    }
    if (window_) {
      facts["window"] = whole(*window_);
    }
    return facts;
  }

  /// Until another program's heading or numbers. Sizes rise, and start again with each datatype.
  void read_rows(std::size_t line, std::size_t end) {
    const Facts facts = common_facts();
    for (double last_size = -1; line < end; ++line) {
      const std::string_view text = log_.lines()[line];
      const std::vector<double> numbers = leading_numbers(text);
      if (text.starts_with("# Datatype") || text.starts_with("# Size")) {
        last_size = -1;
      } else if (text.starts_with('#') || (numbers.size() > 1 && numbers[0] <= last_size)) {
        return;
      } else if (!numbers.empty() && is_whole(line, numbers)) {
        read_row(line, numbers, facts);
        last_size = numbers[0];
        end = has_sizes() ? end : line;
      }
    }
  }

  std::size_t column() const {
    return test_.prints == Prints::message_rate ? 2 : max_column_.value_or(has_sizes() ? 1 : 0);
  }

  bool is_whole(std::size_t line, const std::vector<double>& numbers) {
    if (numbers.size() > column() && numbers.size() == width_.value_or(numbers.size()) && !log_.is_cut(line)) {
      width_ = numbers.size();
      return true;
    }
    log_.leave_out(line, "the row is cut off, or broken by other output");
    return false;
  }

  void read_row(std::size_t line, const std::vector<double>& numbers, Facts facts) {
    if (contains(log_.lines()[line], "Fail")) {
      return log_.leave_out(line, "the data failed OSU's validation");
    }
    if (has_sizes()) {
      if (numbers[0] == 0 && (on_gpus_ || !has_pairs())) {
        return log_.leave_out(line, "with no data, the library skips what is to be measured");
      }
      facts["bytes"] = whole(numbers[0]);
    }
    log_.add(line, log_.job(std::string(test_.workload), facts), time_of(numbers[0], numbers[column()]));
  }

  /// Of half a round trip, a collective, or one message of each sender.
  Seconds time_of(double bytes, double printed) const {
    switch (test_.prints) {
      case Prints::latency:
        return printed * microsecond;
      case Prints::bandwidth:
        return bytes / (printed * megabyte);
      case Prints::bandwidth_of_both:
        return 2 * bytes / (printed * megabyte);
      default:
        return pairs_.value_or(1) / printed;
    }
  }
};

} // namespace

void read_osu(Log& log) {
  const Views& lines = log.lines();
  const auto next_title = [&](std::size_t from) {
    return std::find_if(lines.begin() + static_cast<std::ptrdiff_t>(from), lines.end(), is_title) - lines.begin();
  };
  for (std::size_t last = 0, title = next_title(0); title < lines.size();
       last = std::exchange(title, next_title(title + 1))) {
    const std::string text = lower(lines[title]);
    Scanner scanner(text);
    scanner.pass("osu");
    const std::string_view library = scanner.word();
    const auto test =
        std::ranges::find_if(tests, [&](const Test& each) { return scanner.rest().starts_with(each.title); });
    if (test == std::end(tests) || (library != "mpi" && !library.starts_with("mpi-"))) {
      log.recognise("OSU");
      log.leave_out(title, why_unknown(text));
      continue;
    }
    log.recognise(fmt::format("osu_{}", test->program));
    OsuTable(log, *test, library != "mpi", {.hosts = intel_mpi_hosts(log, last, title)})
        .read(title, next_title(title + 1));
  }
}

} // namespace fabricast::measuring
