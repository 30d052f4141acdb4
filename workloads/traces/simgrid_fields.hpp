#pragma once

#include "workloads/traces/lines.hpp"
#include "workloads/traces/record.hpp"

namespace fabricast::traces {

/// A `test` is among them because a later wait, or `finalize`, takes its request.
inline constexpr std::string_view simgrid_actions_without_effect[] = {"test", "location", "comm_size", "comm_split",
                                                                      "comm_dup"};

struct SimgridCollective {
  op::Collective operation;
  double flops = 0; // of a reduction, done after it
};

/// The arguments of one action of a SimGrid trace, taken in order. Everything here throws InputError.
class SimgridFields {
public:
  SimgridFields(Words action, Bytes default_type_bytes) : words_(action), default_type_bytes_(default_type_bytes) {}

  std::string_view action() const { return words_.front(); }
  std::size_t left() const { return words_.size() - next_; }
  std::string_view take(std::string_view what);

  std::int64_t count();
  double flops();
  /// The size of the datatype that comes next, or of the default one if nothing does.
  Bytes type_bytes();

  /// The whole action, which is refused if it is no collective. The result points into the two lists.
  SimgridCollective collective(Rank ranks, BlockList& sent, BlockList& received);

private:
  Rank root(Rank ranks);
  void counts(Rank ranks, BlockList& list);
  void equal_blocks(op::Collective& call, Rank ranks);
  void unequal_blocks(SimgridCollective& whole, Rank ranks, BlockList& sent, BlockList& received);
  [[noreturn]] void refuse_action() const;

  Words words_;
  std::size_t next_ = 1;
  Bytes default_type_bytes_;
};

} // namespace fabricast::traces
