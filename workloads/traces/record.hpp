#pragma once

#include "sim/program.hpp"

namespace fabricast::traces {

// Bounds on what a trace may hold; they keep sums within 63 bits and clocks precise.
inline constexpr Bytes most_message_bytes = 1'000'000'000'000;
inline constexpr Seconds longest_time = 1e7;
inline constexpr double most_flops = 1e21;
inline constexpr std::int32_t most_tag = std::numeric_limits<std::int32_t>::max();

inline constexpr std::int32_t any_tag = -1;

/// The kinds of call by which time is reported. The collectives follow, in the order of CollectiveKind.
enum class Activity : std::uint8_t { compute, copy, send, receive, wait, unsupported, first_collective };

inline Activity activity_of(CollectiveKind kind) {
  return static_cast<Activity>(static_cast<int>(Activity::first_collective) + static_cast<int>(kind));
}

std::size_t activity_count();
std::string_view name_of(Activity activity);

/// Owns what a Blocks points to.
struct BlockList {
  std::vector<std::int64_t> counts;
  std::vector<std::int32_t> positions; // empty if every member is listed

  Blocks view(Bytes unit = 1) const { return {counts, unit, positions.empty() ? nullptr : positions.data()}; }
};

/// An operation as a trace gave it. Peers are ranks of the world, and tags are the trace's own.
struct Record {
  Operation operation;
  std::uint32_t line = 0;        // in OTF2, the number of the event
  std::int32_t communicator = 0; // of a message or a collective
  float took_s = 0;              // in the recorded run; a call that has several records gives it with the first
  Activity activity = Activity::compute;
  bool is_selected = true; // it belongs to the region that is replayed
};

} // namespace fabricast::traces
