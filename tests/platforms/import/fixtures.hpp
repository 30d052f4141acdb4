#pragma once

#include <filesystem>

#include <boost/algorithm/string/replace.hpp>

#include "platforms/import/import.hpp"
#include "tests/support.hpp"

namespace fabricast::test {

using Texts = std::vector<std::string>;
using boost::replace_all_copy;

inline const std::filesystem::path fixture_folder = FABRICAST_SOURCE_DIR "/tests/platforms/import/fixtures";

inline std::string fixture(const std::string& name) {
  return importing::read_source(fixture_folder / name).files.front().text;
}

/// The texts are called a, b, c and so on in messages.
inline ImportedMachine import_texts(const Texts& texts, const ImportWishes& wishes = {}) {
  std::vector<importing::Source> sources;
  for (const std::string& text : texts) {
    const std::string name(1, static_cast<char>('a' + sources.size()));
    sources.push_back({name, {{name, text}}});
  }
  return import_machine(sources, wishes);
}

inline std::string refusal_of(const Texts& texts, const ImportWishes& wishes = {}) {
  return refusal([&] { import_texts(texts, wishes); });
}

/// For each class "NAME NODES SOCKETS CORES GPUS NICS", with 0 nodes for as many as asked for.
inline std::string shape_of(const ImportedMachine& machine) {
  std::string shape;
  for (const ClassSummary& each : machine.summary.classes) {
    shape += fmt::format("{}{} {} {} {} {} {}", shape.empty() ? "" : "; ", each.name, each.count.value_or(0),
                         each.sockets, each.cores, each.gpus, each.nics);
  }
  return shape;
}

inline std::string paths_of(const ImportedMachine& machine, std::size_t device) {
  std::string row;
  for (const std::string& path : machine.summary.matrix.paths.at(device)) {
    row += (row.empty() ? "" : " ") + path;
  }
  return row;
}

} // namespace fabricast::test
