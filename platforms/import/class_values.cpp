#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "platforms/description/lists.hpp"
#include "platforms/import/parts.hpp"
#include "platforms/import/text.hpp"
#include "platforms/import/values.hpp"
#include "platforms/input.hpp"

namespace fabricast::importing {
namespace {

constexpr int most_nvlinks_known = 18;

/// Sets the part that a model's name stands for, or else `fallback`. Returns whether it is certain.
bool name_part(const std::string& section, const Fact<std::string>& model, const PartMatch& fallback,
               const std::string& why_fallback, ValueWriter& out) {
  const PartMatch match = find_part(section, model.value);
  const std::string quoted = fmt::format("'{:.60}'", fmt::to_string(fmt::join(split(model.value), " ")));
  if (match.is_exact && model.is_firm()) {
    out.learn(section + ".part", match.name, model.place);
    return true;
  }
  if (!match.name.empty()) {
    out.assume(section + ".part", match.name, "the nearest in the catalog to " + quoted);
  } else {
    out.assume(section + ".part", fallback.name, model ? "the catalog has nothing like " + quoted : why_fallback);
  }
  return false;
}

void describe_cpus(const NodeFacts& facts, const Description& catalog, Values& values) {
  ValueWriter out(values);
  const bool is_known = name_part("cpu", facts.cpu_model, {"generic"}, "no file names the CPU", out);
  const int in_part = catalog.part("cpu", values.text("cpu.part")).values.integer("cpu.cores");
  const std::string model = lower(facts.cpu_model.value);
  if (const std::size_t unit = model.find("ghz"); !is_known && unit != std::string::npos) {
    const Views words = split(std::string_view(model).substr(0, unit), " @(,");
    if (const double ghz = words.empty() ? 0 : Scanner(words.back()).number().value_or(0); ghz > 0.1 && ghz < 10) {
      out.learn("cpu.clock", fmt::format("{} GHz", ghz), facts.cpu_model.place);
    }
  }
  const bool fit_part = is_known && facts.cores.is_firm() && facts.cores.value % in_part == 0;
  if (!facts.sockets.is_firm() && fit_part) {
    out.learn("node.sockets", std::to_string(facts.cores.value / in_part), facts.cores.place);
  } else if (facts.sockets && (facts.sockets.is_firm() || facts.cores.value % facts.sockets.value == 0)) {
    out.follow("node.sockets", std::to_string(facts.sockets.value), facts.sockets);
  } else {
    out.assume("node.sockets", facts.cores.value % 2 == 0 ? "2" : "1", "no file counts the sockets");
  }
  if (facts.memory_bytes) {
    out.follow("node.memory", format_quantity(facts.memory_bytes.value, Dimension::size), facts.memory_bytes);
  } else {
    out.assume("node.memory", "512 GB", "no file gives the memory");
  }
}

void describe_gpus(const NodeFacts& facts, ValueWriter& out) {
  if (!facts.gpus.is_firm() && facts.gpus.value == 0) {
    out.assume("gpu.count", "0", facts.gpus ? facts.gpus.doubt : "no file shows a GPU");
  }
  if (facts.gpus.value == 0) {
    return;
  }
  // The NVLinks of a GPU tell its generation. Through a switch, it reaches each peer over all of them.
  const std::vector<int> links =
      facts.nvlinks.value.between.empty() ? std::vector{0} : facts.nvlinks.value.between.front();
  const int total = std::accumulate(links.begin(), links.end(), 0);
  const int own = total > most_nvlinks_known ? std::ranges::max(links) : total;
  const PartMatch by_links = find_part("gpu", fmt::format("{} NVLinks", own));
  if (by_links.name.empty() || std::ranges::count(links, 0) + 1 == std::ssize(links)) {
    name_part("gpu", facts.gpu_model, {"a100-pcie-40gb"}, "no file names the GPU", out);
  } else {
    name_part("gpu", facts.gpu_model, by_links, fmt::format("no file names the GPU; it has {} NVLinks", own), out);
  }
  out.follow("gpu.count", std::to_string(facts.gpus.value), facts.gpus);
}

void describe_nics(const NodeFacts& facts, const Description& catalog, ValueWriter& out) {
  if (facts.port_rate) {
    const auto has_rate = [&](const Entry& part) {
      return std::abs(part.values.number_or("nic.bandwidth", 0) / facts.port_rate.value - 1) < 0.01;
    };
    const std::vector<Entry>& parts = catalog.parts.at("nic");
    const auto same = std::ranges::find_if(parts, has_rate);
    const std::string named = find_part("nic", facts.nic_model.value).name;
    const bool name_fits = !named.empty() && has_rate(catalog.part("nic", named));
    out.learn("nic.part", name_fits ? named : (same == parts.end() ? "generic" : same->name), facts.port_rate.place);
    if (same == parts.end()) {
      out.learn("nic.bandwidth", rate_word(facts.port_rate.value), facts.port_rate.place);
    }
  } else {
    name_part("nic", facts.nic_model, {"generic"}, "no file gives the rate of the NICs; 100 Gb/s is common", out);
  }
  if (facts.ports) {
    out.follow("nic.count", std::to_string(facts.ports.value.count), facts.ports);
  } else if (const std::size_t devices = nics_in_use(facts).size(); devices > 0) {
    out.assume("nic.count", std::to_string(devices), "every RDMA device is taken to be cabled");
  } else {
    out.assume("nic.count", "1", "no file shows the NICs");
  }
}

} // namespace

void ValueWriter::set(const std::string& key, const std::string& text, Origin origin, const std::string& source) {
  if (is_users(key)) {
    return;
  }
  const Key& declared = find_key(key);
  Value value = located(source + ": " + key, [&] { return declared.parse(text); });
  value.origin = origin;
  value.source = origin == Origin::measured ? source.substr(source.rfind('/') + 1) : source;
  Values changed;
  changed.set(declared, value); // alone, since naming a part would drop the user's overrides of it
  changed.fill_from(values_);
  values_ = std::move(changed);
}

void ValueWriter::assume(const std::string& key, const std::string& text, const std::string& reason) {
  set(key, text, Origin::assumed, reason);
}

void ValueWriter::learn(const std::string& key, const std::string& text, const std::string& place) {
  set(key, text, Origin::measured, place);
}

bool ValueWriter::is_users(const std::string& key) const {
  return values_.is_given(key) && values_.at(key).origin == Origin::user;
}

Entry class_of(const Group& group, const Description& catalog) {
  Entry entry{group.name, group.place};
  ValueWriter out(entry.values);
  if (group.count > 0) {
    out.learn("node.count", std::to_string(group.count), group.place);
  }
  if (!group.hosts.empty()) {
    out.learn("node.names", fmt::to_string(fmt::join(compress_names(group.hosts), "\n")), group.place);
  }
  describe_cpus(group.facts, catalog, entry.values);
  describe_gpus(group.facts, out);
  describe_nics(group.facts, catalog, out);
  return entry;
}

void complete_class(Entry& entry, const NodeFacts& facts, const Description& catalog) {
  const Values& values = entry.values;
  ValueWriter out(entry.values);
  const auto is_certain = [&](const char* key) { return values.has(key) && values.at(key).origin != Origin::assumed; };
  const int sockets = values.integer("node.sockets");
  const int cores = std::max(1, facts.cores.value / sockets);
  if (facts.cores &&
      (!is_certain("cpu.part") ||
       (facts.cores.is_firm() && cores != catalog.part("cpu", values.text("cpu.part")).values.integer("cpu.cores")))) {
    out.follow("cpu.cores", std::to_string(cores), facts.cores);
  }
  if (out.is_users("gpu.part") && !is_certain("gpu.count") && entry.gpus() == 0) {
    out.assume("gpu.count", "1", "only the model is given");
  }
  if (out.is_users("nic.bandwidth") && !is_certain("nic.part")) {
    out.learn("nic.part", values.text("nic.part"), "--set nic.bandwidth");
  }
  if (entry.gpus() > 0 && !values.has("gpu.part")) {
    out.assume("gpu.part", "a100-pcie-40gb", "no file names the GPU");
  }
  if (facts.layout) {
    out.learn("pcie.layout", layout_text(facts, sockets), facts.layout.place);
  } else if (entry.gpus() > 0) {
    out.assume("pcie.layout", "", "no file shows the PCIe tree, so the devices are spread evenly");
  }
  if (entry.gpus() > 1 && !out.is_users("nvlink.wiring")) {
    const std::string part = values.text("gpu.part");
    const int links = catalog.part("gpu", part).values.integer("gpu.nvlinks");
    if (facts.nvlinks) {
      describe_nvlinks(facts.nvlinks, facts.gpu_model || is_certain("gpu.part") ? links : most_nvlinks_known, out);
    } else if (contains(part, "sxm")) {
      out.assume("nvlink.wiring", entry.gpus() > 4 ? "switch" : "mesh", "as on the usual board for these modules");
    } else {
      out.assume("nvlink.wiring", "none", "no file shows NVLinks");
    }
  }
}

} // namespace fabricast::importing
