#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/job.hpp"
#include "workloads/workload.hpp"

namespace fabricast {

inline constexpr std::pair<std::string_view, Seconds PhaseTimes::*> phase_members[] = {
    {"compute", &PhaseTimes::compute},
    {"packing", &PhaseTimes::packing},
    {"copies", &PhaseTimes::copies},
    {"network", &PhaseTimes::network},
    {"waiting", &PhaseTimes::waiting}};

/// A named part of the predicted time.
struct TimeShare {
  std::string name;
  Seconds time_s = 0;
};

struct BusyLink {
  std::string name;
  std::string kind;
  Bytes bytes = 0;
  BytesPerSecond bandwidth_bytes_per_s = 0;
  double utilisation = 0;
};

struct LeanedOn {
  std::string key, value, reason;
  double share = 0; // of the critical path, filled by the causes that the value bears on
};

struct SeedSpread {
  std::int64_t seeds = 1;
  Seconds mean_s = 0, least_s = 0, most_s = 0;
};

/// Where the real time is expected, given how well the platform matched real runs.
struct Interval {
  Seconds low_s = 0, high_s = 0;
  double confidence = 0; // the share of real runs that should fall inside
  std::string basis;     // in words, what it rests on
};

/// A prediction. The members are named as in its JSON, which docs/results.md describes.
struct Result {
  std::string workload;
  std::string platform;
  std::vector<std::string> classes;
  std::string device, library, placement;
  int ranks = 0, nodes = 0, ranks_per_node = 0, threads = 0;
  double jitter = 0;
  Seconds skew_s = 0;
  std::map<std::string, std::string> options; // as typed, with the defaults and the workload's choices
  std::vector<std::string> settings;

  Seconds time_s = 0;
  std::string time_covers;
  SeedSpread over_seeds;
  std::optional<Interval> interval; // on a fitted platform
  FigureValues figures;             // in JSON, each is a field of its own
  std::int64_t messages = 0;
  Bytes bytes = 0;
  std::vector<TimeShare> phases;        // of the average rank; they sum to `time_s`
  std::vector<TimeShare> critical_path; // by cause, largest first; so do they
  std::string bottleneck;
  std::vector<BusyLink> links;
  std::vector<AlgorithmUse> algorithms;
  std::vector<LeanedOn> assumptions; // the largest share first
};

} // namespace fabricast
