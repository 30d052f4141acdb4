#include "tools/study/sweep.hpp"

#include <algorithm>

#include "sim/errors.hpp"
#include "tools/study/comparison.hpp"
#include "tools/study/conclusions.hpp"

namespace fabricast::study {

Sweep run_points(const Study& study, std::vector<Point> points, Notebook& notebook, const Progress& progress) {
  std::vector<Trial> trials;
  std::ranges::transform(points, std::back_inserter(trials), &Point::trial);
  std::vector<Finding> findings = notebook.run("points", trials, progress);
  for (std::size_t index = 0; index < points.size(); ++index) {
    points[index].finding = std::move(findings[index]);
  }
  compare(study, points);
  Sweep sweep{study, std::move(points)};
  sweep.columns = columns_of(sweep.points);
  if (has_search(study)) {
    sweep.search = search(study, sweep.points, notebook, progress);
  }
  conclude(sweep);
  return sweep;
}

void check_some_ran(const Sweep& sweep) {
  if (std::ranges::any_of(sweep.points, [](const Point& point) { return point.finding.result.has_value(); })) {
    return;
  }
  const Point& first = sweep.points.front();
  const std::string message =
      fmt::format("no point could run; the first, {}: {}", labels_text(first.varied), first.finding.error);
  if (first.finding.may_pass_later) {
    throw std::runtime_error(message);
  }
  throw InputError(message);
}

Sweep run_study(const Study& study, const Progress& progress) {
  check_search(study);
  Notebook notebook;
  Sweep sweep = run_points(study, points_of(study), notebook, progress);
  check_some_ran(sweep);
  return sweep;
}

} // namespace fabricast::study
