#include "tools/study/tuning.hpp"

#include <algorithm>

#include "platforms/options.hpp"
#include "sim/errors.hpp"
#include "tools/platform_queries.hpp"
#include "tools/run.hpp"
#include "tools/series_jobs.hpp"
#include "tools/worker.hpp"
#include "workloads/grid.hpp"

namespace fabricast::study {
namespace {

/// Linpack does best near a square; beyond this, one side is too long to be worth a run.
constexpr Rank most_linpack_aspect = 4;

const Parameter* own_option(const Trial& trial, const std::string& name) {
  const Parameters& own = workload_of(trial).parameters;
  const auto found = std::ranges::find(own, name, &Parameter::name);
  return found == own.end() ? nullptr : *found;
}

/// The ranks of the job, and their device; no ranks if it cannot be placed.
std::pair<Rank, Device> size_of(const Trial& trial) try {
  const std::string answer = in_worker([&] {
    const std::unique_ptr<Platform> platform = open_platform(trial.job);
    const PlacedJob placed = platform->place(trial.job.options, wish_of(workload_of(trial), trial.job.options));
    return fmt::format("{}{}", placed.allocation->ranks(), placed.allocation->device == Device::gpu ? " gpu" : "");
  });
  return {std::stoi(answer), answer.ends_with("gpu") ? Device::gpu : Device::cpu};
} catch (const InputError&) { // its own point will say why
  return {0, Device::cpu};
}

std::vector<std::string> grids_of(Rank ranks, bool is_linpack) {
  const Rank shortest = squarest_grid(ranks).a;
  std::vector<std::string> grids;
  for (Rank a = 1; a <= ranks; ++a) {
    const Rank b = ranks / a;
    const bool is_near_square = std::min(a, b) == shortest || std::max(a, b) <= most_linpack_aspect * std::min(a, b);
    if (a * b == ranks && (is_near_square || !is_linpack)) {
      grids.push_back(Grid{a, b}.text());
    }
  }
  return grids;
}

/// Sizes around those that HPL's users choose. Half precision needs deeper blocks to fill the matrix units.
std::vector<std::string> block_sizes(const Trial& trial, Device device) {
  const bool is_mixed = trial.job.workload == "hpl-ai";
  if (device == Device::gpu) {
    return expand_list("nb", is_mixed ? "512..4096x2" : "256..2048x2");
  }
  return expand_list("nb", is_mixed ? "256..2048x2" : "128,192,256,384");
}

} // namespace

std::vector<std::string> options_to_tune(const Trial& trial) {
  std::vector<std::string> names;
  for (const char* name : {"grid", "nb", "exchange", "bcast"}) {
    if (own_option(trial, name) != nullptr && !reads_input(trial.job)) {
      names.emplace_back(name);
    }
  }
  if (!trial.job.options.has(option().hostfile)) {
    names.push_back(option().placement.name);
  }
  std::erase_if(names, [&](const std::string& name) { return trial.job.options.values.contains(name); });
  return names;
}

std::vector<std::string> values_to_try(const std::string& name, const Trial& trial) {
  const Parameter* own = own_option(trial, name);
  if (own != nullptr && (name == "grid" || name == "nb")) {
    const auto [ranks, device] = size_of(trial);
    if (ranks == 0) {
      return {};
    }
    return name == "nb" ? block_sizes(trial, device) : grids_of(ranks, own_option(trial, "nb") != nullptr);
  }
  if (name == option().placement.name) {
    return {"block", "cyclic"}; // nobody asks for scattered nodes
  }
  if (name == option().node_class.name) {
    return class_names({.options = {{{option().platform.name, *trial.job.options.text(option().platform)}}}});
  }
  if (name == "bcast") {
    return {"1", "3", "5", "library"}; // the modified form of each of HPL's, which its authors advise
  }
  const std::vector<std::string>& choices = (own != nullptr ? *own : parameter_of(name)).choices;
  if (choices.empty()) {
    throw InputError("list the values of {0} to try, as in --vary {0}=A,B,C", name);
  }
  return choices;
}

} // namespace fabricast::study
