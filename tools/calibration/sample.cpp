#include "tools/calibration/sample.hpp"

#include <algorithm>
#include <cmath>

namespace fabricast::calibration {
namespace {

using Rows = std::vector<Comparison>;

constexpr std::size_t most_curves = 16; // of one log that hold a single size, as a matrix of GPUs has for each pair
constexpr std::size_t most_table_rows = 256; // of one run table
constexpr double pass_budget = 100'000;      // in messages, for one pass over all the logs' curves
constexpr std::size_t fewest_sizes = 3;
constexpr double least_telling_size = 256; // below it, latency is all that a message shows
constexpr double messages_worth_repeating = 50;

/// Evenly spaced, with the first and the last.
template <class Item>
std::vector<Item> spread_over(const std::vector<Item>& items, std::size_t most) {
  if (items.size() <= most) {
    return items;
  }
  std::vector<Item> kept;
  kept.reserve(most);
  for (std::size_t i = 0; i < most; ++i) {
    kept.push_back(items[(i * (items.size() - 1) + (most - 1) / 2) / (most - 1)]);
  }
  return kept;
}

/// One row for each run of sizes that `group_of` puts together: the one whose time is the median.
template <class Group>
Rows medians_of(const Rows& rows, const std::vector<std::size_t>& curve, Group group_of) {
  std::map<double, std::vector<std::size_t>> groups;
  for (const std::size_t row : curve) {
    groups[group_of(size_of(rows[row].measurement))].push_back(row);
  }
  Rows kept;
  for (auto& [size, group] : groups) {
    std::ranges::stable_sort(group, {}, [&](std::size_t row) { return rows[row].measurement.measured_s; });
    kept.push_back(rows[group[(group.size() - 1) / 2]]);
  }
  return kept;
}

/// A size for each doubling, and of the tiny ones only the first with data.
Rows sizes_that_differ(const Rows& rows, const std::vector<std::size_t>& curve) {
  Rows kept = medians_of(rows, curve, [](double size) { return std::ceil(std::log2(size + 0.25) - 0.01); });
  const auto is_tiny = [](const Comparison& row) { return size_of(row.measurement) < least_telling_size; };
  if (const auto tiny = std::ranges::count_if(kept, is_tiny); tiny > 1 && kept.size() > 3 * fewest_sizes) {
    kept.front() = kept[tiny / 2];
    kept.erase(kept.begin() + 1, kept.begin() + tiny);
  }
  return kept;
}

bool is_loop(const Measurement& measurement) {
  const auto has_iterations = [&](const Workload& workload) {
    return workload.name == measurement.job.workload &&
           std::ranges::count(names_of(workload.parameters), "iterations") > 0;
  };
  return std::ranges::any_of(workloads(), has_iterations);
}

/// A ping-pong shows each protocol's threshold, so it gets more sizes.
double claim_of(const Rows& curve) {
  const double claim = curve.front().measurement.job.workload == "pingpong" ? 3 : 1;
  return curve.size() > fewest_sizes ? claim : 0;
}

/// Simulates one iteration of the middle of each curve, to learn what it costs.
Rows thin_by_cost(const std::vector<Rows>& curves, Simulator& simulator) {
  Rows probes;
  for (const Rows& curve : curves) {
    probes.push_back(curve[curve.size() / 2]);
    probes.back().measurement.job.options.values["iterations"] = "1";
  }
  simulate_rows(probes, simulator, "sizing up the logs");
  double claims = 0;
  for (const Rows& curve : curves) {
    claims += claim_of(curve);
  }
  Rows kept;
  for (std::size_t i = 0; i < curves.size(); ++i) {
    const Simulated& probe = probes[i].simulated;
    const double messages = probe.cost - set_up_cost;
    const double budget = pass_budget * claim_of(curves[i]) / std::max(claims, 1.0);
    const auto affordable = static_cast<std::size_t>(probe.ran() ? budget / probe.cost : 0);
    for (Comparison& row : spread_over(curves[i], std::max(affordable, fewest_sizes))) {
      if (messages > messages_worth_repeating) {
        row.measurement.job.options.values["iterations"] = probe.is_collective && messages < set_up_cost ? "2" : "1";
        row.simulated.cost = probe.cost;
      }
      kept.push_back(std::move(row));
    }
  }
  return kept;
}

} // namespace

Rows sample_rows(const std::vector<MeasurementFile>& files, Simulator& simulator) {
  const Rows all = comparisons_of(files);
  std::vector<std::vector<std::vector<std::size_t>>> curves(files.size());
  for (std::vector<std::size_t>& curve : curves_of(all)) {
    curves[all[curve.front()].file].push_back(std::move(curve));
  }
  Rows kept;
  std::vector<Rows> loops;
  for (std::size_t file = 0; file < files.size(); ++file) {
    Rows whole;
    Rows lone_sizes;
    for (const std::vector<std::size_t>& curve : curves[file]) {
      if (!files[file].is_run_table && is_loop(all[curve.front()].measurement)) {
        Rows sizes = sizes_that_differ(all, curve);
        sizes.size() == 1 ? lone_sizes.push_back(sizes.front()) : loops.push_back(std::move(sizes));
      } else {
        std::ranges::move(medians_of(all, curve, std::identity()), std::back_inserter(whole));
      }
    }
    for (const Comparison& row : spread_over(lone_sizes, most_curves)) {
      loops.push_back({row});
    }
    std::ranges::move(spread_over(whole, most_table_rows), std::back_inserter(kept));
  }
  std::ranges::move(thin_by_cost(loops, simulator), std::back_inserter(kept));
  std::ranges::stable_sort(kept, {}, [](const Comparison& row) { return std::pair(row.file, row.measurement.line); });
  simulate_rows(kept, simulator, "predicting from data sheets");
  return kept;
}

} // namespace fabricast::calibration
