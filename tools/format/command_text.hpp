#pragma once

#include "tools/job.hpp"

namespace fabricast {

/// The words that follow the program's name: those of `command`, then the job's options.
std::vector<std::string> command_words(std::vector<std::string> command, const Job& job);

/// Adds "--NAME VALUE" to them, in the form that reads back as it was meant.
void add_option_words(std::vector<std::string>& words, const std::string& name, const std::string& value);

/// With the program's name in front, to paste into a shell. Empty if there are no words.
std::string command_text(const std::vector<std::string>& words);

} // namespace fabricast
