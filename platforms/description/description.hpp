#pragma once

#include <map>
#include <string>
#include <vector>

#include "platforms/description/values.hpp"
#include "platforms/platform.hpp"

namespace fabricast {

/// A part or a node class, as its files and settings have left it.
struct Entry {
  std::string name;
  std::string place; // where it was first declared
  Values values;
  std::vector<std::string> notes;

  int gpus() const { return static_cast<int>(values.number_or("gpu.count", values.has("gpu.part") ? 1 : 0)); }
};

/// One key and its value, from a file or from `--set`.
struct Assignment {
  const Key* key = nullptr;
  Value value;
  std::string scope; // a class or a fabric; empty for the whole machine
};

/// A machine as text describes it: each file, then each setting, changes what came before.
struct Description {
  std::string name;
  std::string summary;
  std::vector<std::string> files; // of the user's, that it was read from
  std::map<std::string, std::vector<Entry>> parts = {{"cpu", {}}, {"gpu", {}}, {"nic", {}}};
  Values common; // of the whole machine; a new class starts from these
  std::vector<Entry> classes;
  std::vector<PartitionSummary> partitions;
  std::shared_ptr<const FitRecord> fit; // null if it was never calibrated

  /// Parts are swapped first, so that the other assignments refine the new part.
  void assign(std::vector<Assignment> assignments);
  const Entry& part(const std::string& section, const std::string& part_name) const;
};

/// The names of parts, classes or partitions.
template <class Named>
std::vector<std::string> names_in(const std::vector<Named>& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const Named& item : items) {
    names.push_back(item.name);
  }
  return names;
}

/// How a file spells each Origin but the last.
const std::vector<std::string>& origin_words();

/// Whether `--platform` names a SimGrid XML file, which has no description.
bool is_simgrid_file(const std::string& name_or_path);

/// Reads a built-in machine or a TOML file, with the parts catalog and all that it extends.
Description read_description(const std::string& name_or_path);

/// The same for a file that is not on disk.
Description read_description_text(std::string_view text, const std::string& path);

/// The machine that `--platform` names, under each "KEY=VALUE" of `settings`.
Description read_description(const std::string& name_or_path, const std::vector<std::string>& settings);

/// Reads `--set [CLASS.]KEY=VALUE`.
Assignment parse_setting(const std::string& setting);
std::vector<Assignment> parse_settings(const std::vector<std::string>& settings);

} // namespace fabricast
