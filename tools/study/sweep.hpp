#pragma once

#include "tools/study/notebook.hpp"
#include "tools/study/points.hpp"
#include "tools/study/search.hpp"

namespace fabricast::study {

/// A study that has run. docs/studies.md describes its JSON.
struct Sweep {
  Study study;
  std::vector<Point> points;
  std::vector<std::string> columns;   // the names of the axes
  std::vector<std::string> unchanged; // those that made no difference
  std::optional<Search> search;
  std::vector<std::string> answer, notes; // in plain sentences

  std::string command, output; // if it was typed, and written
  std::size_t reused = 0;      // runs that an earlier command had finished
};

/// Runs every point in memory, on all cores. One that cannot run is recorded with its cause; if none can, or the study
/// itself is wrong, it throws InputError.
Sweep run_study(const Study& study, const Progress& progress = no_progress);

/// The same for some of a study's points, without running what the notebook already has. They may all fail.
Sweep run_points(const Study& study, std::vector<Point> points, Notebook& notebook, const Progress& progress);

/// Throws InputError if no point ran.
void check_some_ran(const Sweep& sweep);

/// A comparison for the screen.
std::string as_text(const Sweep& sweep);
std::string as_json(const Sweep& sweep);
/// A row for each point.
std::string as_csv(const Sweep& sweep);

} // namespace fabricast::study
