#include <algorithm>

#include "platforms/import/readers/readers.hpp"
#include "platforms/import/readers/slurm_fields.hpp"

namespace fabricast::importing {
namespace {

struct Record {
  std::string kind, place; // the kind is its first key
  SlurmFields fields;

  std::string field(const std::string& name) const { return fields.contains(name) ? fields.at(name) : ""; }
};

/// Free text, as after Reason=, may hold more signs; the first of a name counts.
void add_fields(std::string_view line, SlurmFields& fields) {
  const bool has_comments = !contains(line, "CPUTot="); // scontrol prints a # in the kernel's version
  for (const std::string_view word : split(has_comments ? line.substr(0, line.find('#')) : line)) {
    if (const std::size_t equals = word.find('='); equals != std::string_view::npos) {
      fields.try_emplace(lower(word.substr(0, equals)), trimmed(word.substr(equals + 1), "\"\\"));
    }
  }
}

/// The lines of a configuration file, and the blocks of scontrol, which go on until a line with no field.
std::vector<Record> records_in(const Document& document) {
  std::vector<Record> records;
  bool goes_on = false;
  bool is_block = false;
  for (std::size_t line = 0; line < document.lines().size(); ++line) {
    const std::string_view text = trimmed(document.lines()[line]);
    const std::string_view word = Scanner(text).word();
    const std::string key = contains(word, "=") ? lower(word.substr(0, word.find('='))) : "";
    if (is_one_of(key, {"nodename", "partitionname", "switchname", "blockname", "nodeset"})) {
      records.push_back({key, document.place(line)});
      is_block = (key == "nodename" && (contains(text, "Arch=") || !contains(text, "CPUs="))) ||
                 (key == "partitionname" && word == text);
    } else if (!goes_on && !(is_block && !key.empty() && !text.starts_with('#'))) {
      is_block &= text.empty();
      continue;
    }
    add_fields(text, records.back().fields);
    goes_on = text.ends_with('\\');
  }
  return records;
}

class Reader {
public:
  explicit Reader(Findings& findings) : findings_(findings) {}

  void read(Record& record) {
    const std::string name = record.field(record.kind);
    if (lower(name) == "default") {
      record.fields.merge(defaults_[record.kind]);
      defaults_[record.kind] = record.fields;
      return;
    }
    record.fields.insert(defaults_[record.kind].begin(), defaults_[record.kind].end());
    const auto hosts = [&](const std::string& list) {
      return located(record.place, [&] { return findings_.hosts_in(list); });
    };
    if (record.kind == "nodename") {
      if (!record.fields.contains("file") && !record.fields.contains("autodetect")) { // else it is of gres.conf
        nodes_.push_back({record.place, hosts(name), slurm_facts(record.fields, record.place, findings_)});
        for (const std::string_view partition : split(record.fields["partitions"], ",")) {
          findings_.partitions[std::string(partition)].insert(nodes_.back().hosts.begin(), nodes_.back().hosts.end());
        }
      }
    } else if (record.kind == "nodeset") {
      node_sets_[name] = hosts(record.field("nodes"));
    } else if (record.kind == "partitionname") {
      partitions_.emplace_back(name, hosts(record.field("nodes")));
    } else {
      // scontrol show topology lists, for an upper switch, all the nodes below it too.
      const std::string children = record.field("switches");
      switches_.push_back(
          {record.place, host_name(name), hosts(children.empty() ? record.field("nodes") : ""), hosts(children)});
    }
  }

  void report() {
    for (const auto& [name, members] : partitions_) {
      std::set<std::string>& hosts = findings_.partitions[name];
      for (const std::string& member : members) {
        const std::vector<std::string>& set = node_sets_[member];
        hosts.insert(set.begin(), set.end());
        hosts.insert(member);
      }
    }
    add_records(std::move(nodes_), "Slurm's nodes", findings_);
    if (!switches_.empty()) {
      findings_.learned.push_back(
          fmt::format("{}: Slurm's topology: {} switches or blocks", switches_.front().place, switches_.size()));
      findings_.tree.insert(findings_.tree.end(), switches_.begin(), switches_.end());
    }
  }

private:
  Findings& findings_;
  std::map<std::string, SlurmFields> defaults_; // by kind
  std::vector<HostRecord> nodes_;
  std::vector<TreeSwitch> switches_;
  std::map<std::string, std::vector<std::string>> node_sets_;
  std::vector<std::pair<std::string, std::vector<std::string>>> partitions_;
};

} // namespace

/// slurm.conf, topology.conf, and what scontrol shows of nodes, partitions and the topology.
void read_slurm_records(const Document& document, Findings& findings) {
  Reader reader(findings);
  for (Record& record : records_in(document)) {
    reader.read(record);
  }
  reader.report();
}

} // namespace fabricast::importing
