#include "tools/job.hpp"

#include <algorithm>

#include "sim/errors.hpp"
#include "sim/replay.hpp"
#include "tools/seeds.hpp"
#include "tools/worker.hpp"

namespace fabricast {
namespace {

Parameters joined(Parameters first, const Parameters& second) {
  for (const Parameter* parameter : second) {
    if (std::ranges::find(first, parameter) == first.end()) {
      first.push_back(parameter);
    }
  }
  return first;
}

} // namespace

const Parameters& placement_parameters() {
  static const Parameters all = joined(platform_parameters(), {&seed_parameter()});
  return all;
}

const Parameters& job_parameters() {
  static const Parameters all = joined(joined(placement_parameters(), replay_parameters()), {&seeds_parameter()});
  return all;
}

const Parameter& platform_parameter() {
  return *platform_parameters()[find_name("option", "platform", names_of(platform_parameters()))];
}

const Parameter& set_parameter() {
  static const Parameter set{
      "set",
      "Overrides a platform value, as in nic.bandwidth=200Gb/s; may be repeated. `fabricast reference` lists the keys"};
  return set;
}

void check_options(const Options& options, const Parameters& known) {
  for (const auto& option : options.values) {
    const auto found = std::ranges::find(known, option.first, &Parameter::name);
    if (found == known.end()) {
      throw InputError(unknown_name("option", option.first, names_of(known)));
    }
    try {
      (*found)->check(option.second);
    } catch (const InputError& error) {
      throw InputError("--{}: {}", option.first, error.what());
    }
  }
}

void check_job_options(const Options& options, const Parameters& own) {
  check_options(options, joined(own, job_parameters()));
}

std::unique_ptr<Platform> open_platform(const Job& job) {
  const AbortIsBadInput guard(fmt::format("cannot load '{}'", job.options.text(platform_parameter()).value_or("")));
  return open_platform(job.options, job.settings);
}

} // namespace fabricast
