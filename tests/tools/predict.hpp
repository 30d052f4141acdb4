#pragma once

#include <algorithm>
#include <sstream>

#include "tests/support.hpp"
#include "tools/run.hpp"

namespace fabricast::test {

inline constexpr double gigabyte = 1e9;

/// From words such as "nodes=2 nic.count=4": a name with a dot is a setting. Noise is off.
inline Result predict(const std::string& workload, const std::string& words) {
  Job job{workload, {{{"jitter", "0"}, {"skew", "0"}}}};
  std::istringstream stream(words);
  for (std::string word; stream >> word;) {
    const std::string name = word.substr(0, word.find('='));
    if (name.find('.') != std::string::npos) {
      job.settings.push_back(word);
    } else {
      job.options.values[name] = word.substr(name.size() + 1);
    }
  }
  return run(job);
}

inline bool crosses(const Result& result, const std::string& kind) {
  return std::ranges::count(result.links, kind, &BusyLink::kind) > 0;
}

/// Nodes of eight GPUs on an NVSwitch, with four NICs of 10 GB/s.
inline const std::string hgx =
    " platform=phoenix class=GPU-H200-HGX nic.bandwidth=10GB/s nic.efficiency=1 nccl.network-efficiency=1 ";

} // namespace fabricast::test
