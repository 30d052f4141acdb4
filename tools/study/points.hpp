#pragma once

#include "tools/study/study.hpp"
#include "tools/study/trial.hpp"

namespace fabricast::study {

/// One run of a study, and a row of its table.
struct Point {
  Inputs varied; // the label of its step on each axis
  Trial trial;
  double weight = 1; // in a mix

  Finding finding;
  std::optional<std::size_t> baseline; // the point that it is compared with; none if it could not run
  double speedup = 0, efficiency = 0;
};

/// Every point, not yet run, in the order of the axes. Throws InputError.
std::vector<Point> points_of(const Study& study);

/// The names of the axes that any point has, in the order in which they appear.
std::vector<std::string> columns_of(const std::vector<Point>& points);

/// The column that sizes the job, such as `nodes`; empty if none does.
std::string scale_column(const std::vector<std::string>& columns);

/// The indices of points that differ only in the `ignored` columns. The groups follow their first points.
std::vector<std::vector<std::size_t>> groups_ignoring(const std::vector<Point>& points,
                                                      const std::vector<std::string>& ignored);

/// Labels without those of some columns.
Inputs without(Inputs varied, const std::vector<std::string>& ignored);

/// "B710 nodes=4": a case by its name alone, and any other label with its column.
std::string labels_text(const Inputs& varied);

bool scales_weakly(const Study& study);

} // namespace fabricast::study
