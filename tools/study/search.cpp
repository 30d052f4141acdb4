#include "tools/study/search.hpp"

#include <algorithm>
#include <numeric>

#include "sim/errors.hpp"
#include "tools/study/comparison.hpp"
#include "tools/study/costs.hpp"
#include "tools/study/repeats.hpp"

namespace fabricast::study {
namespace {

std::string workload_name(const Point& point) {
  return value_of(point.varied, mix_axis) + "/" + point.finding.result->workload;
}

void add_costs(const Study& study, Candidate& candidate) {
  candidate.cost = total_of(study.prices, "prices", candidate.hardware, candidate.varied);
  candidate.power_w = total_of(study.power_w, "power", candidate.hardware, candidate.varied);
  if (candidate.power_w) {
    candidate.energy_j = *candidate.power_w * candidate.same_work_time_s;
  }
}

std::vector<Candidate> candidates_of(const Study& study, const std::vector<Point>& points) {
  const std::vector<std::string> pooled = {std::string(mix_axis), "seed"};
  std::vector<Candidate> candidates;
  std::map<std::string, double> first_work;
  for (const std::vector<std::size_t>& group : groups_ignoring(points, pooled)) {
    if (std::ranges::any_of(group, [&](std::size_t index) { return !points[index].finding.result; })) {
      continue;
    }
    Candidate candidate{.varied = without(points[group.front()].varied, pooled), .points = group};
    candidate.name = labels_text(candidate.varied);
    const double seeds = static_cast<double>(group.size()) / std::max<std::size_t>(1, study.mix.size());
    for (const std::size_t index : group) {
      const Point& point = points[index];
      const double work = work_of(study, point);
      const Seconds time = point.weight * time_of(point) / seeds;
      candidate.time_s += time;
      candidate.same_work_time_s += time * (first_work.try_emplace(workload_name(point), work).first->second / work);
      candidate.error = std::max(candidate.error, model_error(study, *point.finding.result));
      if (point.finding.result->nodes > candidate.nodes) { // the machine must hold the largest job of a mix
        candidate.nodes = point.finding.result->nodes;
        candidate.hardware = point.finding.hardware;
      }
    }
    add_costs(study, candidate);
    candidates.push_back(std::move(candidate));
  }
  return candidates;
}

std::array<double, 3> merits_of(const Candidate& candidate) {
  return {candidate.same_work_time_s, outlay_of(candidate), candidate.energy_j.value_or(0)};
}

/// In this order only an earlier candidate can beat a later one, and then so does one on the front.
void mark_front(std::vector<Candidate>& candidates, std::vector<std::size_t> field) {
  std::ranges::stable_sort(field, {}, [&](std::size_t index) { return merits_of(candidates[index]); });
  std::vector<std::array<double, 3>> front;
  for (const std::size_t index : field) {
    const std::array<double, 3> own = merits_of(candidates[index]);
    candidates[index].on_front = std::ranges::none_of(
        front, [&](const auto& other) { return other != own && other[1] <= own[1] && other[2] <= own[2]; });
    if (candidates[index].on_front) {
      front.push_back(own);
    }
  }
}

Ranking rank_by_time(const std::vector<Candidate>& candidates, std::vector<std::size_t> field) {
  std::ranges::stable_sort(field, {}, [&](std::size_t index) { return merits_of(candidates[index]); });
  Ranking ranking;
  for (const std::size_t index : field) {
    const Candidate& best = candidates[field.front()];
    const Candidate& other = candidates[index];
    if (!ranking.winner) {
      ranking.winner = index;
    } else if (other.same_work_time_s <= best.same_work_time_s * (1 + std::max(best.error, other.error))) {
      ranking.ties.push_back(index);
    }
  }
  return ranking;
}

Ranking rank_by_outlay(const std::vector<Candidate>& candidates, std::vector<std::size_t> field, Seconds target) {
  std::ranges::stable_sort(
      field, {}, [&](std::size_t index) { return std::pair(outlay_of(candidates[index]), candidates[index].time_s); });
  Ranking ranking;
  for (const std::size_t index : field) {
    const Candidate& other = candidates[index];
    const Candidate* best = ranking.winner ? &candidates[*ranking.winner] : nullptr;
    if (best == nullptr && other.time_s <= target) {
      ranking.winner = index;
    } else if (best == nullptr
                   ? other.time_s <= target * (1 + other.error)
                   : outlay_of(other) == outlay_of(*best) && other.time_s <= best->time_s * (1 + other.error)) {
      ranking.ties.push_back(index);
    }
  }
  return ranking;
}

} // namespace

bool has_search(const Study& study) {
  return study.searches || study.options.has(study_option().target_time) || study.options.has(study_option().budget);
}

void check_search(const Study& study) {
  if (study.options.has(study_option().budget) && study.prices.rates.empty()) {
    throw InputError("a budget needs prices; put a [prices] table in a study file");
  }
  kinds_of_repeat(study);
}

std::vector<std::size_t> front_of(const Search& search) {
  std::vector<std::size_t> front;
  for (std::size_t index = 0; index < search.candidates.size(); ++index) {
    if (search.candidates[index].on_front) {
      front.push_back(index);
    }
  }
  std::ranges::stable_sort(front, {}, [&](std::size_t index) { return merits_of(search.candidates[index]); });
  return front;
}

double outlay_of(const Candidate& candidate) {
  return candidate.cost.value_or(candidate.nodes);
}

Ranking rank(const Study& study, Goal goal, const std::vector<Candidate>& candidates, std::vector<std::size_t> field) {
  if (goal == Goal::cheapest_in_time) {
    return rank_by_outlay(candidates, std::move(field), *study.options.number(study_option().target_time));
  }
  if (goal == Goal::fastest_in_budget) {
    const double budget = *study.options.number(study_option().budget);
    std::erase_if(field, [&](std::size_t index) { return outlay_of(candidates[index]) > budget; });
  }
  return rank_by_time(candidates, std::move(field));
}

Search search(const Study& study, const std::vector<Point>& points, Notebook& notebook, const Progress& progress) {
  Search found{candidates_of(study, points)};
  std::vector<std::size_t> field(found.candidates.size());
  std::iota(field.begin(), field.end(), 0);
  mark_front(found.candidates, field);
  if (study.options.has(study_option().target_time)) {
    found.verdicts.push_back({Goal::cheapest_in_time});
  }
  if (study.options.has(study_option().budget)) {
    found.verdicts.push_back({Goal::fastest_in_budget});
  }
  if (found.verdicts.empty()) {
    found.verdicts.push_back({Goal::fastest});
  }
  for (Verdict& verdict : found.verdicts) {
    verdict.ranking = rank(study, verdict.goal, found.candidates, field);
    repeat_ranking(study, points, found.candidates, verdict, notebook, progress);
  }
  return found;
}

} // namespace fabricast::study
