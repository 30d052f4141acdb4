#pragma once

#include "tools/study/trial.hpp"

namespace fabricast::study {

/// A better machine to try a job on. The members are named as in its JSON, which docs/explain.md describes.
struct Upgrade {
  std::string name;        // nic, taper, pcie and so on
  std::string description; // to follow "with", as "NICs twice as fast"
  Inputs changes;          // the first is its `parameter`
  bool is_combined = false;

  Seconds time_s = 0;
  double speedup = 0;
  std::string bottleneck; // once it is made
};

/// Runs a trial, and lists the upgrades that apply to the hardware that it used. For a worker process.
std::pair<Finding, std::vector<Upgrade>> survey(const Trial& trial);

/// The trial on the upgraded machine. For a worker process.
Finding attempt_with(const Upgrade& upgrade, const Trial& trial, bool is_literal);

/// The trial where data moves at once and at no cost, inside the nodes too. For a worker process.
Finding attempt_on_perfect_network(const Trial& trial, bool is_nccl);

} // namespace fabricast::study
