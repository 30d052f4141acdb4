#pragma once

#include "tools/lessons/calculator.hpp"
#include "tools/study/points.hpp"

namespace fabricast::lessons {

/// Defines the functions that calculate and print.
void define_arithmetic(Calculator& calculator);

/// Defines `at`, `given`, `route` and `topology` for some points, which have all run.
void define_runs(Calculator& calculator, const std::vector<study::Point>& points);

/// What a formula sees of a point that has run.
Record record_of(const study::Point& point);

/// The quantity that a point's label stands for, in base units; none for a text, or the name of a case.
std::optional<double> quantity_of(const study::Point& point, const study::Input& label);

} // namespace fabricast::lessons
