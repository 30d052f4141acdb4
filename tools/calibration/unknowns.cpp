#include "tools/calibration/unknowns.hpp"

#include <algorithm>

#include "platforms/machine.hpp"
#include "platforms/options.hpp"
#include "sim/errors.hpp"
#include "sim/library/library.hpp"
#include "sim/library/parameters.hpp"

namespace fabricast::calibration {
namespace {

const ProtocolField* protocol_field_of(const Key& key) {
  const std::string name = key.parameter.name.substr(key.section().size() + 1);
  const auto field =
      std::ranges::find_if(protocol_fields(), [&](const ProtocolField& each) { return each.parameter.name == name; });
  const bool is_library = std::ranges::count(names_of(library_parameters()), key.parameter.name) > 0;
  return is_library && field != protocol_fields().end() ? &*field : nullptr;
}

const Value* start_of(const Key& key, const Values& values) {
  const Value* own = values.find(key.parameter.name);
  const std::string& other = key.parameter.fitting.starts_from;
  return own != nullptr || other.empty() ? own : values.find(other);
}

bool lacks_the_part(const Key& key, const NodeClass& node) {
  return node.gpus == 0 && (key.use == Use::gpu_ranks || key.use == Use::nvlink);
}

void mark(const Key& key, const Values& complete, Values& target) {
  if (const Value* start = start_of(key, complete)) {
    Value marked = *start;
    marked.origin = Origin::assumed;
    marked.source.clear();
    target.set(key, marked);
  }
}

/// The values of the library that a row ran with, the machine's overrides included.
Protocol protocol_of(const Description& machine, const Comparison& row) {
  const std::unique_ptr<Platform> platform = open_machine(machine);
  const Options options{{{option().node_class.name, row.simulated.classes.front()},
                         {option().device.name, row.simulated.device},
                         {option().ranks.name, "1"}}};
  return Library(row.simulated.library, *platform->place(options, {}).allocation).protocol;
}

void add_library_values(const Description& machine, const std::vector<Comparison>& rows, std::vector<Unknown>& all) {
  std::map<std::string, Protocol> protocols;
  for (const Comparison& row : rows) {
    if (!protocols.contains(row.simulated.family())) {
      protocols[row.simulated.family()] = protocol_of(machine, row);
    }
  }
  for (const Key& key : machine_keys()) {
    if (key.parameter.fitting && protocols.contains(key.section())) {
      if (const ProtocolField* field = protocol_field_of(key)) {
        all.push_back({.key = &key, .family = key.section(), .start = field->load(protocols.at(key.section()))});
      }
    }
  }
}

void add_class_values(const Key& key, const std::vector<const NodeClass*>& used, std::vector<Unknown>& all) {
  const std::ptrdiff_t first = std::ssize(all);
  for (const NodeClass* node : used) {
    const Value* start = start_of(key, node->values);
    if (start == nullptr || lacks_the_part(key, *node)) {
      continue;
    }
    const std::string scope = key.owner == Owner::fabric ? node->values.text("fabric.name") : node->name;
    auto unknown = std::ranges::find(all.begin() + first, all.end(), scope, &Unknown::scope);
    if (unknown == all.end()) {
      unknown = all.insert(unknown, {.key = &key, .scope = scope, .start = start->number});
    }
    // The shape of a fabric is a fact, to be fitted only where it was guessed.
    if (key.use == Use::spines && start->origin != Origin::assumed) {
      unknown->held = "the platform states it";
    }
    unknown->classes.push_back(node->name);
  }
}

std::vector<const Key*> keys_named(const std::vector<std::string>& names) {
  std::vector<const Key*> keys;
  std::ranges::transform(names, std::back_inserter(keys), [](const std::string& name) { return &find_key(name); });
  return keys;
}

void hold(std::vector<Unknown>& unknowns, const Choice& choice) {
  const std::vector<const Key*> only = keys_named(choice.only);
  const std::vector<const Key*> held = keys_named(choice.held);
  for (const Key* key : only) {
    if (!key->parameter.fitting) {
      throw InputError("--fit: {} cannot be fitted; give it with --set. `fabricast reference` marks those that can",
                       key->parameter.name);
    }
  }
  for (Unknown& unknown : unknowns) {
    if (std::ranges::count(held, unknown.key) > 0 || (!only.empty() && std::ranges::count(only, unknown.key) == 0)) {
      unknown.held = "held as asked";
    } else if (unknown.start < unknown.fitting().least || unknown.start > unknown.fitting().most) {
      unknown.held = "the platform turns it off, or sets it beyond its bounds";
    } else if (!only.empty()) {
      unknown.held.clear();
    }
  }
}

} // namespace

double Unknown::value_at(double coordinate) const {
  if (std::abs(coordinate - coordinate_of(start)) < 1e-4) {
    return start;
  }
  return key->parse(text_of(std::clamp(std::exp(coordinate) - offset(), fitting().least, fitting().most))).number;
}

std::string Unknown::text_of(double value) const {
  const Dimension dimension = key->parameter.dimension.value();
  if (value == unlimited) {
    return "unlimited";
  }
  if (is_threshold()) { // to the byte
    return std::fmod(value, 1024) == 0 && value > 0 ? fmt::format("{:.0f} KiB", value / 1024)
                                                    : fmt::format("{:.0f} B", value);
  }
  const std::string text = format_quantity(value, dimension);
  return dimension == Dimension::frequency && value >= 1e3 ? text.substr(0, text.rfind("Hz")) + "/s" : text;
}

Assignment Unknown::assignment(double value) const {
  Value parsed = key->parse(text_of(value));
  parsed.origin = family.empty() ? Origin::assumed : Origin::user;
  return {key, parsed, scope};
}

bool Unknown::applies_to(const Simulated& run) const {
  return (family.empty() || family == run.family()) &&
         (classes.empty() || std::ranges::find_first_of(classes, run.classes) != classes.end());
}

double Unknown::share_in(const Simulated& run) const {
  // Two nodes cannot tell other jobs' traffic from a slow port.
  if (!applies_to(run) || (key->section() == "background" && run.nodes <= 2)) {
    return 0;
  }
  double share = 0;
  if (!family.empty()) {
    for (const Cause cause : key->bears_on) {
      share += run.share(cause);
    }
    return share;
  }
  for (const std::string& name : {key->parameter.name, scope + "." + key->parameter.name}) {
    share += run.assumed_shares.contains(name) ? run.assumed_shares.at(name) : 0;
  }
  return share;
}

void mark_as_assumed(Description& machine) {
  const Machine whole(machine);
  for (const Key& key : machine_keys()) {
    if (key.parameter.fitting && key.owner == Owner::machine && protocol_field_of(key) == nullptr) {
      mark(key, whole.values, machine.common);
    }
    for (std::size_t i = 0; key.parameter.fitting && key.owner != Owner::machine && i < whole.classes.size(); ++i) {
      mark(key, whole.classes[i].values, machine.classes[i].values);
    }
  }
}

std::vector<Unknown> unknowns_of(const Description& machine, const std::vector<Comparison>& rows,
                                 const Choice& choice) {
  const Machine whole(machine);
  std::vector<const NodeClass*> used;
  for (const NodeClass& node : whole.classes) {
    const auto ran_on_it = [&](const Comparison& row) {
      return std::ranges::count(row.simulated.classes, node.name) > 0;
    };
    if (std::ranges::any_of(rows, ran_on_it)) {
      used.push_back(&node);
    }
  }
  std::vector<Unknown> all;
  for (const Key& key : machine_keys()) {
    if (key.parameter.fitting && key.owner != Owner::machine) {
      add_class_values(key, used, all);
    } else if (key.parameter.fitting && protocol_field_of(key) == nullptr && start_of(key, whole.values) != nullptr) {
      all.push_back({.key = &key, .start = start_of(key, whole.values)->number});
    }
  }
  add_library_values(machine, rows, all);
  for (Unknown& unknown : all) {
    const bool needs_scope = whole.classes.size() > 1 && !unknown.scope.empty();
    unknown.label = (needs_scope ? unknown.scope + "." : "") + unknown.key->parameter.name;
  }
  hold(all, choice);
  return all;
}

std::vector<Assignment> changes_at(const std::vector<Unknown>& unknowns, const Point& point) {
  std::vector<Assignment> changes;
  for (std::size_t i = 0; i < unknowns.size(); ++i) {
    if (point[i] != unknowns[i].start) {
      changes.push_back(unknowns[i].assignment(point[i]));
    }
  }
  return changes;
}

} // namespace fabricast::calibration
