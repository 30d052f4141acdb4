#include "tools/study/repeats.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <boost/tokenizer.hpp>

#include "platforms/input.hpp"
#include "platforms/options.hpp"
#include "tools/seeds.hpp"
#include "tools/study/comparison.hpp"
#include "tools/study/doubts.hpp"

namespace fabricast::study {
namespace {

constexpr std::size_t most_contenders = 4;
constexpr int other_seeds = 3;
constexpr int scatterings = 2;
constexpr std::size_t most_doubts = 4;
constexpr std::int64_t seed_stride = 10'000; // beyond any run of --seeds

struct Scenario {
  std::string kind, name;
  std::function<Trial(const Point&)> change;
};

/// The winner first. Its rivals are those that would win if it were gone, and for a target the cheaper ones that come
/// nearest to it. Each differs in time or outlay from those before it, since a twin would show nothing new.
std::vector<std::size_t> contenders_for(const Study& study, Goal goal, const std::vector<Candidate>& candidates) {
  std::vector<std::size_t> field(candidates.size());
  std::iota(field.begin(), field.end(), 0);
  std::vector<std::size_t> contenders;
  const auto take = [&](const std::vector<std::size_t>& among, Goal by) {
    const std::optional<std::size_t> next = rank(study, by, candidates, among).winner;
    if (next) {
      contenders.push_back(*next);
      std::erase_if(field, [&](std::size_t index) {
        return candidates[index].time_s == candidates[*next].time_s &&
               outlay_of(candidates[index]) == outlay_of(candidates[*next]);
      });
    }
    return next.has_value();
  };
  if (take(field, goal) && goal == Goal::cheapest_in_time) {
    std::vector<std::size_t> cheaper = field;
    std::erase_if(cheaper, [&](std::size_t index) {
      return outlay_of(candidates[index]) >= outlay_of(candidates[contenders.front()]);
    });
    take(cheaper, Goal::fastest);
  }
  while (contenders.size() < most_contenders && take(field, goal)) {
  }
  return contenders;
}

Trial reseeded(const Point& point, int turn) {
  Trial trial = point.trial;
  trial.job.options = with_later_seed(trial.job.options, turn * seed_stride);
  return trial;
}

/// A job that chose another placement keeps it.
Trial scattered(const Point& point, int turn) {
  return point.finding.result->placement == "block"
             ? with_inputs(reseeded(point, turn), {{option().placement.name, "random"}})
             : point.trial;
}

/// Classes may assume different values, so each point goes to the end of its own range.
Trial at_end(const Point& point, const std::string& key, std::size_t end) {
  Trial trial = point.trial;
  for (const Assumption& assumed : point.finding.assumed) {
    const Parameter& parameter = parameter_of(assumed.key);
    const std::vector<std::string> ends =
        parameter.name == key ? plausible_ends(assumed.key, assumed.value) : std::vector<std::string>();
    for (std::size_t index = 0; index < ends.size(); ++index) {
      const bool is_higher =
          parameter.dimension ? parameter.parse_number(ends[index]) > parameter.parse_number(assumed.value) : index > 0;
      if (is_higher == (end > 0)) {
        trial = with_inputs(trial, {{assumed.key, ends[index]}});
      }
    }
  }
  return trial;
}

std::vector<std::string> keys_in_doubt(const Study& study, const std::vector<const Point*>& points) {
  std::vector<Doubt> doubts;
  for (const Point* point : points) {
    std::ranges::move(doubts_of(point->finding), std::back_inserter(doubts));
  }
  std::ranges::stable_sort(doubts, std::greater(), &Doubt::reach);
  std::vector<std::string> keys;
  for (const Doubt& doubt : doubts) {
    const std::string& key = parameter_of(doubt.key).name;
    if (keys.size() < most_doubts && std::ranges::count(keys, key) == 0 && !study.ranges.contains(key)) {
      keys.push_back(key);
    }
  }
  return keys;
}

/// Named by what it sets, if that is the same for every point that it touches. Empty if it touches none.
std::string name_of_end(const std::vector<const Point*>& points, const std::string& key, std::size_t end) {
  const std::string vague = key + (end > 0 ? " high" : " low");
  std::string name;
  for (const Point* point : points) {
    const std::vector<std::string> settings = at_end(*point, key, end).job.settings;
    if (settings != point->trial.job.settings) {
      name = name.empty() || name == settings.back() ? settings.back() : vague;
    }
  }
  return name;
}

std::vector<Scenario> scenarios_of(const Study& study, const std::string& kind,
                                   const std::vector<const Point*>& points) {
  std::vector<Scenario> scenarios;
  for (int turn = 1; kind == "seeds" && turn <= other_seeds; ++turn) {
    scenarios.push_back(
        {kind, fmt::format("other seed {}", turn), [=](const Point& at) { return reseeded(at, turn); }});
  }
  for (int turn = 1; kind == "scatter" && turn <= scatterings; ++turn) {
    scenarios.push_back(
        {kind, fmt::format("scattered nodes {}", turn), [=](const Point& at) { return scattered(at, turn); }});
  }
  if (kind != "assumptions") {
    return scenarios;
  }
  for (const auto& [key, values] : study.ranges) {
    for (const std::string& value : values) {
      const Inputs set = {{key, value}};
      scenarios.push_back({kind, inputs_text(set), [=](const Point& at) { return with_inputs(at.trial, set); }});
    }
  }
  for (const std::string& key : keys_in_doubt(study, points)) {
    for (const std::size_t end : {0, 1}) {
      if (const std::string name = name_of_end(points, key, end); !name.empty()) {
        scenarios.push_back({kind, name, [=](const Point& at) { return at_end(at, key, end); }});
      }
    }
  }
  return scenarios;
}

/// Takes one finding for each point of the candidate from `next`. Says whether they all ran.
bool retime(const Study& study, const std::vector<Point>& points, Candidate& candidate,
            std::vector<Finding>::const_iterator& next) {
  Seconds before = 0;
  Seconds after = 0;
  for (const std::size_t index : candidate.points) {
    const Point& point = points[index];
    const Point again{.varied = point.varied, .trial = point.trial, .finding = *next++};
    before += point.weight * time_of(point);
    after += again.finding.result ? point.weight * time_of(again) * work_of(study, point) / work_of(study, again)
                                  : unlimited;
  }
  const double factor = after == before ? 1 : after / before;
  candidate.time_s *= factor;
  candidate.same_work_time_s *= factor;
  return std::isfinite(factor);
}

/// A winner that is new only within the model's error is a tie, and so is a target missed or met by that little.
bool is_tie(const Study& study, const Verdict& verdict, const std::vector<Candidate>& again, const Ranking& ranking) {
  if (std::ranges::count(ranking.ties, verdict.ranking.winner) > 0) {
    return true;
  }
  if (verdict.goal != Goal::cheapest_in_time || !ranking.winner) {
    return false;
  }
  const Candidate& now = again[*ranking.winner];
  return outlay_of(now) < outlay_of(again[*verdict.ranking.winner]) &&
         now.time_s * (1 + now.error) > *study.options.number(study_option().target_time);
}

} // namespace

std::vector<std::string> kinds_of_repeat(const Study& study) {
  const std::vector<std::string> known = {"seeds", "scatter", "assumptions", "none"};
  const std::string text = *study.options.text(study_option().repeat);
  std::vector<std::string> kinds;
  for (const std::string& word : boost::tokenizer(text, boost::char_separator<char>(", "))) {
    kinds.push_back(known[located("repeat", [&] { return find_name("value", word, known); })]);
  }
  std::erase(kinds, "none");
  return kinds;
}

void repeat_ranking(const Study& study, const std::vector<Point>& points, const std::vector<Candidate>& candidates,
                    Verdict& verdict, Notebook& notebook, const Progress& progress) {
  const std::vector<std::string> kinds = kinds_of_repeat(study);
  const std::vector<std::size_t> contenders = contenders_for(study, verdict.goal, candidates);
  if (kinds.empty() || contenders.size() < (verdict.goal == Goal::cheapest_in_time ? 1 : 2)) {
    return;
  }
  verdict.contenders = contenders;
  std::vector<const Point*> leading;
  for (const std::size_t contender : contenders) {
    for (const std::size_t index : candidates[contender].points) {
      leading.push_back(&points[index]);
    }
  }
  std::vector<Trial> trials;
  for (const std::string& kind : kinds) {
    for (const Scenario& scenario : scenarios_of(study, kind, leading)) {
      verdict.repeats.push_back({scenario.kind, scenario.name});
      for (const Point* point : leading) {
        trials.push_back(scenario.change(*point));
      }
    }
  }
  const std::vector<Finding> findings = notebook.run("repeating the ranking", trials, progress);
  auto next = findings.begin();
  std::vector<Candidate> again = candidates;
  for (Repeat& repeat : verdict.repeats) {
    std::vector<std::size_t> field;
    for (const std::size_t contender : contenders) {
      if (retime(study, points, again[contender] = candidates[contender], next)) {
        field.push_back(contender);
      }
      repeat.times_s.push_back(again[contender].time_s);
    }
    const Ranking ranking = rank(study, verdict.goal, again, field);
    repeat.winner = ranking.winner;
    repeat.changes = ranking.winner != verdict.ranking.winner;
    repeat.is_tie = repeat.changes && is_tie(study, verdict, again, ranking);
  }
  // Conditions under which nothing can run say nothing about the ranking.
  std::erase_if(verdict.repeats, [](const Repeat& repeat) { return std::ranges::min(repeat.times_s) == unlimited; });
}

} // namespace fabricast::study
