#pragma once

#include "workloads/linpack/problem.hpp"
#include "workloads/linpack/schedule.hpp"

namespace fabricast::linpack {

inline constexpr Bytes matrix_element_bytes = 4; // FP32
inline constexpr Bytes panel_element_bytes = 2;  // FP16

/// HPL-AI's LU without pivoting, in the order of rocHPL-MxP: one lane computes while another broadcasts.
class Factorisation final : public Program {
public:
  struct Habits {
    bool inverts = false;  // the diagonal's triangles, so that matrix units can form the panels
    bool connects = false; // NCCL's channels, inside the timed run
  };

  Factorisation(const Problem& problem, const Schedule& schedule, Habits habits)
      : problem_(problem), schedule_(schedule), habits_(habits) {}

  Rank ranks() const override { return problem_.grid.ranks(); }
  int lanes() const override { return 2; }
  Stream<Operation> operations(Rank rank, int lane) const override;

private:
  Stream<Operation> computation(Rank rank) const;
  Stream<Operation> broadcasts(Rank rank) const;

  Problem problem_;
  Schedule schedule_;
  Habits habits_;
};

} // namespace fabricast::linpack
