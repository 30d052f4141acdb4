#pragma once

#include "sim/cause.hpp"
#include "sim/parameter.hpp"

namespace fabricast {

struct Protocol;

/// The library values that a machine file or `--set` may override: `mpi.KEY` and `nccl.KEY`.
const Parameters& library_parameters();

/// A value of a Protocol, under its name without the family.
struct ProtocolField {
  Parameter parameter;
  void (*store)(Protocol& protocol, const Parameter& parameter, std::string_view text);
  double (*load)(const Protocol& protocol) = nullptr; // of a quantity
  Cause bears_on = Cause::latency;
  std::string_view family; // the only one that has it; empty for both

  ProtocolField under(Cause cause) const { return {parameter, store, load, cause, family}; }
  ProtocolField only(std::string_view one) const { return {parameter, store, load, bears_on, one}; }
  /// Lets `calibrate` fit the value.
  ProtocolField fit(const Fitting& how) const {
    ProtocolField field = *this;
    field.parameter.fitting = how;
    return field;
  }
};

const std::vector<ProtocolField>& protocol_fields();

} // namespace fabricast
