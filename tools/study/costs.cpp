#include "tools/study/costs.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "sim/errors.hpp"

namespace fabricast::study {
namespace {

bool is_rate_of(const std::string& text, const NodeHardware& nodes) {
  constexpr double slack = 0.005; // FDR's 54.55 Gb/s may be typed with fewer digits
  try {
    return std::abs(parse_quantity(text, Dimension::bandwidth) / nodes.nic_bandwidth_bytes_per_s - 1) < slack;
  } catch (const InputError&) { // it names a class or a case
    return false;
  }
}

/// The most particular rate counts: that of a case, then of the class, then of the NIC's rate, then the default.
std::optional<double> amount_for(const std::vector<Tariff::Rate>& rates, const NodeHardware& nodes,
                                 const Inputs& labels) {
  const std::function<bool(const std::string&)> tests[] = {
      [&](const std::string& text) {
        return !text.empty() &&
               std::ranges::any_of(labels, [&](const Input& each) { return same_name(each.value, text); });
      },
      [&](const std::string& text) { return same_name(text, nodes.name); },
      [&](const std::string& text) { return is_rate_of(text, nodes); },
      [](const std::string& text) { return text.empty(); }};
  for (const auto& test : tests) {
    if (const auto found = std::ranges::find_if(rates, test, &Tariff::Rate::applies_to); found != rates.end()) {
      return found->amount;
    }
  }
  return std::nullopt;
}

} // namespace

std::optional<double> total_of(const Tariff& tariff, std::string_view heading, const std::optional<Hardware>& hardware,
                               const Inputs& labels) {
  if (tariff.rates.empty()) {
    return std::nullopt;
  }
  if (!hardware) {
    throw InputError("a SimGrid XML platform does not say what it is built from; remove [{}], or use a machine file",
                     heading);
  }
  double total = 0;
  const auto add = [&](const std::string& part, int count, const NodeHardware& nodes) {
    if (count == 0 || !tariff.rates.contains(part)) {
      return;
    }
    const std::optional<double> amount = amount_for(tariff.rates.at(part), nodes, labels);
    if (!amount) {
      throw InputError("[{}] {} has nothing for class {}, or for its NIC of {:.4g}Gb/s; add either, or a default",
                       heading, part, nodes.name, nodes.nic_bandwidth_bytes_per_s / gigabit_per_s);
    }
    total += count * *amount;
  };
  for (const NodeHardware& nodes : hardware->classes) {
    add("node", nodes.nodes, nodes);
    add("gpu", nodes.gpus, nodes);
    add("nic", nodes.nics, nodes);
  }
  const NodeHardware& fastest =
      *std::ranges::max_element(hardware->classes, {}, &NodeHardware::nic_bandwidth_bytes_per_s);
  add("switch", hardware->switches, fastest);
  add("port", hardware->ports, fastest);
  add("cable", hardware->cables, fastest);
  return total;
}

} // namespace fabricast::study
