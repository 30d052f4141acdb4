#include "platforms/description/description.hpp"

#include <algorithm>
#include <filesystem>

#include <boost/algorithm/string/trim.hpp>

#include "platforms/input.hpp"

namespace fabricast {
namespace {

bool swaps_a_part(const Assignment& assignment) {
  return assignment.key->parameter.name.ends_with(".part");
}

/// The class called `scope`, or else the classes on the fabric of that name.
std::vector<Entry*> classes_named(std::vector<Entry>& classes, const std::string& scope) {
  std::vector<Entry*> on_fabric;
  for (Entry& entry : classes) {
    if (same_name(entry.name, scope)) {
      return {&entry};
    }
    if (same_name(entry.values.text("fabric.name"), scope)) {
      on_fabric.push_back(&entry);
    }
  }
  if (on_fabric.empty()) {
    throw InputError(unknown_name("class", scope, names_in(classes)));
  }
  return on_fabric;
}

void assign_one(Description& description, const Assignment& assignment) {
  const auto& [key, value, scope] = assignment;
  if (swaps_a_part(assignment)) {
    description.part(key->section(), value.text);
  }
  if (!scope.empty()) {
    if (key->owner == Owner::machine) {
      throw InputError("{} belongs to the whole machine, not to '{}'", key->parameter.name, scope);
    }
    for (Entry* entry : classes_named(description.classes, scope)) {
      entry->values.set(*key, value);
    }
    return;
  }
  // Changing the GPUs of a mixed machine must not put GPUs into its CPU nodes.
  const bool gpu_classes_only = key->section() == "gpu" && std::ranges::any_of(description.classes, &Entry::gpus);
  for (Entry& entry : description.classes) {
    if (!gpu_classes_only || entry.gpus() > 0) {
      entry.values.set(*key, value);
    }
  }
  if (!gpu_classes_only) {
    description.common.set(*key, value);
  }
}

} // namespace

void Description::assign(std::vector<Assignment> assignments) {
  std::stable_partition(assignments.begin(), assignments.end(), swaps_a_part);
  for (const Assignment& assignment : assignments) {
    located(assignment.value.place, [&] { assign_one(*this, assignment); });
  }
}

const Entry& Description::part(const std::string& section, const std::string& part_name) const {
  const std::vector<Entry>& known = parts.at(section);
  return known[find_name(section + " part", part_name, names_in(known))];
}

Description read_description(const std::string& name_or_path, const std::vector<std::string>& settings) {
  Description described = read_description(name_or_path);
  described.assign(parse_settings(settings));
  return described;
}

bool is_simgrid_file(const std::string& name_or_path) {
  return same_name(std::filesystem::path(name_or_path).extension().string(), ".xml");
}

std::vector<Assignment> parse_settings(const std::vector<std::string>& settings) {
  std::vector<Assignment> assignments;
  std::ranges::transform(settings, std::back_inserter(assignments), parse_setting);
  return assignments;
}

Assignment parse_setting(const std::string& setting) {
  const std::string place = "--set " + setting;
  return located(place, [&] {
    const std::size_t equals = setting.find('=');
    if (equals == std::string::npos) {
      throw InputError("write it as KEY=VALUE, like nic.bandwidth=200Gb/s");
    }
    // Keys have two words, and a class's name may itself hold dots.
    std::string name = boost::trim_copy(setting.substr(0, equals));
    const std::string last_word = name.substr(name.rfind('.') + 1);
    if (Description().parts.contains(last_word)) {
      name += ".part";
    }
    const std::size_t last_dot = name.rfind('.');
    const std::size_t scope_end =
        last_dot == std::string::npos || last_dot == 0 ? std::string::npos : name.rfind('.', last_dot - 1);
    const Key& key = find_key(name.substr(scope_end + 1));
    Value value = key.parse(boost::trim_copy(setting.substr(equals + 1)));
    value.place = place;
    return Assignment{&key, value, scope_end == std::string::npos ? "" : name.substr(0, scope_end)};
  });
}

} // namespace fabricast
