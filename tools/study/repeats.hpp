#pragma once

#include "tools/study/search.hpp"

namespace fabricast::study {

/// What `--repeat` asks for. Throws InputError.
std::vector<std::string> kinds_of_repeat(const Study& study);

/// Runs the winner and its nearest rivals again under other seeds, on scattered nodes, and at each end of the assumed
/// values that matter most, and notes in the verdict who wins each time.
void repeat_ranking(const Study& study, const std::vector<Point>& points, const std::vector<Candidate>& candidates,
                    Verdict& verdict, Notebook& notebook, const Progress& progress);

} // namespace fabricast::study
