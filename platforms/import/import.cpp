#include "platforms/import/import.hpp"

#include <algorithm>

#include "platforms/description/writer.hpp"
#include "platforms/import/labels.hpp"
#include "platforms/import/readers/readers.hpp"
#include "platforms/import/values.hpp"

namespace fabricast {
namespace {

using namespace importing;

constexpr void (*readers[])(const Document&, Findings&) = {
    read_lstopo_xml, read_lstopo_text,   read_gpu_matrix, read_nccl_xml,      read_lscpu,
    read_gpu_list,   read_lspci,         read_ibstat,     read_ibnetdiscover, read_iblinkinfo,
    read_ibroute,    read_slurm_records, read_sinfo,      read_class_table};

void name_host(const std::string& host, std::size_t first_listing, Findings& findings) {
  for (std::size_t i = first_listing; i < findings.listings.size() && !host.empty(); ++i) {
    findings.listings[i].host = host;
  }
}

void read_outputs(const Document& document, Findings& findings) {
  const auto read = [&](const Document& output) {
    for (const auto reader : readers) {
      reader(output, findings);
    }
  };
  const std::vector<LabelledOutput> outputs = labelled_outputs(document);
  if (outputs.empty()) {
    read(document);
  }
  for (const auto& [label, text, is_of_host] : outputs) {
    const std::size_t first = findings.listings.size();
    read(Document(fmt::format("{} ({})", document.name(), label.empty() ? "unlabelled" : label), text));
    name_host(is_of_host ? host_name(label) : "", first, findings);
  }
}

void read_into(const Source& source, Findings& findings) {
  const std::size_t learned_before = findings.learned.size() + findings.tables.size();
  const std::size_t listings_before = findings.listings.size();
  std::string gathered_host;
  for (const SourceFile& file : source.files) {
    const Document document(file.name, file.text);
    const std::size_t first = findings.listings.size();
    read_gathered(document, findings);
    gathered_host = findings.listings.size() > first ? findings.listings.back().host : gathered_host;
    read_outputs(document, findings);
  }
  name_host(gathered_host, listings_before, findings); // one run of the script sees one node
  if (findings.learned.size() + findings.tables.size() == learned_before) {
    throw InputError(
        "{}: nothing here describes a cluster. Give the output of nvidia-smi topo -m or -L, lstopo, lscpu, lspci, "
        "ibstat, ibnetdiscover, iblinkinfo, ibroute, sinfo or scontrol show nodes; slurm.conf, topology.conf or NCCL's "
        "topology XML; or a CSV or Markdown table with columns like Class, Nodes, CPU and Memory",
        source.name);
  }
}

void count_nodes(std::vector<Group>& groups, int nodes) {
  located("--nodes", [&] { return find_key("node.count").parse(std::to_string(nodes)); });
  std::int64_t listed = 0;
  for (const Group& group : groups) {
    listed += group.count;
  }
  if (listed > 0 && listed != nodes) {
    throw InputError("--nodes {} contradicts {}, with {} nodes; leave it out", nodes, groups.front().place, listed);
  }
  if (listed == 0 && groups.size() > 1) {
    throw InputError("--nodes does not say how many are of each of the {} classes; give each as --set {}.node.count=N",
                     groups.size(), groups.front().name);
  }
  if (listed == 0) {
    groups.front().count = nodes;
    groups.front().place = "--nodes";
  }
}

/// A partition has every class that it has a node of.
std::vector<PartitionSummary> partitions_of(const std::vector<Group>& groups, const Findings& findings) {
  std::vector<PartitionSummary> partitions;
  for (const auto& [name, members] : findings.partitions) {
    const auto is_member = [&members = members](const std::string& each) { return members.contains(each); };
    PartitionSummary partition{name};
    for (const Group& group : groups) {
      if (is_member("ALL") || (!findings.rows.empty() && is_member(group.name)) ||
          std::ranges::any_of(group.hosts, is_member)) {
        partition.classes.push_back(group.name);
      }
    }
    if (!partition.classes.empty()) {
      partitions.push_back(std::move(partition));
    }
  }
  return partitions;
}

std::string command_that_settles(const std::string& key) {
  for (const auto& [start, command] : std::initializer_list<std::pair<const char*, const char*>>{
           {"node.count", "scontrol show nodes, or --nodes N"},
           {"gpu.part", "nvidia-smi -L or lspci; for a GPU that the catalog lacks, --set gpu.part=NAME of the nearest"},
           {"cpu.part", "lstopo --of xml or lscpu; for a CPU that the catalog lacks, --set cpu.memory-bandwidth=RATE"},
           {"gpu.", "nvidia-smi topo -m"},
           {"pcie.", "nvidia-smi topo -m"},
           {"nvlink.", "nvidia-smi topo -m"},
           {"nic.", "ibstat"},
           {"fabric.routing", "dump_fts, or ibroute for each switch (an administrator)"},
           {"fabric.", "ibnetdiscover (an administrator), or --set fabric.taper=RATIO"}}) {
    if (key.starts_with(start)) {
      return command;
    }
  }
  return "lstopo --of xml";
}

void add_gaps(const Values& values, const std::string& node_class, std::vector<ImportGap>& gaps) {
  const auto add = [&](const std::string& key, const std::string& value, const std::string& reason) {
    auto same = std::ranges::find_if(
        gaps, [&](const ImportGap& gap) { return gap.key == key && gap.value == value && gap.reason == reason; });
    if (same == gaps.end()) {
      same = gaps.insert(same, {key, value, reason, {}, command_that_settles(key)});
    }
    same->classes.insert(same->classes.end(), node_class.empty() ? 0 : 1, node_class);
  };
  if (!node_class.empty() && !values.has("node.count")) {
    add("node.count", "any", "no file counts the nodes, so there are as many as a job asks for");
  }
  for (const Key& key : machine_keys()) {
    const std::string& name = key.parameter.name;
    if (values.is_given(name) && values.at(name).origin == Origin::assumed) {
      add(name, key.is_list ? "as listed" : values.text(name), values.at(name).source);
    }
  }
}

} // namespace

ImportedMachine import_machine(const std::vector<Source>& sources, const ImportWishes& wishes) {
  std::vector<Assignment> settings;
  std::ranges::transform(wishes.settings, std::back_inserter(settings), parse_setting);
  Findings findings;
  std::vector<std::string> names;
  for (const Source& source : sources) {
    read_into(source, findings);
    names.push_back(source.name.substr(source.name.rfind('/', source.name.size() - 2) + 1));
  }
  Cabling cabling = cabling_of(findings);
  std::vector<Group> groups = group_nodes(findings, cabling);
  if (wishes.nodes) {
    count_nodes(groups, *wishes.nodes);
  }
  Description machine = read_description_text("", "");
  machine.summary = "Imported from " + some_of(names);
  for (const Group& group : groups) {
    machine.classes.push_back(class_of(group, machine));
  }
  machine.assign(settings);
  for (std::size_t i = 0; i < groups.size(); ++i) {
    complete_class(machine.classes[i], groups[i].facts, machine);
  }
  describe_fabric(std::move(cabling), groups, machine, findings);
  machine.partitions = partitions_of(groups, findings);

  std::vector<std::string> comments = findings.notes;
  comments.insert(comments.begin(),
                  "Written by `fabricast import`. Correct what is marked as assumed, and drop the mark.");
  ImportedMachine imported{description_text(machine, comments), {}, findings.learned, findings.notes};
  imported.summary = located("the imported machine would not run", [&] {
    return open_machine_text(imported.toml, wishes.output)->summary({{{"ranks", "1"}}});
  });
  for (const Entry& entry : machine.classes) {
    add_gaps(entry.values, entry.name, imported.assumed);
  }
  add_gaps(machine.common, "", imported.assumed);
  return imported;
}

} // namespace fabricast
