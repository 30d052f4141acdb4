#pragma once

#include "sim/parameter.hpp"

namespace fabricast {

struct Protocol;

/// The library values that a machine file or `--set` may override: `mpi.KEY` and `nccl.KEY`.
const Parameters& library_parameters();

/// A value of a Protocol, under its name without the family.
struct ProtocolField {
  Parameter parameter;
  void (*store)(Protocol& protocol, const Parameter& parameter, std::string_view text);
};

const std::vector<ProtocolField>& protocol_fields();

} // namespace fabricast
