#pragma once

#include "tools/study/sweep.hpp"

namespace fabricast::study {

/// Puts the answer and the notes of a sweep that has run into plain sentences.
void conclude(Sweep& sweep);

/// Those of a search.
std::vector<std::string> verdict_sentences(const Study& study, const Search& search);

} // namespace fabricast::study
