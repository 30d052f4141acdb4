#include "tools/study/points.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "sim/errors.hpp"
#include "tools/series_jobs.hpp"
#include "tools/study/tuning.hpp"
#include "workloads/grid.hpp"

namespace fabricast::study {
namespace {

void check_count(std::size_t points) {
  if (points > most_points) {
    throw InputError("the study has more than {} points; vary fewer values, or split it", most_points);
  }
}

/// Every way through the axes. Open ones come last, since their values depend on the rest of the job.
class Expansion {
public:
  std::vector<Point> points;

  explicit Expansion(const Study& study) : mix_{std::string(mix_axis), study.mix} {
    std::vector<const Axis*> ahead = study.mix.empty() ? std::vector<const Axis*>() : std::vector{&mix_};
    push(study.axes, ahead);
    descend({.trial = with_inputs({}, study.job)}, ahead, {});
  }

private:
  const Axis mix_;

  static void push(const std::vector<Axis>& axes, std::vector<const Axis*>& ahead) {
    std::transform(axes.rbegin(), axes.rend(), std::back_inserter(ahead), [](const Axis& axis) { return &axis; });
  }

  void descend(const Point& point, std::vector<const Axis*> ahead, std::vector<std::string> open) {
    for (; !ahead.empty() && ahead.back()->steps.empty(); ahead.pop_back()) {
      open.push_back(ahead.back()->name);
    }
    if (ahead.empty()) {
      finish(point, open);
      return;
    }
    const Axis& axis = *ahead.back();
    ahead.pop_back();
    if (std::ranges::count(point.varied, axis.name, &Input::name) > 0) {
      throw InputError("{} is varied twice; list all its values in one place", axis.name);
    }
    for (const Step& step : axis.steps) {
      Point next{point.varied, with_inputs(point.trial, step.inputs), point.weight * step.weight};
      next.varied.push_back({axis.name, step.label});
      std::vector<const Axis*> inner = ahead;
      push(step.axes, inner);
      descend(next, std::move(inner), open);
    }
  }

  void finish(const Point& point, const std::vector<std::string>& open) {
    if (point.trial.job.workload.empty() && point.trial.trace.empty()) {
      throw InputError("the study names nothing to run; under [job], add workload = \"fft\" or trace = \"FILE\"");
    }
    check_count(points.size() + 1);
    if (open.empty()) {
      points.push_back(point);
      return;
    }
    if (!mix_.steps.empty()) {
      throw InputError("a mix needs the values of {} listed, since its workloads must share them", open.front());
    }
    std::vector<Axis> axes;
    Point untuned = point;
    for (const std::string& name : open) {
      axes.push_back(axis_over(name, values_to_try(name, point.trial)));
      untuned.varied.push_back({name, ""});
    }
    finish(untuned, {}); // the defaults, to compare with
    if (std::ranges::any_of(axes, [](const Axis& axis) { return axis.steps.empty(); })) {
      return;
    }
    std::vector<const Axis*> ahead;
    push(axes, ahead);
    descend(point, ahead, {});
  }
};

bool takes(const Trial& trial, const std::string& option) {
  const auto declares = [&](const Parameters& all) { return std::ranges::count(all, option, &Parameter::name) > 0; };
  return declares(job_parameters()) || declares(workload_of(trial).parameters);
}

/// Among several workloads, an option goes to those that take it.
void drop_foreign_options(std::vector<Point>& points) {
  std::set<std::string> taken;
  std::set<std::string> dropped;
  for (Point& point : points) {
    std::erase_if(point.trial.job.options.values, [&](const auto& option) {
      const bool is_foreign = !takes(point.trial, option.first);
      (is_foreign ? dropped : taken).insert(option.first);
      return is_foreign;
    });
  }
  for (const std::string& name : dropped) {
    if (!taken.contains(name)) {
      const Workload& workload = workload_of(points.front().trial);
      throw InputError("{} has no option '{}'; its own are: {}", workload.name, name,
                       fmt::join(names_of(workload.parameters), ", "));
    }
  }
}

/// The options in which the runs differ, after the three by which HPL names a run.
std::vector<std::string> columns_among(const std::vector<Case>& cases) {
  std::vector<std::string> columns = {"n", "nb", "grid"};
  for (const auto& option : cases.front().options.values) {
    const auto differs = [&](const Case& each) { return each.options.values.at(option.first) != option.second; };
    if (std::ranges::count(columns, option.first) == 0 && std::ranges::any_of(cases, differs)) {
      columns.push_back(option.first);
    }
  }
  return columns;
}

/// A point for each run of an HPL.dat. Runs that differ only in what the model leaves out are one.
void add_runs(const Point& point, bool is_in_mix, std::vector<Point>& points) {
  const SeriesJobs runs = jobs_of_series(point.trial.job);
  const std::vector<std::string> columns = is_in_mix ? std::vector<std::string>() : columns_among(runs.cases);
  std::set<std::map<std::string, std::string>> seen;
  for (std::size_t index = 0; index < runs.jobs.size(); ++index) {
    if (seen.insert(runs.cases[index].options.values).second) {
      Point& run = points.emplace_back(Point{point.varied, {runs.jobs[index]}, point.weight});
      for (const std::string& column : columns) {
        run.varied.push_back({column, runs.cases[index].options.values.at(column)});
      }
    }
  }
  if (is_in_mix && seen.size() > 1) {
    throw InputError("a workload of a mix is one run, and its HPL.dat has {}; leave one", seen.size());
  }
}

std::vector<Point> with_runs_of_inputs(std::vector<Point> asked, bool is_mix) {
  std::vector<Point> points;
  points.reserve(asked.size());
  for (Point& point : asked) {
    if (reads_input(point.trial.job)) {
      add_runs(point, is_mix, points);
    } else {
      points.push_back(std::move(point));
    }
    check_count(points.size());
  }
  return points;
}

/// Keeps the memory that each rank needs: a grid's three sides grow, or a matrix's two. A message stays as it is.
void grow_problem(Trial& trial, double factor) {
  Options& options = trial.job.options;
  for (const Parameter* parameter : workload_of(trial).parameters) {
    if (parameter->name == "n" && options.has(*parameter)) {
      options.values["n"] = fmt::format("{:.0f}", *options.number(*parameter) * std::sqrt(factor));
    } else if (parameter->name == "size") {
      std::vector<std::int64_t> sides = read_sides(options, *parameter, std::numeric_limits<int>::max());
      for (std::int64_t& side : sides) {
        side = std::llround(side * std::cbrt(factor));
      }
      options.values["size"] = fmt::format("{}", fmt::join(sides, "x"));
    }
  }
}

void scale_weakly(std::vector<Point>& points) {
  const std::string column = scale_column(columns_of(points));
  if (column.empty()) {
    throw InputError("weak scaling needs a size of job to vary, as in --vary nodes=1..64x2");
  }
  const auto count_at = [&](std::size_t index) {
    const std::string label = value_of(points[index].varied, column);
    return label.empty() ? 1 : std::max(1.0, parse_quantity(label, Dimension::count));
  };
  for (const std::vector<std::size_t>& series : groups_ignoring(points, {column})) {
    for (const std::size_t index : series) {
      grow_problem(points[index].trial, count_at(index) / count_at(series.front()));
    }
  }
}

} // namespace

std::vector<Point> points_of(const Study& study) {
  check_options(study.options, study_parameters());
  std::vector<Point> points = Expansion(study).points;
  drop_foreign_options(points);
  points = with_runs_of_inputs(std::move(points), !study.mix.empty());
  if (scales_weakly(study)) {
    scale_weakly(points);
  }
  return points;
}

std::vector<std::string> columns_of(const std::vector<Point>& points) {
  std::vector<std::string> columns;
  for (const Point& point : points) {
    auto place = columns.begin(); // a new column follows the one before it in this point
    for (const Input& label : point.varied) {
      const auto known = std::ranges::find(columns, label.name);
      place = std::next(known != columns.end() ? known : columns.insert(place, label.name));
    }
  }
  std::stable_partition(columns.begin(), columns.end(), [](const std::string& name) { return name != mix_axis; });
  return columns;
}

std::string scale_column(const std::vector<std::string>& columns) {
  for (const char* name : {"nodes", "ranks", "ranks-per-node"}) {
    if (std::ranges::count(columns, name) > 0) {
      return name;
    }
  }
  return "";
}

std::vector<std::vector<std::size_t>> groups_ignoring(const std::vector<Point>& points,
                                                      const std::vector<std::string>& ignored) {
  std::vector<std::vector<std::size_t>> groups;
  std::map<std::string, std::size_t> numbers;
  for (std::size_t index = 0; index < points.size(); ++index) {
    const auto [number, is_new] =
        numbers.try_emplace(inputs_text(without(points[index].varied, ignored)), groups.size());
    (is_new ? groups.emplace_back() : groups[number->second]).push_back(index);
  }
  return groups;
}

Inputs without(Inputs varied, const std::vector<std::string>& ignored) {
  std::erase_if(varied, [&](const Input& label) { return std::ranges::count(ignored, label.name) > 0; });
  return varied;
}

std::string labels_text(const Inputs& varied) {
  const std::string name = value_of(varied, case_axis);
  const std::string rest = inputs_text(without(varied, {std::string(case_axis)}));
  const std::string text = name + (name.empty() || rest.empty() ? "" : " ") + rest;
  return text.empty() ? "the default" : text;
}

bool scales_weakly(const Study& study) {
  return study.options.choice_index(study_option().scaling) == 1U;
}

} // namespace fabricast::study
