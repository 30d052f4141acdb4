#include "platforms/assumptions.hpp"

#include <algorithm>

#include "platforms/fabric/kinds.hpp"
#include "platforms/options.hpp"
#include "sim/library/parameters.hpp"

namespace fabricast {
namespace {

/// What a job, or any job on a machine, does.
struct Reach {
  bool cpu_ranks = true;
  bool gpu_ranks = true;
  bool several_nodes = true;
  bool several_fabrics = false;
};

bool is_used(Use use, const NodeClass& node, const Reach& reach) {
  const bool on_gpus = reach.gpu_ranks && node.gpus > 0;
  const bool has_levels = !shapes_other_fabrics("fabric.levels", node);
  switch (use) {
    case Use::cpu_ranks:
      return reach.cpu_ranks;
    case Use::gpu_ranks:
      return on_gpus;
    case Use::nvlink:
      return on_gpus && node.values.integer("nvlink.wiring") != 0;
    case Use::pcie:
      return on_gpus || reach.several_nodes;
    case Use::network:
      return reach.several_nodes;
    case Use::spines:
      return reach.several_nodes && (!has_levels || node.values.integer("fabric.levels") >= 2);
    case Use::pods:
      return reach.several_nodes && (!has_levels || node.values.integer("fabric.levels") == 3);
    case Use::bridge:
      return reach.several_fabrics;
    default:
      return true;
  }
}

bool is_assumed(const Value* value) {
  return value != nullptr && value->origin == Origin::assumed;
}

/// One entry if the classes that use the key assume the same, else one for each under its class's name.
void add_class_key(const Key& key, const std::vector<const NodeClass*>& users, std::vector<Assumption>& found) {
  const std::string& name = key.parameter.name;
  const bool agree = std::ranges::all_of(users, [&](const NodeClass* node) {
    const Value* value = node->values.find(name);
    return is_assumed(value) && value->text == users.front()->values.text(name);
  });
  for (const NodeClass* node : users) {
    const Value* value = node->values.find(name);
    if (!is_assumed(value) || (agree && node != users.front())) {
      continue;
    }
    const std::string scope = key.owner == Owner::fabric ? node->values.text("fabric.name") : node->name;
    const std::string scoped = agree ? name : (scope + ".").append(name);
    if (std::ranges::count(found, scoped, &Assumption::key) == 0) {
      found.push_back({scoped, value->text, value->source, key.bears_on});
    }
  }
}

std::vector<Assumption> gather(const Machine& machine, const std::vector<int>& classes, Reach reach) {
  reach.several_fabrics = std::ranges::any_of(
      classes, [&](int each) { return machine.classes[each].fabric != machine.classes[classes.front()].fabric; });
  std::vector<Assumption> found;
  for (const Key& key : machine_keys()) {
    if (key.owner == Owner::machine) {
      if (const Value* value = machine.values.find(key.parameter.name); is_assumed(value)) {
        found.push_back({key.parameter.name, value->text, value->source, key.bears_on});
      }
      continue;
    }
    std::vector<const NodeClass*> users;
    for (const int each : classes) {
      const NodeClass& node = machine.classes[each];
      if (is_used(key.use, node, reach) && !shapes_other_fabrics(key.parameter.name, node)) {
        users.push_back(&node);
      }
    }
    add_class_key(key, users, found);
  }
  return found;
}

} // namespace

std::vector<Assumption> job_assumptions(const Machine& machine, const std::vector<int>& classes,
                                        const Allocation& allocation, const Options& options) {
  const bool on_gpus = allocation.device == Device::gpu;
  std::vector<Assumption> found = gather(machine, classes, {!on_gpus, on_gpus, allocation.nodes > 1});
  for (Assumption& each : found) {
    // A GPU job uses host memory only for messages.
    if (on_gpus && std::ranges::count(each.bears_on, Cause::memory) > 0) {
      each.bears_on = {Cause::memory};
    }
  }
  std::erase_if(found, [&](const Assumption& each) {
    return each.bears_on.empty() || (each.key == "noise.jitter" && options.has(option().jitter)) ||
           (each.key == "noise.skew" && options.has(option().skew));
  });
  return found;
}

std::vector<Assumption> host_assumptions(const Machine& machine, const std::vector<int>& classes,
                                         const Allocation& allocation) {
  if (allocation.device == Device::cpu) {
    return {};
  }
  const std::vector<Assumption> of_any_job = gather(machine, classes, {false, false, false});
  std::vector<Assumption> found = gather(machine, classes, {true, false, false});
  std::erase_if(found, [&](const Assumption& each) {
    return std::ranges::count(each.bears_on, Cause::compute) == 0 ||
           std::ranges::count(of_any_job, each.key, &Assumption::key) > 0;
  });
  return found;
}

std::vector<Assumption> machine_assumptions(const Machine& machine, const std::vector<int>& classes) {
  std::vector<Assumption> found = gather(machine, classes, {});
  std::erase_if(found, [](const Assumption& each) { return each.key.ends_with("fabric.name"); });
  return found;
}

std::map<std::string, std::string> library_settings_of(const Machine& machine) {
  std::map<std::string, std::string> settings;
  for (const Parameter* parameter : library_parameters()) {
    if (const Value* value = machine.values.find(parameter->name)) {
      settings[parameter->name] = value->text;
    }
  }
  return settings;
}

} // namespace fabricast
