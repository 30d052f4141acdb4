#pragma once

#include <functional>
#include <string>

#include "sim/errors.hpp"
#include "sim/units.hpp"

namespace fabricast {

inline constexpr double most_messages = 4e9; // about half an hour of simulation
inline constexpr double most_bytes = 4e18;   // their sum must fit in 63 bits

/// Refuses a job that would send more than the limits above.
void check_traffic(double messages, double bytes, std::string_view remedy);

/// The largest value from 0 to `most` for which `fits` holds, by bisection; 0 is taken to fit.
std::int64_t largest_fitting(std::int64_t most, const std::function<bool(std::int64_t)>& fits);

/// `asked` and `fitting` are options as a user types them: "--size 4096". `fitting` is empty if no size fits.
InputError out_of_memory(const std::string& asked, double needed_bytes, double available_bytes,
                         const std::string& fitting);

} // namespace fabricast
