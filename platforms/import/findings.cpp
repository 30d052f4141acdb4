#include "platforms/import/findings.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "platforms/import/text.hpp"
#include "platforms/options.hpp"
#include "sim/errors.hpp"

namespace fabricast::importing {
namespace {

constexpr std::int64_t most_names_listed = std::int64_t{2} * most_nodes;

} // namespace

void IbFabric::connect(const IbPort& one, const IbPort& other, BytesPerSecond rate, const std::string& where) {
  place = place.empty() ? where : place;
  for (const auto& [near, far] : {std::tie(one, other), std::tie(other, one)}) {
    IbCable& cable = cables.try_emplace(near, IbCable{far, rate, where}).first->second;
    if (cable.far_end != far) {
      throw InputError(
          "{} and {} contradict each other: they give port {} of '{}' different cables. List the fabric once",
          cable.place, where, near.number, devices[near.device].description);
    }
    cable.rate = cable.rate > 0 ? cable.rate : rate;
  }
}

std::vector<std::string> Findings::hosts_in(std::string_view list) {
  std::vector<std::string> hosts = expand_list(list == "(null)" ? "" : list);
  if ((names_listed += std::ssize(hosts)) > most_names_listed) {
    throw InputError("the lists of hosts may hold {} names in all", most_names_listed);
  }
  std::ranges::transform(hosts, hosts.begin(), host_name);
  return hosts;
}

void Findings::add_listing(Listing listing, std::string_view format) {
  const NodeFacts& facts = listing.facts;
  std::vector<std::string> counts;
  for (const auto& [fact, noun] : {std::pair(&facts.sockets, "socket"), std::pair(&facts.cores, "core"),
                                   std::pair(&facts.gpus, "GPU"), std::pair(&facts.rdma_devices, "RDMA device")}) {
    if (fact->is_firm()) {
      counts.push_back(fmt::format("{} {}{}", fact->value, noun, fact->value == 1 ? "" : "s"));
    }
  }
  if (facts.port_rate.is_firm()) {
    counts.push_back(
        fmt::format("{} x {:.4g} Gb/s in use", facts.ports.value.count, facts.port_rate.value / gigabit_per_s));
  }
  learned.push_back(
      fmt::format("{}: {}{}{}", listing.place, format, counts.empty() ? "" : ": ", fmt::join(counts, ", ")));
  listings.push_back(std::move(listing));
}

void Findings::note(const std::string& text) {
  constexpr std::size_t most_notes = 40;
  if (notes.size() < most_notes && std::ranges::count(notes, text) == 0) {
    notes.push_back(text);
  }
}

} // namespace fabricast::importing
