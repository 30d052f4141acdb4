#pragma once

#include <functional>

#include "platforms/placement/layout.hpp"

namespace fabricast {

/// Finds a host by name, or throws InputError.
using HostFinder = std::function<Address(const std::string& name)>;

/// Places a job as its `--hostfile` says. Each line gives one rank, or its count of them, in order; the size options
/// take a part of that. A plain list of distinct hosts is instead filled with as many ranks as the options ask for.
Layout lay_out_hostfile(const Options& options, const RankWish& wish, const HostFinder& find_host);

} // namespace fabricast
