#include "tools/study/conclusions.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "tools/format/text.hpp"
#include "tools/study/comparison.hpp"
#include "tools/study/wording.hpp"

namespace fabricast::study {
namespace {

constexpr std::size_t most_series_told = 6;
constexpr double least_effect = 0.001;
constexpr double poor_efficiency = 0.5;

using Series = std::vector<const Point*>;

/// Three digits, and never an exponent.
std::string factor_text(double factor) {
  return factor < 100 ? fmt::format("{:.3g}", factor) : fmt::format("{:.0f}", factor);
}

/// The points that ran, by baseline.
std::vector<Series> series_of(const std::vector<Point>& points) {
  std::map<std::size_t, Series> by_baseline;
  for (const Point& point : points) {
    if (point.baseline) {
      by_baseline[*point.baseline].push_back(&point);
    }
  }
  std::vector<Series> all;
  for (auto& [baseline, series] : by_baseline) {
    if (series.size() > 1) {
      all.push_back(std::move(series));
    }
  }
  return all;
}

std::string scaling_sentence(const Study& study, const std::string& scale, Series series) {
  const bool counts_nodes = scale == "nodes";
  const auto count_of = [&](const Point* point) {
    return counts_nodes ? point->finding.result->nodes : point->finding.result->ranks;
  };
  const auto size_of = [&](const Point* point) { return counted(count_of(point), counts_nodes ? "node" : "rank"); };
  const std::string first = size_of(series.front());
  const Inputs others = without(series.front()->varied, {scale});
  const std::string lead = inputs_text(others).empty() ? "Adding" : "With " + labels_text(others) + ", adding";
  const std::string unit = counts_nodes ? "nodes" : "ranks";
  std::ranges::stable_sort(series, {}, count_of);
  if (scales_weakly(study)) {
    return fmt::format("{} {} and work together keeps {} of the efficiency of {} at {}.", lead, unit,
                       percent(series.back()->efficiency), first, size_of(series.back()));
  }
  const double best = std::ranges::max(series, {}, &Point::speedup)->speedup;
  const Point* knee = *std::ranges::find_if(series, [&](const Point* point) {
    return point->speedup * (1 + model_error(study, *point->finding.result)) >= best;
  });
  if (knee == series.front()) {
    return fmt::format("{} {} does not help: none is clearly faster than {}, at {}.", lead, unit, size_of(knee),
                       time_text(time_of(*knee)));
  }
  std::string text =
      fmt::format("{} {} {} {}: {}, {} times as fast as {}, at an efficiency of {}.", lead, unit,
                  knee == series.back() ? "still helps at" : "stops helping at", size_of(knee),
                  time_text(time_of(*knee)), factor_text(knee->speedup), first, percent(knee->efficiency));
  const auto poor =
      std::ranges::find_if(series, [](const Point* point) { return point->efficiency < poor_efficiency; });
  if (poor != series.end() && count_of(*poor) < count_of(knee)) {
    text += fmt::format(" The efficiency first falls below {} at {}.", percent(poor_efficiency), size_of(*poor));
  }
  return text;
}

std::string fastest_sentence(const Study& study, const Series& series) {
  const Point* best = std::ranges::max(series, {}, &Point::speedup);
  const Point* other = best == series.front() ? std::ranges::min(series, {}, &Point::speedup) : series.front();
  const double error = model_error(study, *best->finding.result);
  std::vector<std::string> ties;
  for (const Point* point : series) {
    if (point != best && point->speedup * (1 + error) >= best->speedup) {
      ties.push_back(labels_text(point->varied));
    }
  }
  if (ties.size() + 1 == series.size()) {
    return fmt::format("It is a tie: all {} points are within the model's error of {} from the fastest, {}, at {}.",
                       series.size(), percent(error), labels_text(best->varied), time_text(time_of(*best)));
  }
  return fmt::format("The fastest is {}: {}, {} times as fast as {}.", labels_text(best->varied),
                     time_text(time_of(*best)), factor_text(best->speedup / other->speedup),
                     labels_text(other->varied)) +
         (ties.empty()
              ? ""
              : fmt::format(" Within the model's error of {}, it ties with {}.", percent(error), listed(ties)));
}

/// Where the winner changes along the sizes. One that stays within the model's error of the best keeps its place.
std::string crossover_sentence(const Study& study, const std::string& size, const std::vector<Series>& all) {
  struct Reign {
    std::string winner, from, to;
  };
  std::vector<Reign> reigns;
  const auto name_of = [&](const Point* point) { return labels_text(without(point->varied, {size})); };
  for (const Series& series : all) {
    const Point* best = std::ranges::max(series, {}, &Point::speedup);
    const std::string at = value_of(best->varied, size);
    const auto holds_on = [&](const Point* point) {
      return name_of(point) == reigns.back().winner &&
             point->speedup * (1 + model_error(study, *best->finding.result)) >= best->speedup;
    };
    if (!reigns.empty() && std::ranges::any_of(series, holds_on)) {
      reigns.back().to = at;
    } else {
      reigns.push_back({name_of(best), at, at});
    }
  }
  std::vector<std::string> parts;
  parts.reserve(reigns.size());
  for (const auto& [winner, from, to] : reigns) {
    parts.push_back(from == to ? fmt::format("{} at {}={}", winner, size, from)
                               : fmt::format("{} from {}={} to {}", winner, size, from, to));
  }
  return fmt::format("The fastest, within the model's error, is {}.", listed(parts, most_series_told));
}

/// The column along which the series lie, one at each of its values; empty if they do not.
std::string column_of_crossovers(const Sweep& sweep, const std::vector<Series>& all) {
  const std::string size = scale_column(sweep.columns).empty() ? size_column(sweep.columns) : "";
  std::set<std::string> sizes;
  for (const Series& series : all) {
    sizes.insert(value_of(series.front()->varied, size));
  }
  return all.size() > 1 && sizes.size() == all.size() && !sizes.contains("") ? size : "";
}

/// Which of several columns matter.
std::string effects_sentence(const Sweep& sweep) {
  std::vector<std::pair<double, std::string>> effects;
  for (const std::string& column : sweep.columns) {
    if (const std::optional<double> effect = effect_of(sweep.study, column, sweep.points)) {
      effects.emplace_back(*effect, column);
    }
  }
  std::ranges::sort(effects, std::greater());
  std::vector<std::string> parts;
  parts.reserve(effects.size());
  for (const auto& [effect, column] : effects) {
    parts.push_back(fmt::format("{} for {}", factor_text(1 + effect), column));
  }
  return parts.size() < 2
             ? ""
             : fmt::format("Changing one input alone gives a factor of up to {}.", listed(parts, parts.size()));
}

std::vector<std::string> sweep_sentences(const Sweep& sweep) {
  const std::string scale = scale_column(sweep.columns);
  const std::vector<Series> all = series_of(sweep.points);
  if (const std::string size = column_of_crossovers(sweep, all); !size.empty()) {
    return {crossover_sentence(sweep.study, size, all), effects_sentence(sweep)};
  }
  std::vector<std::string> sentences;
  for (const Series& series : std::span(all).first(std::min(all.size(), most_series_told))) {
    sentences.push_back(scale.empty() ? fastest_sentence(sweep.study, series)
                                      : scaling_sentence(sweep.study, scale, series));
  }
  if (all.size() > most_series_told) {
    sentences.push_back(fmt::format("The rows hold {} more series.", all.size() - most_series_told));
  }
  for (const Point& point : sweep.points) {
    if (all.empty() && point.baseline && sentences.size() < most_series_told) {
      sentences.push_back(fmt::format("With {}, it takes {}.", labels_text(point.varied), time_text(time_of(point))));
    }
  }
  if (const std::string effects = scale.empty() ? effects_sentence(sweep) : ""; !effects.empty()) {
    sentences.push_back(effects);
  }
  return sentences;
}

void note_idle_columns(Sweep& sweep) {
  for (const std::string& column : sweep.columns) {
    const std::optional<double> effect =
        column == mix_axis ? std::nullopt : effect_of(sweep.study, column, sweep.points);
    if (effect && *effect < least_effect) {
      sweep.unchanged.push_back(column);
      sweep.notes.push_back(
          fmt::format("Varying {} changed nothing{}: the job does not use it, or is limited elsewhere.", column,
                      *effect > 0 ? " but the fourth digit" : ""));
    }
  }
}

void note_capped_nics(Sweep& sweep) {
  std::map<std::pair<std::string, double>, std::set<double>> capped; // the ports' rates, by class and cap
  for (const Point& point : sweep.points) {
    if (point.finding.hardware && point.finding.hardware->switches > 0) {
      for (const NodeHardware& nodes : point.finding.hardware->classes) {
        if (nodes.nic_cap_bytes_per_s > 0) {
          capped[{nodes.name, nodes.nic_cap_bytes_per_s}].insert(nodes.nic_bandwidth_bytes_per_s);
        }
      }
    }
  }
  constexpr double least_loss = 1.1;
  for (const auto& [slot, ports] : capped) {
    if (const auto port = ports.upper_bound(slot.second * least_loss); port != ports.end()) {
      sweep.notes.push_back(
          fmt::format("On {}, PCIe caps the NIC at {:.0f} Gb/s, so a port of {:.0f} Gb/s cannot be filled.", slot.first,
                      slot.second / gigabit_per_s, *port / gigabit_per_s));
    }
  }
}

void note_failures(Sweep& sweep) {
  const auto failed = std::ranges::count_if(sweep.points, [](const Point& point) { return !point.finding.result; });
  if (failed > 0) {
    sweep.notes.push_back(fmt::format("{} of {} could not run.", failed, counted(std::ssize(sweep.points), "point")));
  }
}

void note_unsupported_calls(Sweep& sweep) {
  std::set<std::string> noted;
  for (const Point& point : sweep.points) {
    if (!point.finding.unsupported.empty() && noted.insert(point.trial.trace).second) {
      sweep.notes.push_back(unsupported_note(point.trial.trace, point.finding.unsupported));
    }
  }
}

void note_sizing(Sweep& sweep) {
  const bool differs = std::ranges::any_of(sweep.points, [&](const Point& point) {
    constexpr double slack = 0.001;
    return point.baseline &&
           std::abs(work_of(sweep.study, point) / work_of(sweep.study, sweep.points[*point.baseline]) - 1) > slack;
  });
  if (differs && !scales_weakly(sweep.study)) {
    sweep.notes.emplace_back(
        std::ranges::count(sweep.columns, "n") > 0
            ? "The matrices differ in size, so the points are compared by rate."
            : "Each point sized its matrix to its memory, so they are compared by rate. Give n to compare times.");
  }
}

} // namespace

void conclude(Sweep& sweep) {
  sweep.answer = sweep.search ? verdict_sentences(sweep.study, *sweep.search) : sweep_sentences(sweep);
  note_failures(sweep);
  note_unsupported_calls(sweep);
  note_idle_columns(sweep);
  note_capped_nics(sweep);
  note_sizing(sweep);
  if (sweep.search && sweep.study.has_example_prices) {
    sweep.notes.emplace_back("The prices and power are examples, not quotes. Put yours in a copy of the study.");
  }
}

} // namespace fabricast::study
