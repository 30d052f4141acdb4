#include "platforms/description/writer.hpp"

#include <algorithm>
#include <sstream>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <fmt/format.h>
#include <toml++/toml.h>

#include "platforms/description/fit_record.hpp"
#include "platforms/description/lists.hpp"
#include "platforms/input.hpp"

namespace fabricast {
namespace {

using Texts = std::vector<std::string>;

std::string toml_text(const std::string& text) {
  std::ostringstream stream;
  stream << toml::toml_formatter(toml::value<std::string>(boost::locale::conv::utf_to_utf<char>(text)),
                                 toml::format_flags::allow_unicode_strings);
  return stream.str();
}

std::string toml_key(const std::string& name) {
  return !name.empty() && name == plain_name(name) ? name : toml_text(name);
}

std::string toml_array(const Texts& items, std::string_view gap = " ") {
  std::string text = "[";
  for (const std::string& item : items) {
    text += fmt::format("{}{},", gap, toml_text(item));
  }
  return text + (gap.starts_with('\n') ? "\n]" : " ]");
}

std::string value_line(const Key& key, const std::string& name, const Value& value) {
  std::string text = toml_text(value.text);
  const bool has_lines = key.is_list && value.text.find('\n') != std::string::npos;
  if (has_lines) {
    Texts lines;
    text = toml_array(boost::split(lines, value.text, boost::is_any_of("\n")), "\n  ");
  } else if (parse_index(value.text) && std::to_string(parse_index(value.text).value_or(0)) == value.text) {
    text = value.text;
  }
  if (value.origin == Origin::user) {
    return fmt::format("{} = {}\n", name, text);
  }
  const std::string origin =
      origin_words().at(static_cast<std::size_t>(value.origin)) + " = " + toml_text(value.source);
  return has_lines ? fmt::format("{} = {{ {}, value = {} }}\n", name, origin, text)
                   : fmt::format("{} = {{ value = {}, {} }}\n", name, text, origin);
}

/// As it stands in the table of its section.
std::string short_line(const Key& key, const Values& values) {
  const std::string& name = key.parameter.name;
  return value_line(key, name.substr(name.find('.') + 1), values.at(name));
}

bool is_shared(const Key& key) {
  return key.owner == Owner::fabric || key.owner == Owner::machine;
}

std::string notes_line(const Entry& entry) {
  return entry.notes.empty() ? "" : fmt::format("notes = {}\n", toml_array(entry.notes, "\n  "));
}

std::string part_table(const std::string& section, const Entry& part) {
  std::string text = fmt::format("\n[{}s.{}]\n", section, toml_key(part.name)) + notes_line(part);
  for (const Key& key : machine_keys()) {
    text += part.values.is_given(key.parameter.name) ? short_line(key, part.values) : "";
  }
  return text;
}

/// Those that the catalog lacks, or has otherwise. Its own come first in a description, in the same order.
std::string part_tables(const Description& machine) {
  const Description catalog = read_description_text("", "");
  std::string text;
  for (const auto& [section, parts] : machine.parts) {
    const std::vector<Entry>& built_in = catalog.parts.at(section);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const std::string table = part_table(section, parts[i]);
      text += i < built_in.size() && table == part_table(section, built_in[i]) ? "" : table;
    }
  }
  return text;
}

std::string class_table(const Entry& entry, const Values& common) {
  std::string text = fmt::format("\n[classes.{}]\n", toml_key(entry.name)) + notes_line(entry);
  for (const Key& key : machine_keys()) {
    const std::string& name = key.parameter.name;
    if (key.owner == Owner::machine || !entry.values.is_given(name)) {
      continue;
    }
    if (!is_shared(key) || !common.is_given(name) || short_line(key, common) != short_line(key, entry.values)) {
      text += value_line(key, name, entry.values.at(name));
    }
  }
  return text;
}

std::string shared_tables(const Values& common) {
  std::map<std::string, std::string, std::greater<>> sections; // so that the fabric is among the last
  for (const Key& key : machine_keys()) {
    if (is_shared(key) && common.is_given(key.parameter.name)) {
      sections[key.section()] += short_line(key, common);
    }
  }
  std::string text;
  for (const auto& [section, lines] : sections) {
    text += fmt::format("\n[{}]\n{}", section, lines);
  }
  return text;
}

std::string calibration_table(const FitRecord& record) {
  Texts causes;
  for (const Cause cause : record.causes) {
    causes.emplace_back(name_of(cause));
  }
  std::string text = fmt::format(
      "\n# How well the values above matched real runs. Intervals come from this.\n"
      "[calibration]\nversion = {}\nclasses = {}\ncauses = {}\nruns = [\n",
      FitRecord::version, toml_array(record.classes), toml_array(causes));
  for (const FitRecord::Runs& runs : record.runs) {
    text +=
        fmt::format("  {{ workload = {}, device = {}, count = {}, most-nodes = {}, scatter = \"{:.3g}%\" }},\n",
                    toml_text(runs.workload), toml_text(runs.device), runs.count, runs.most_nodes, 100 * runs.scatter);
  }
  return text + "]\n";
}

} // namespace

std::string description_text(const Description& machine, const Texts& comments) {
  std::string text;
  for (const std::string& comment : comments) {
    const std::string quoted = toml_text(comment);
    text += fmt::format("# {}\n", quoted.substr(1, quoted.size() - 2));
  }
  text += "format = 1\n" + (machine.name.empty() ? "" : fmt::format("name = {}\n", toml_text(machine.name)));
  text += fmt::format("description = {}\n", toml_text(machine.summary)) + part_tables(machine);
  for (const Entry& entry : machine.classes) {
    text += class_table(entry, machine.common);
  }
  text += machine.partitions.empty() ? "" : "\n[partitions]\n";
  for (const PartitionSummary& partition : machine.partitions) {
    text += fmt::format("{} = {}\n", toml_key(partition.name), toml_array(partition.classes));
  }
  return text + shared_tables(machine.common) + (machine.fit ? calibration_table(*machine.fit) : "");
}

} // namespace fabricast
