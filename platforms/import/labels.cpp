#include "platforms/import/labels.hpp"

#include <algorithm>
#include <map>

#include "sim/errors.hpp"

namespace fabricast::importing {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::size_t most_labels = 1024;

struct Line {
  std::string_view label, rest;
  bool is_of_host = false;
};

/// "LABEL: REST", where the label is made of `letters`.
Line split_at_colon(std::string_view line, std::string_view letters) {
  const std::size_t start = line.find_first_not_of(' ');
  const std::size_t colon = line.find_first_not_of(letters, start);
  if (colon == std::string_view::npos || colon == start || line[colon] != ':' ||
      (colon + 1 < line.size() && line[colon + 1] != ' ')) {
    return {"", line};
  }
  return {line.substr(start, colon - start), line.substr(std::min(colon + 2, line.size()))};
}

Line split_rank(std::string_view line) {
  constexpr std::string_view tag_end = "]<stdout>:";
  if (const std::size_t end = line.starts_with('[') ? line.find(tag_end) : line.npos; end != line.npos) {
    return {line.substr(1, end - 1), line.substr(end + tag_end.size())};
  }
  if (line.starts_with("[0] ") || line == "[0]") { // any other number may be a port in ibnetdiscover
    return {"0", line.substr(std::min<std::size_t>(4, line.size()))};
  }
  return split_at_colon(line, digits);
}

/// A host's name has a digit, which tells it from the name of a field.
Line split_label(std::string_view line) {
  if (const Line ranked = split_rank(line); !ranked.label.empty()) {
    return ranked;
  }
  const Line named = split_at_colon(line, "abcdefghijklmnopqrstuvwxyz0123456789-_.");
  return named.label.find_first_of(digits) != line.npos ? Line{named.label, named.rest, true} : Line{"", line};
}

} // namespace

std::string_view without_rank(std::string_view line) {
  return split_rank(line).rest;
}

std::vector<LabelledOutput> labelled_outputs(const Document& document) {
  std::ptrdiff_t majority = 0;
  for (const std::string_view line : document.lines()) {
    majority += trimmed(line).empty() ? 0 : (split_label(line).label.empty() ? -1 : 1);
  }
  if (majority <= 0) {
    return {};
  }
  std::vector<LabelledOutput> outputs(1);
  std::map<std::string_view, std::size_t> numbers = {{"", 0}};
  for (const std::string_view text : document.lines()) {
    const auto [label, rest, is_of_host] = split_label(text);
    const auto [entry, is_new] = numbers.try_emplace(label, outputs.size());
    if (is_new && outputs.size() > most_labels) {
      throw InputError("{}: a file may hold the output of at most {} tasks or hosts; one of each class is enough",
                       document.name(), most_labels);
    }
    if (is_new) {
      outputs.push_back({std::string(label), "", is_of_host});
    }
    outputs[entry->second].text.append(rest).push_back('\n');
  }
  return outputs;
}

} // namespace fabricast::importing
