#include "platforms/options.hpp"

#include "platforms/platform.hpp"
#include "sim/replay.hpp"

namespace fabricast {

const PlatformOptions& option() {
  static const PlatformOptions declared;
  return declared;
}

const Parameters& platform_parameters() {
  const PlatformOptions& all = option();
  static const Parameters parameters = {&all.platform, &all.node_class,     &all.partition, &all.nodes,
                                        &all.ranks,    &all.ranks_per_node, &all.threads,   &all.device,
                                        &all.gpus,     &all.placement,      &all.hostfile,  &all.jitter,
                                        &all.skew};
  return parameters;
}

int threads_of(const Options& options) {
  return static_cast<int>(options.integer(option().threads).value_or(1));
}

std::uint64_t seed_of(const Options& options) {
  return options.integer(seed_parameter()).value_or(0);
}

Noise noise_of(const Options& options, const Noise& platform_noise) {
  return {options.number(option().jitter).value_or(platform_noise.jitter),
          options.number(option().skew).value_or(platform_noise.skew)};
}

} // namespace fabricast
