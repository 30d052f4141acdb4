#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/allocation.hpp"
#include "sim/parameter.hpp"

namespace fabricast {

struct Description;
struct FitRecord;

/// The job options that choose a platform and place a job on it. `--set` and `--seed` are apart.
const Parameters& platform_parameters();

/// Every key that `--set` and a machine file take, for help and the reference page.
const Parameters& machine_parameters();

/// What a workload says about its own size. The job's options come first.
struct RankWish {
  std::optional<Rank> ranks;      // fixed by a grid: options that give another count are refused
  std::string fixed_by;           // "--grid 25x40", for that message
  std::optional<Rank> lone_ranks; // when no option sizes the job: this many ranks, on a node each if there are enough
  std::vector<std::int32_t> recorded_nodes; // of a trace's ranks, numbered from 0 in the order of first use
  /// May refuse a very large job before its links take time and memory. The allocation has none yet, and no routes.
  std::function<void(const Allocation&)> vet;
};

/// What was chosen for a job, for its result to state.
struct Placement {
  std::string platform;
  std::vector<std::string> classes; // of the job's nodes
  int ranks_per_node = 0;           // the most on any node
  int threads = 1;
  std::string policy; // block, cyclic, random or hostfile
};

struct PlacedJob {
  std::unique_ptr<Allocation> allocation; // may refer to the platform
  Placement placement;
  std::shared_ptr<const FitRecord> fit; // how well the platform matched real runs; null if it was never calibrated
};

struct ClassSummary {
  std::string name;
  std::optional<int> count;                       // none: as many as asked for
  int sockets = 0, cores = 0, gpus = 0, nics = 0; // for each node
  double memory_bytes = 0;
  std::string cpu, gpu, nic; // part names
  BytesPerSecond nic_bandwidth = 0;
  std::vector<std::string> notes;
};

struct PartitionSummary {
  std::string name;
  std::vector<std::string> classes;
};

/// The paths between a node's GPUs and NICs, in the terms of `nvidia-smi topo -m`.
struct PathMatrix {
  std::string node_class;
  std::vector<std::string> devices;
  std::vector<std::vector<std::string>> paths;
  std::vector<int> sockets; // of each device
};

struct PlatformSummary {
  std::string name;
  std::string description;
  int nodes = 0;
  int switches = 0;
  std::vector<std::string> fabrics; // a line on each
  std::vector<ClassSummary> classes;
  std::vector<PartitionSummary> partitions;
  std::vector<Assumption> assumptions;
  PathMatrix matrix; // of one class
};

struct Hop {
  std::string name;
  Link link;
};

struct RouteSummary {
  std::string from, to; // in full
  PathClass path_class = PathClass::self;
  std::vector<Hop> hops;
};

struct SimgridExport {
  std::string xml;
  std::string hostfile;                     // a line for each rank
  Rank ranks = 0;                           // lines in the hostfile
  std::vector<std::string> smpirun_options; // the `--cfg=` settings that the XML cannot hold
  std::string left_out;                     // a sentence, if the XML is not the whole machine
};

/// A machine from the catalog, a user's TOML file or a SimGrid XML file. Everything here throws InputError.
class Platform {
public:
  virtual ~Platform() = default;

  virtual PlacedJob place(const Options& options, const RankWish& wish) const = 0;
  /// `options` sizes a machine that has as many nodes as asked for. A class or partition in it narrows the assumptions.
  virtual PlatformSummary summary(const Options& options) const = 0;
  /// Between two hosts as the export names them; a node's name alone means its first socket.
  virtual RouteSummary route(const Options& options, const std::string& from, const std::string& to) const = 0;
  /// The whole machine, and a hostfile for the job in `options`.
  virtual SimgridExport to_simgrid(const Options& options) const = 0;
  /// One node and the fabric, in Graphviz's DOT language.
  virtual std::string drawing(const Options& options) const = 0;
};

/// Opens `--platform` and applies each "KEY=VALUE" of `settings`. An XML file goes into SimGrid's engine, which can
/// take only one and may abort on it, so this belongs in a worker process.
std::unique_ptr<Platform> open_platform(const Options& options, const std::vector<std::string>& settings);

/// From a description that is already read, for a caller that tries many values.
std::unique_ptr<Platform> open_machine(Description described);

/// From the text of a machine file that is yet to be written at `path`.
std::unique_ptr<Platform> open_machine_text(std::string_view toml, const std::string& path);

/// The built-in machines, in the order that `platform list` shows them.
std::vector<std::string> catalog_names();

/// The TOML text of a built-in machine, for a user to copy.
std::string catalog_text(const std::string& name);

} // namespace fabricast
