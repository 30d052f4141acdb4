#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "tools/format/text.hpp"
#include "tools/study/comparison.hpp"
#include "tools/study/sweep.hpp"
#include "tools/study/wording.hpp"

namespace fabricast::study {
namespace {

constexpr std::size_t most_rows_if_written = 60;
constexpr std::size_t most_candidates_shown = 12;
constexpr std::size_t most_failures_shown = 5;

std::string energy_text(double joules) {
  constexpr double watt_hour = 3600;
  if (joules < watt_hour) {
    return fmt::format("{:.4g} J", joules);
  }
  return joules < 1e3 * watt_hour ? fmt::format("{:.4g} Wh", joules / watt_hour)
                                  : fmt::format("{:.4g} kWh", joules / watt_hour / 1e3);
}

Row labels_of(const Inputs& varied, const std::vector<std::string>& columns) {
  Row row;
  for (const std::string& column : columns) {
    const auto label = std::ranges::find(varied, column, &Input::name);
    row.push_back(label == varied.end() ? "-" : label->value.empty() ? "default" : label->value);
  }
  return row;
}

/// Labels go left and figures right. A column of figures with nothing under its heading is left out.
std::string tidy_table(std::vector<Row> rows, std::size_t labels) {
  for (auto column = std::ssize(rows.front()) - 2; column >= static_cast<std::ptrdiff_t>(labels); --column) {
    if (std::all_of(rows.begin() + 1, rows.end(), [&](const Row& row) { return row[column].empty(); })) {
      for (Row& row : rows) {
        row.erase(row.begin() + column);
      }
    }
  }
  return table(rows, std::string(labels, '<') + std::string(rows.front().size() - labels - 1, '>') + "<");
}

Row figures_of(const Sweep& sweep, const Point& point, bool with_efficiency) {
  if (!point.finding.result) {
    return {"", "failed", "", "", "", "", ""};
  }
  const Result& result = *point.finding.result;
  const auto rate = result.figures.find("gflops");
  const SeedSpread& spread = result.over_seeds;
  const std::string& problem = result.options.contains("n") ? "n" : "size";
  const bool is_own = work_of(sweep.study, point) != 1 && value_of(point.varied, problem).empty();
  return {is_own && result.options.contains(problem) ? result.options.at(problem) : "",
          time_text(time_of(point)),
          spread.seeds > 1 ? fmt::format("{:.1f}%", 100 * (spread.most_s - spread.least_s) / spread.mean_s) : "",
          rate == result.figures.end() ? "" : format_quantity(rate->second * 1e9, Dimension::speed),
          fmt::format("{:.2f}", point.speedup),
          with_efficiency ? percent(point.efficiency) : "",
          result.bottleneck};
}

std::string points_table(const Sweep& sweep) {
  const bool with_efficiency =
      std::ranges::any_of(sweep.points, [](const Point& point) { return point.efficiency != point.speedup; });
  std::vector<Row> rows = {sweep.columns};
  rows.front().insert(rows.front().end(),
                      {"problem", "time", "spread", "rate", "speed-up", "efficiency", "bottleneck"});
  const std::size_t shown = std::min(sweep.points.size(), sweep.output.empty() ? most_points : most_rows_if_written);
  for (const Point& point : std::span(sweep.points).first(shown)) {
    Row& row = rows.emplace_back(labels_of(point.varied, sweep.columns));
    std::ranges::move(figures_of(sweep, point, with_efficiency), std::back_inserter(row));
  }
  return tidy_table(rows, sweep.columns.size()) +
         (shown < sweep.points.size() ? fmt::format("  and {} more\n", sweep.points.size() - shown) : "");
}

std::string remarks_on(const Search& search, std::size_t index) {
  std::vector<std::string> remarks;
  for (const Verdict& verdict : search.verdicts) {
    constexpr std::string_view titles[] = {"fastest", "meets target", "best in budget"}; // by Goal
    if (verdict.ranking.winner == index) {
      remarks.emplace_back(titles[static_cast<std::size_t>(verdict.goal)]);
    } else if (std::ranges::count(verdict.ranking.ties, index) > 0 && std::ranges::count(remarks, "tie") == 0) {
      remarks.emplace_back("tie");
    }
  }
  return fmt::format("{}", fmt::join(remarks, ", "));
}

/// Rows that differ in one label and in no figure become one, which lists those labels.
std::vector<Row> joined_twins(const std::vector<Row>& rows, std::ptrdiff_t labels) {
  std::vector<Row> joined = {rows.front()};
  for (const Row& row : std::span(rows).subspan(1)) {
    Row& last = joined.back();
    const auto [theirs, ours] = std::mismatch(last.begin(), last.begin() + labels, row.begin());
    if (ours != row.begin() + labels && std::equal(ours + 1, row.end(), theirs + 1)) {
      *theirs += ", " + *ours;
    } else {
      joined.push_back(row);
    }
  }
  return joined;
}

/// With prices or power, the front; else the fastest. The winners always.
std::string candidates_table(const Sweep& sweep, const Search& search) {
  const std::vector<Candidate>& candidates = search.candidates;
  const bool has_front = candidates.front().cost || candidates.front().power_w;
  std::vector<std::size_t> order(candidates.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) { return candidates[index].same_work_time_s; });
  std::vector<std::string> columns = sweep.columns;
  std::erase_if(columns, [](const std::string& name) { return name == mix_axis || name == "seed"; });
  std::vector<Row> rows = {columns};
  rows.front().insert(rows.front().end(), {"time", "speed-up", "switches", "cables", "cost", "energy", ""});
  for (const std::size_t index : order) {
    const Candidate& each = candidates[index];
    const bool wins =
        std::ranges::any_of(search.verdicts, [&](const Verdict& one) { return one.ranking.winner == index; });
    if (wins || (has_front ? each.on_front : rows.size() <= most_candidates_shown)) {
      Row& row = rows.emplace_back(labels_of(each.varied, columns));
      row.insert(row.end(),
                 {time_text(each.time_s),
                  has_front ? "" : fmt::format("{:.2f}", candidates.front().same_work_time_s / each.same_work_time_s),
                  has_front ? std::to_string(each.hardware->switches) : "",
                  has_front ? std::to_string(each.hardware->cables) : "", each.cost ? cost_text(*each.cost, "") : "",
                  each.energy_j ? energy_text(*each.energy_j) : "", remarks_on(search, index)});
    }
  }
  return fmt::format("{} {} of {}{}\n", has_front ? "On the front:" : "The fastest", rows.size() - 1,
                     counted(std::ssize(candidates), "configuration"),
                     has_front ? ", which no other beats in time, cost and energy at once" : "") +
         tidy_table(joined_twins(rows, std::ssize(columns)), columns.size());
}

std::string failures(const Sweep& sweep) {
  std::string text;
  std::size_t count = 0;
  for (const Point& point : sweep.points) {
    if (!point.finding.result && ++count <= most_failures_shown) {
      text += wrapped("  ", labels_text(point.varied) + ": " + point.finding.error);
    }
  }
  text += count > most_failures_shown ? fmt::format("  and {} more\n", count - most_failures_shown) : "";
  return count == 0 ? "" : "\nCould not run\n" + text;
}

} // namespace

std::string as_text(const Sweep& sweep) {
  std::string text = sweep.study.title.empty() ? "" : wrapped("", sweep.study.title) + "\n";
  text +=
      sweep.search && !sweep.search->candidates.empty() ? candidates_table(sweep, *sweep.search) : points_table(sweep);
  text += failures(sweep) + paragraphs(sweep.answer) + paragraphs(sweep.notes);
  if (sweep.reused > 0) {
    text += fmt::format("\nReused {} that an earlier command had finished.",
                        counted(static_cast<std::int64_t>(sweep.reused), "run"));
  }
  if (!sweep.output.empty()) {
    text += fmt::format("\nWrote {} to {}.", counted(std::ssize(sweep.points), "row"), sweep.output);
  }
  return text.ends_with('\n') ? text : text + "\n";
}

} // namespace fabricast::study
