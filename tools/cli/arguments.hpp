#pragma once

#include "tools/cli/command.hpp"

namespace fabricast::cli {

struct Invocation {
  Answer answer;
  Request request;
};

/// Throws InputError, with the nearest name for one that it does not know.
Invocation parse_arguments(int argc, const char* const* argv);

} // namespace fabricast::cli
