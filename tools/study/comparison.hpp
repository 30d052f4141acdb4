#pragma once

#include "tools/study/points.hpp"

namespace fabricast::study {

/// Where the platform is not fitted: the median distance from a packet-level simulator, in docs/validation.md.
inline constexpr double usual_model_error = 0.07;

/// The part of a predicted time within which a difference means nothing.
double model_error(const Study& study, const Result& result);

/// Of a point that ran: its mean over `--seeds`.
Seconds time_of(const Point& point);

/// What a point that ran gets done, in any unit. It is 1 unless the problem was sized to the job, by weak scaling or to
/// fill the memory, or is a matrix whose order is varied; then only rates can be compared.
double work_of(const Study& study, const Point& point);

/// The column that sizes the problem, if other choices are to be compared at each of its values; else empty.
std::string size_column(const std::vector<std::string>& columns);

/// Gives each point that ran its baseline, speed-up and efficiency. The baseline is the first to run of its scaling
/// series, or else of its workload.
void compare(const Study& study, std::vector<Point>& points);

/// The most that a column changed any time or rate by, as a fraction; none if no two points that ran differ in it
/// alone.
std::optional<double> effect_of(const Study& study, const std::string& column, const std::vector<Point>& points);

} // namespace fabricast::study
