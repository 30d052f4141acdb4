#include "platforms/import/readers/slurm_fields.hpp"

#include <algorithm>

#include "platforms/import/parts.hpp"
#include "platforms/import/text.hpp"
#include "platforms/input.hpp"

namespace fabricast::importing {
namespace {

constexpr int most_in_count = 1 << 14;
constexpr double mebibyte = 1 << 20;

/// sinfo puts a + after the least of several values.
Fact<int> count_in(const SlurmFields& fields, std::initializer_list<const char*> names, const std::string& place,
                   int most = most_in_count) {
  for (const char* name : names) {
    if (const auto field = fields.find(name); field != fields.end()) {
      const std::optional<int> count = parse_index(trimmed(field->second, "+"));
      if (!count || *count > most) {
        throw InputError("{}: {}={:.40} is not a whole number up to {}", place, name, field->second, most);
      }
      return {*count, *count > 0 ? place : "", field->second.ends_with('+') ? "the least among several nodes" : ""};
    }
  }
  return {};
}

/// "gpu:a100:4(S:0-1),mps:400", or "gpu:2"
void read_gres(std::string_view gres, const std::string& place, NodeFacts& facts, Findings& findings) {
  int most_of_one_model = 0;
  for (const std::string_view item : split(gres, ",")) {
    const Views words = split(item.substr(0, item.find('(')), ":");
    if (words.empty() || lower(words.front()) != "gpu") {
      continue;
    }
    const int count = std::min(parse_index(words.back()).value_or(1), most_in_count);
    if (facts.gpus) {
      findings.note("Nodes with GPUs of several models are given the commonest for all");
    }
    facts.gpus = {facts.gpus.value + count, place};
    if (words.size() > 1 && (words.size() > 2 || !parse_index(words[1])) && count > most_of_one_model) {
      facts.gpu_model = {std::string(words[1]), place};
      most_of_one_model = count;
    }
  }
}

} // namespace

NodeFacts slurm_facts(const SlurmFields& fields, const std::string& place, Findings& findings) {
  NodeFacts facts;
  const Fact<int> cpus = count_in(fields, {"cputot", "cpus", "procs"}, place);
  const Fact<int> per_socket = count_in(fields, {"corespersocket"}, place);
  const Fact<int> per_core = count_in(fields, {"threadspercore"}, place);
  facts.sockets = count_in(fields, {"sockets"}, place);
  if (!facts.sockets) {
    facts.sockets = count_in(fields, {"socketsperboard"}, place);
    facts.sockets.value *= std::max(1, count_in(fields, {"boards"}, place, most_devices).value);
  }
  if (facts.sockets && per_socket && facts.sockets.value <= most_in_count) {
    facts.cores = {facts.sockets.value * per_socket.value, place, per_socket.doubt};
  } else if (cpus) {
    facts.cores = {std::max(1, cpus.value / std::max(1, per_core.value)), place,
                   per_core ? cpus.doubt : "Slurm's CPUs are taken to be cores, but may be hardware threads"};
  }
  if (per_core && facts.cores.is_firm() && facts.cores.value <= most_in_count) {
    facts.threads = {facts.cores.value * std::max(2, per_core.value), place}; // many sites hide the second thread
  }
  constexpr int most_sockets = 16;
  if (facts.sockets.value > most_sockets) { // left to itself, Slurm makes each CPU a socket
    facts.sockets = {};
  }
  if (const Fact<int> memory = count_in(fields, {"realmemory"}, place, std::numeric_limits<int>::max());
      memory.value > 1) { // 1 is Slurm's default
    facts.memory_bytes = {memory.value * mebibyte, place, memory.doubt};
  }
  if (fields.contains("gres")) {
    read_gres(fields.at("gres"), place, facts, findings);
  }
  for (const char* name : {"availablefeatures", "features", "feature"}) {
    if (fields.contains(name) && !find_part("cpu", fields.at(name)).name.empty()) {
      facts.cpu_model = {fields.at(name), place, "a feature in Slurm"};
    }
  }
  return facts;
}

void add_records(std::vector<HostRecord> records, std::string_view format, Findings& findings) {
  if (records.empty()) {
    return;
  }
  const bool counts_gpus =
      std::ranges::any_of(records, [](const HostRecord& each) { return each.facts.gpus.value > 0; });
  std::set<std::string_view> hosts;
  for (HostRecord& record : records) {
    hosts.insert(record.hosts.begin(), record.hosts.end());
    if (counts_gpus && !record.facts.gpus) {
      record.facts.gpus = {0, record.place};
    }
  }
  findings.learned.push_back(
      fmt::format("{}: {}: {} host{}", records.front().place, format, hosts.size(), hosts.size() == 1 ? "" : "s"));
  std::ranges::move(records, std::back_inserter(findings.records));
}

} // namespace fabricast::importing
