#pragma once

#include "workloads/linpack/problem.hpp"
#include "workloads/linpack/schedule.hpp"

namespace fabricast::linpack {

inline constexpr Bytes matrix_element_bytes = 4; // FP32
inline constexpr Bytes panel_element_bytes = 2;  // FP16

/// HPL-AI's LU without pivoting, in the order of rocHPL-MxP: one lane computes while another broadcasts.
class Factorisation final : public Program {
public:
  Factorisation(const Problem& problem, const Schedule& schedule) : problem_(problem), schedule_(schedule) {}

  Rank ranks() const override { return problem_.grid.ranks(); }
  int lanes() const override { return 2; }
  Stream<Operation> operations(Rank rank, int lane) const override;

private:
  Stream<Operation> computation(Rank rank) const;
  Stream<Operation> broadcasts(Rank rank) const;

  Problem problem_;
  Schedule schedule_;
};

} // namespace fabricast::linpack
