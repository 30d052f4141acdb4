#pragma once

#include "sim/allocation.hpp"
#include "sim/parameter.hpp"

namespace fabricast {

inline constexpr int most_nodes = most_ranks;

/// The job options that the platforms read.
struct PlatformOptions {
  Parameter platform{"platform", "A built-in machine, a machine's .toml file, or a SimGrid .xml file", "generic"};
  Parameter node_class{"class", "Node class; by default the first, or the first with GPUs for a GPU job"};
  Parameter partition{"partition", "Slurm partition; its classes are filled in order"};
  Parameter nodes{"nodes", "Nodes in the job", "", Dimension::count, 1, most_nodes};
  Parameter ranks{"ranks", "Ranks in the job", "", Dimension::count, 1, most_ranks};
  Parameter ranks_per_node{
      "ranks-per-node", "Ranks on each node; by default one for each GPU or core", "", Dimension::count, 1, most_ranks};
  Parameter threads{"threads", "Cores for each rank", "1", Dimension::count, 1, 65536};
  Parameter device{
      "device",      "Where ranks and their buffers live; by default on GPUs if there are any", "", {}, 0, 0,
      {"cpu", "gpu"}};
  Parameter gpus{"gpus", "Which GPUs of each node, as 0,1,4,5 or 0-3; by default all"};
  Parameter placement{
      "placement",
      "Consecutive ranks on consecutive nodes, ranks dealt round the nodes, nodes drawn at random, or, in "
      "replay, ranks sharing nodes as they did in the trace",
      "block",
      {},
      0,
      0,
      {"block", "cyclic", "random", "recorded"}};
  Parameter hostfile{"hostfile", "File that lists the job's hosts, as mpirun takes it"};
  Parameter jitter{"jitter", "Variation of compute and per-message CPU times; by default the platform's",
                   "",       Dimension::fraction,
                   0,        1};
  Parameter skew{"skew", "Spread of the ranks' start times; by default the platform's", "", Dimension::time, 0, 3600};
};

const PlatformOptions& option();

inline bool names_classes(const Options& options) {
  return options.has(option().node_class) || options.has(option().partition);
}

int threads_of(const Options& options);
std::uint64_t seed_of(const Options& options);

/// A platform's own noise, overridden by `--jitter` and `--skew`.
Noise noise_of(const Options& options, const Noise& platform_noise);

} // namespace fabricast
