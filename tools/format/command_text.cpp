#include "tools/format/command_text.hpp"

#include "tools/format/text.hpp"

namespace fabricast {

std::vector<std::string> command_words(std::vector<std::string> command, const Job& job) {
  for (const auto& [name, value] : job.options.values) {
    add_option_words(command, name, value);
  }
  for (const std::string& setting : job.settings) {
    add_option_words(command, set_parameter().name, setting);
  }
  return command;
}

void add_option_words(std::vector<std::string>& words, const std::string& name, const std::string& value) {
  if (value.starts_with('-')) { // alone, it would be taken for an option
    words.push_back("--" + name + "=" + value);
  } else {
    words.insert(words.end(), {"--" + name, value});
  }
}

std::string command_text(const std::vector<std::string>& words) {
  return words.empty() ? "" : "fabricast " + shell_line(words);
}

} // namespace fabricast
