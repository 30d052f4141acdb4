#pragma once

#include "tools/kit.hpp"
#include "tools/trace_replay.hpp"
#include "tools/trace_writing.hpp"

namespace fabricast {

std::string as_text(const Replay& replay);
std::string as_text(const WrittenTrace& written);
std::string as_text(const WrittenKit& written);

/// "MPI_Put (2 calls), MPI_Get (1 call)"
std::string calls_text(const std::map<std::string, std::int64_t>& calls);

/// A line for standard error; empty if the trace holds no unsupported call.
std::string unsupported_warning(const TraceReport& report);

} // namespace fabricast
