#include "workloads/traces/record.hpp"

#include "sim/collectives/algorithms.hpp"

namespace fabricast::traces {
namespace {

constexpr std::array<std::string_view, static_cast<std::size_t>(Activity::first_collective)> plain_names = {
    "compute", "copy", "send", "receive", "wait", "unsupported"};

} // namespace

std::size_t activity_count() {
  return plain_names.size() + collective_names.size();
}

std::string_view name_of(Activity activity) {
  const auto index = static_cast<std::size_t>(activity);
  return index < plain_names.size() ? plain_names[index] : collective_names[index - plain_names.size()];
}

} // namespace fabricast::traces
