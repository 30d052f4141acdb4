// HPL and its ports, NVIDIA's HPL-AI and HPL-MxP, and OpenMxP.

#include <algorithm>
#include <cmath>

#include "tools/measurements/whereabouts.hpp"

namespace fabricast::measuring {
namespace {

using namespace importing;

struct Shape {
  double n = 0, nb = 0, p = 0, q = 0;

  bool is_whole() const { return std::min({n, nb, p, q}) >= 1 && p * q <= most_ranks; }

  Facts facts(const Log& log, Seen seen) const {
    seen.ranks = std::llround(p * q);
    Facts all = whereabouts(log, seen);
    all.insert({{"n", whole(n)}, {"nb", whole(nb)}, {"grid", whole(p) + "x" + whole(q)}});
    return all;
  }
};

/// What the lines above HPL's results say.
struct Release {
  Facts swap;
  bool on_gpus = false;
  bool is_threaded = false; // Intel's build gives each rank many cores
  bool is_mixed = false;

  void read(std::string_view text) {
    if (text.starts_with("SWAP") && contains(text, ":")) {
      swap = {{"swap", contains(text, "Mix") ? "2" : (contains(text, "Binary") ? "0" : "1")}};
      if (const std::optional<double> threshold = number_after(text, "threshold")) {
        swap["swap-threshold"] = whole(*threshold);
      }
    }
    on_gpus = on_gpus || contains(text, "NVIDIA accelerated") || contains(text, "rocHPL");
    is_threaded = is_threaded || contains(text, "Heterogeneous data") || contains(text, " Kernel=");
    is_mixed = is_mixed || text.starts_with("HPL-AI ") || text.starts_with("HPL-MxP") || text.starts_with("rocHPL-MxP");
  }
};

/// "WR11C2R4": wall time, row-major, depth 1, broadcast 1, and the panel's factorisation.
bool is_variant_code(std::string_view word) {
  return word.size() >= 3 && word[0] == 'W' && (word[1] == 'R' || word[1] == 'C') && std::isdigit(word[2]) != 0;
}

Job hpl_job(const Log& log, const Release& release, std::string_view code, const Shape& shape, bool is_hpl_ai) {
  const auto& given = log.given().job.options.values;
  Facts facts = shape.facts(log, {});
  facts.insert(release.swap.begin(), release.swap.end());
  facts.insert({{"order", code[1] == 'R' ? "row" : "column"}, {"depth", std::string(1, code[2])}});
  if (code.size() > 3 && code[3] >= '0' && code[3] <= '5') {
    facts["bcast"] = code[3];
  }
  // Any release may have been built for the other device.
  const bool on_gpus = given.contains("device") ? same_name(given.at("device"), "gpu")
                                                : release.on_gpus || is_hpl_ai || given.contains("gpus");
  facts["device"] = on_gpus ? "gpu" : "cpu";
  if (!on_gpus) {
    facts["library"] = log.mpi_library();
    if (release.is_threaded && !given.contains("threads")) {
      throw Question("is from Intel's threaded HPL, and does not say how many cores each rank had", "--threads",
                     "threads=16");
    }
  }
  if (is_hpl_ai) {
    facts["variant"] = "nvidia-2021";
  }
  return log.job(is_hpl_ai ? "hpl-ai" : "hpl", facts);
}

bool fails_its_check(const Log& log, std::size_t result) {
  for (std::size_t line = result + 1;
       line < log.lines().size() && !is_variant_code(log.lines()[line]) && !log.lines()[line].starts_with("HPL_AI");
       ++line) {
    if (log.lines()[line].ends_with("FAILED") || log.lines()[line].ends_with("PASSED")) {
      return log.lines()[line].ends_with("FAILED");
    }
  }
  return false;
}

void read_hpl_result(Log& log, const Release& release, std::size_t line, Scanner row, bool is_hpl_ai) {
  const std::string_view code = row.word();
  const std::vector<double> numbers = leading_numbers(row.rest());
  constexpr std::size_t columns = 6; // N, NB, P, Q, time and rate
  const Shape shape = numbers.size() >= columns ? Shape{numbers[0], numbers[1], numbers[2], numbers[3]} : Shape{};
  const auto has_whole_rate = [&] { return row.rest().size() - row.rest().rfind('e') == std::size("e+03") - 1; };
  if (!shape.is_whole() || (log.is_open(line) && !has_whole_rate())) {
    return log.leave_out(line, "the result is cut off");
  }
  if (fails_its_check(log, line)) {
    return log.leave_out(line, "the solution failed its residual check");
  }
  if (release.is_mixed && !is_hpl_ai) {
    return log.leave_out(line, "this mixed-precision release is not known; put its LU time in a run table");
  }
  // The time has two decimals and the rate four or five digits, so a short run is told better by its rate.
  const Seconds by_rate = (2 * shape.n / 3 + 1.5) * shape.n * shape.n / (numbers[5] * 1e9);
  const bool takes_rate = numbers[4] < 10 && std::abs(by_rate - numbers[4]) < 0.01;
  log.add(line, hpl_job(log, release, code, shape, is_hpl_ai), takes_rate ? by_rate : numbers[4],
          is_hpl_ai ? "lu_time_s" : "time_s");
}

/// NVIDIA's HPL-MxP names hosts in its timers, "(3->node7)", and in its monitor's lines, "Rank: 3 : node7 : GPU".
void collect_hosts(std::string_view text, Seen& seen) {
  if (Scanner monitor(text); monitor.pass("Rank:")) {
    if (const std::optional<int> rank = monitor.integer(); rank && monitor.take(":")) {
      seen.hosts[*rank] = monitor.word();
    }
  }
  for (Scanner timer(text); timer.pass("(");) {
    if (const std::optional<int> rank = timer.integer(); rank && timer.take("->")) {
      seen.hosts[*rank] = trimmed(timer.word(), "),");
    }
  }
}

void read_nvidia_mxp(Log& log, std::size_t start, std::size_t end) {
  std::map<std::string_view, std::string_view> settings;
  std::vector<std::pair<std::size_t, std::map<std::string_view, std::string_view>>> results;
  Seen seen;
  for (std::size_t line = start; line < end; ++line) {
    const std::string_view text = log.lines()[line];
    collect_hosts(text, seen);
    if (const Views words = split(text, " \t="); words.size() == 2 && contains(text, "=")) {
      const std::string_view name = trimmed(words[0], "-");
      if (is_one_of(name, {"n", "nb", "nprow", "npcol", "order", "sloppy-type"})) {
        settings[name] = words[1];
      }
    } else if (text.starts_with("LU seconds")) {
      results.emplace_back(line, settings);
    } else if (text.ends_with("FAILED") && !results.empty()) {
      log.leave_out(results.back().first, "the solution failed its residual check");
      results.pop_back();
    }
  }
  for (auto& [line, then] : results) {
    const auto number = [&then = then](std::string_view name) { return number_in(then[name]).value_or(0); };
    const Shape shape{number("n"), number("nb"), number("nprow"), number("npcol")};
    const std::optional<double> slowest = number_after(log.lines()[line], "MAX");
    if (!shape.is_whole() || !slowest || !contains(log.lines()[line], "MIN")) {
      log.leave_out(line, "the result is cut off, or the settings above it are missing");
    } else if (!is_one_of(lower(then["sloppy-type"]), {"", "fp16", "2"})) {
      log.leave_out(line, "only FP16 products are modelled");
    } else {
      Facts facts = shape.facts(log, seen);
      facts.insert(
          {{"device", "gpu"}, {"library", "nccl"}, {"order", then["order"].starts_with("col") ? "column" : "row"}});
      log.add(line, log.job("hpl-ai", facts), *slowest, "lu_time_s");
    }
  }
  if (results.empty()) {
    log.leave_out(start, "the run has no finished and correct factorisation");
  }
}

void read_open_mxp(Log& log, std::size_t start, std::size_t end) {
  Shape shape;
  Facts facts{{"device", "gpu"}, {"library", log.mpi_library()}};
  std::optional<std::int64_t> per_node;
  for (std::size_t line = start; line < end; ++line) {
    const std::string_view text = log.lines()[line];
    Scanner scanner(text);
    if (text.starts_with("n=")) {
      const auto number = [&](std::string_view label) { return number_after(text, label).value_or(0); };
      shape = {number("n="), number(" b="), number(" r="), number(" c=")};
    } else if (scanner.take("Node Grid -")) {
      const std::int64_t rows = scanner.integer().value_or(0);
      const std::int64_t columns = scanner.take("x") ? scanner.integer().value_or(0) : 0;
      per_node = rows * columns > 0 ? std::optional(rows * columns) : std::nullopt;
      facts["order"] = rows > columns ? "column" : "row";
      if (rows > 1 && columns > 1) {
        log.leave_out(line, "each node held a block of the grid, which is taken as a run along its longer side");
      }
    } else if (text.ends_with(" comm")) {
      const Views rings = {"1ring", "1ringM", "2ring", "2ringM"};
      const auto ring = std::ranges::find(rings, scanner.word());
      facts["bcast"] = ring != rings.end() ? std::to_string(ring - rings.begin()) : "library";
    } else if (text.starts_with("LU factorization") && text.ends_with("sec") && shape.is_whole()) {
      Seen seen;
      for (std::int64_t rank = 0; per_node && rank < std::llround(shape.p * shape.q); ++rank) {
        seen.hosts[rank] = std::to_string(rank / *per_node);
      }
      facts.merge(shape.facts(log, seen));
      return log.add(line, log.job("hpl-ai", facts), number_after(text, "factorization").value_or(0), "lu_time_s");
    }
  }
  log.leave_out(start, "the run has no finished factorisation");
}

void read_runs(Log& log, std::string_view banner, const std::string& kind,
               void (*read)(Log&, std::size_t, std::size_t)) {
  for (std::optional<std::size_t> start = log.find(banner); start;) {
    const std::optional<std::size_t> next = log.find(banner, *start + 1);
    log.recognise(kind);
    read(log, *start, next.value_or(log.lines().size()));
    start = next;
  }
}

} // namespace

void read_hpl(Log& log) {
  Release release;
  std::optional<std::size_t> awaited; // the line after which a result should have come
  bool is_in_table = false;
  for (std::size_t line = 0; line < log.lines().size(); ++line) {
    const std::string_view text = log.lines()[line];
    release.read(text);
    Scanner row(text);
    const bool is_hpl_ai = row.take("HPL_AI");
    if (text.starts_with("HPLinpack ") || (text.starts_with("T/V") && contains(text, " NB "))) {
      log.recognise("HPL");
      is_in_table = text.starts_with("T/V");
      awaited = line;
    } else if (is_in_table && is_variant_code(Scanner(row).word())) {
      read_hpl_result(log, release, line, row, is_hpl_ai);
      awaited.reset();
    }
  }
  if (awaited) {
    log.leave_out(*awaited, "the run that starts here has no result");
  }
}

void read_hpl_mxp(Log& log) {
  read_runs(log, "HPL MxP Settings", "HPL-MxP", read_nvidia_mxp);
  read_runs(log, "OpenMxP - ", "OpenMxP", read_open_mxp);
}

} // namespace fabricast::measuring
