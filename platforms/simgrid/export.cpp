#include "platforms/simgrid/export.hpp"

#include <algorithm>
#include <numeric>

#include "platforms/options.hpp"
#include "platforms/placement/seating.hpp"
#include "platforms/simgrid/zones.hpp"
#include "sim/errors.hpp"

namespace fabricast {
namespace {

// An element takes about 45 bytes.
constexpr std::size_t most_machine_elements = 1'000'000;
constexpr std::size_t most_job_elements = 4'000'000;
constexpr std::size_t fewest_node_elements = 20; // of its links, its zone and its routes

/// Every live node, with the hosts that ranks are dealt to and any others that the job names.
std::string whole_machine(const std::shared_ptr<const Machine>& machine, const MachineAllocation& job) {
  const std::vector<int>& counts = job.fabric()->counts();
  const std::size_t nodes = std::accumulate(counts.begin(), counts.end(), std::size_t{0});
  if (nodes > most_machine_elements / fewest_node_elements) {
    throw InputError("it has more than {} nodes", most_machine_elements / fewest_node_elements);
  }
  std::set<std::string> seated;
  for (const Seat& seat : job.seats) {
    seated.insert(job.host_name(seat.endpoint));
  }
  MachineAllocation whole(machine);
  std::vector<EndpointId> hosts;
  for (std::int32_t node_class = 0; node_class < std::ssize(counts); ++node_class) {
    for (NodeRef ref{node_class, 0}; ref.index < counts[node_class]; ++ref.index) {
      if (machine->faults.dead_nodes.contains(ref)) {
        continue;
      }
      const std::int32_t node = whole.add_node(ref);
      const NodeRoutes& routes = whole.routes_of(ref);
      for (int host = 0; host < std::ssize(routes.hosts()); ++host) {
        const EndpointId endpoint = whole.endpoint_at(node, host);
        if (routes.is_dealt(host) || seated.contains(whole.host_name(endpoint))) {
          hosts.push_back(endpoint);
        }
      }
    }
  }
  try {
    whole.connect(job.fabric());
  } catch (const InputError&) {
    throw InputError("its hosts cannot all reach one another");
  }
  return simgrid_zones(whole, hosts, most_machine_elements);
}

std::string job_only(const MachineAllocation& job) {
  std::set<EndpointId> hosts;
  for (const Seat& seat : job.seats) {
    hosts.insert(seat.endpoint);
  }
  try {
    return simgrid_zones(job, {hosts.begin(), hosts.end()}, most_job_elements);
  } catch (const InputError& error) {
    throw InputError("the job is too large to export: {}; use fewer nodes, or a tree with adaptive routing",
                     error.what());
  }
}

} // namespace

SimgridExport export_job(const std::shared_ptr<const Machine>& machine, const Options& options) {
  constexpr std::int64_t most_job_nodes = most_job_elements / fewest_node_elements;
  if (options.integer(option().nodes) > most_job_nodes) {
    throw InputError("the job is too large to export: it has more than {} nodes", most_job_nodes);
  }
  const MachineJob seated = seat_job(machine, options, {});
  const MachineAllocation& job = *seated.allocation;
  // These make smpirun share links plainly, beyond what the XML can say. SimGrid 4 says `precision/timing`, but
  // takes the old name too, and 3.32 only that.
  SimgridExport files{.ranks = job.ranks(),
                      .smpirun_options = {"--cfg=network/model:CM02", "--cfg=surf/precision:1e-12"}};
  for (const Seat& seat : job.seats) {
    files.hostfile += job.host_name(seat.endpoint) + "\n";
  }
  try {
    files.xml = whole_machine(machine, job);
  } catch (const InputError& error) {
    files.xml = job_only(job);
    files.left_out = fmt::format("The XML holds the job's nodes only, not the whole machine: {}.", error.what());
  }
  return files;
}

} // namespace fabricast
