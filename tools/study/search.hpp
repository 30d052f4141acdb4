#pragma once

#include "tools/study/notebook.hpp"
#include "tools/study/points.hpp"

namespace fabricast::study {

/// A choice that a planner could make: the points that differ only in their seed, or in their workload of a mix.
struct Candidate {
  std::string name;
  Inputs varied;
  std::vector<std::size_t> points;
  Seconds time_s = 0;           // the mean over seeds; of a mix, the weighted sum
  Seconds same_work_time_s = 0; // for the first candidate's problem, if each sizes its own; it ranks them
  double error = 0;             // of the model, as a fraction of the time
  std::optional<Hardware> hardware;
  int nodes = 0;
  std::optional<double> cost, power_w, energy_j;
  bool on_front = false; // no other is as good in each of time, cost and energy, and better in one
};

enum class Goal { fastest, cheapest_in_time, fastest_in_budget };

/// Who wins a goal among some candidates.
struct Ranking {
  std::optional<std::size_t> winner; // none if no candidate meets the goal
  std::vector<std::size_t> ties;     // others that the model's error could make the winner
};

/// A ranking of the leading candidates, made again under other conditions.
struct Repeat {
  std::string kind; // seeds, scatter or assumptions
  std::string name;
  std::optional<std::size_t> winner;
  bool changes = false;         // the winner is another
  bool is_tie = false;          // but only within the model's error
  std::vector<Seconds> times_s; // of each contender; unlimited if it could not run
};

struct Verdict {
  Goal goal = Goal::fastest;
  Ranking ranking;
  std::vector<std::size_t> contenders; // that the repeats ran
  std::vector<Repeat> repeats;
};

struct Search {
  std::vector<Candidate> candidates; // those whose points all ran, in the order of the study
  std::vector<Verdict> verdicts;
};

/// Refuses goals that the study cannot answer, before anything runs.
void check_search(const Study& study);

bool has_search(const Study& study);

/// Ranks points that have run. It runs more of them to repeat the ranking.
Search search(const Study& study, const std::vector<Point>& points, Notebook& notebook, const Progress& progress);

/// The candidates on the front, the fastest first.
std::vector<std::size_t> front_of(const Search& search);

/// What `Goal::cheapest_in_time` minimises: the cost, or without prices the number of nodes.
double outlay_of(const Candidate& candidate);

/// Among the candidates whose indices are in `field`.
Ranking rank(const Study& study, Goal goal, const std::vector<Candidate>& candidates, std::vector<std::size_t> field);

} // namespace fabricast::study
