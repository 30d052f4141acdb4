#include <cmath>

#include "sim/collectives/algorithms.hpp"
#include "sim/replay.hpp"
#include "workloads/grid.hpp"
#include "workloads/micro/microbenchmark.hpp"

namespace fabricast::micro {
namespace {

using enum CollectiveKind;

/// What a collective's data is made of.
enum class Shape {
  empty,
  buffer,        // the same size on every rank
  rooted_blocks, // a block for each rank, together at the root
  all_blocks,    // a block for each rank, together on every rank
};

struct Pattern {
  CollectiveKind kind;
  Shape shape;
  std::string_view summary;
};

constexpr Pattern patterns[] = {
    {alltoall, Shape::all_blocks, "Every rank sends a different block to each"},
    {alltoallv, Shape::all_blocks, "As alltoall, through the call that takes a count for each rank"},
    {allreduce, Shape::buffer, "Every rank gets the sum of all buffers"},
    {bcast, Shape::buffer, "Rank 0 sends one buffer to all"},
    {allgather, Shape::all_blocks, "Every rank sends the same block to all"},
    {allgatherv, Shape::all_blocks, "As allgather, through the call that takes a count for each rank"},
    {reduce, Shape::buffer, "Rank 0 gets the sum of all buffers"},
    {reduce_scatter, Shape::all_blocks, "Every rank gets one block of the sum of all buffers"},
    {scan, Shape::buffer, "Every rank gets the sum of the buffers up to its own"},
    {gather, Shape::rooted_blocks, "Rank 0 gets a block from each"},
    {gatherv, Shape::rooted_blocks, "As gather, through the call that takes a count for each rank"},
    {scatter, Shape::rooted_blocks, "Rank 0 sends a different block to each"},
    {scatterv, Shape::rooted_blocks, "As scatter, through the call that takes a count for each rank"},
    {barrier, Shape::empty, "Every rank waits for all the others"}};

const Figure algbw_figure{"algbw_bytes_per_s", "algbw: the largest buffer over the time", Dimension::bandwidth};
const Figure busbw_figure{"busbw_bytes_per_s", "busbw: what that asks of a rank's link", Dimension::bandwidth};

bool has_blocks(const Pattern& pattern) {
  return pattern.shape == Shape::rooted_blocks || pattern.shape == Shape::all_blocks;
}

bool lists_counts(CollectiveKind kind) {
  return kind == alltoallv || kind == allgatherv || kind == scatterv;
}

/// nccl-tests counts the blocks of all ranks together. OSU counts one, except in reduce-scatter.
Rank blocks_counted(const Pattern& pattern, Rank ranks, bool under_nccl) {
  return has_blocks(pattern) && (under_nccl || pattern.kind == reduce_scatter) ? ranks : 1;
}

Demand demand_of(const Pattern& pattern, double ranks, double blocks_counted) {
  const double rounds = std::ceil(std::log2(ranks));
  const double pairs = ranks * (ranks - 1);
  const bool among_all = pattern.kind == allreduce || pattern.kind == scan;
  const bool both_whole = pattern.kind == alltoall || pattern.kind == alltoallv;
  switch (pattern.shape) {
    case Shape::empty:
      return {ranks * rounds, 0, 0};
    case Shape::buffer:
      return {among_all ? 2 * ranks * rounds : ranks, ranks * rounds, pattern.kind == bcast ? 1.0 : 2.0};
    case Shape::rooted_blocks:
      return {ranks, ranks * rounds / blocks_counted, (ranks + 1) / blocks_counted};
    default:
      return {pairs, pairs * rounds / blocks_counted, (ranks + (both_whole ? ranks : 1)) / blocks_counted,
              !lists_counts(pattern.kind)};
  }
}

class CollectiveLoop final : public Microbenchmark {
public:
  CollectiveLoop(const Pattern& pattern, const Options& options, const Resources& resources, Groups groups,
                 bool under_nccl)
      : Microbenchmark(
            options, resources,
            demand_of(pattern, groups.size, blocks_counted(pattern, groups.size, under_nccl)).times(groups.count)),
        pattern_(pattern),
        groups_(groups),
        one_each_(groups.size, 1),
        call_bytes_(bytes() / blocks_counted(pattern, groups.size, under_nccl)),
        loop_{.operations = iterations()} {
    for (Rank group = 0; group < groups.count; ++group) {
      communicators_.push_back(make_communicator(group, groups.size, group * groups.size));
    }
    // Where some ranks end early, one call starts before the last has ended. nccl-tests lets it. OSU puts an untimed
    // barrier between them, which makes each a run of its own.
    const CollectiveKind kind = pattern.kind;
    if (!under_nccl && (pattern.shape == Shape::rooted_blocks || kind == bcast || kind == reduce || kind == scan)) {
      loop_ = {.runs = iterations(), .starts_together = true};
    }
  }

  Options chosen() const override { return groups_.added_to(Microbenchmark::chosen()); }
  std::optional<Loop> loop() const override { return loop_; }
  std::int64_t length_hint() const override { return loop_.operations; }

  /// By the formulas of nccl-tests.
  FigureValues figures(const Outcome& outcome) const override {
    const double others = (groups_.size - 1.0) / groups_.size;
    const double algbw = per_second(1.0 * call_bytes_ * (has_blocks(pattern_) ? groups_.size : 1), outcome);
    FigureValues values = Microbenchmark::figures(outcome);
    values[algbw_figure.name] = algbw;
    values[busbw_figure.name] = algbw * (pattern_.kind == allreduce ? 2 * others : (has_blocks(pattern_) ? others : 1));
    return values;
  }

  Stream<Operation> operations(Rank rank, int /*lane*/) const override {
    if (groups_.idles(rank)) {
      co_return;
    }
    const CollectiveKind kind = pattern_.kind;
    op::Collective call{.kind = kind,
                        .communicator = &communicators_[rank / groups_.size],
                        .position = rank % groups_.size,
                        .bytes = call_bytes_};
    if (lists_counts(kind)) {
      call.sent = call.received = {one_each_, call_bytes_};
    }
    for (std::int64_t done = 0; done < loop_.operations; ++done) {
      co_yield call;
    }
  }

private:
  Pattern pattern_;
  Groups groups_;
  std::vector<Communicator> communicators_;
  std::vector<std::int64_t> one_each_;
  Bytes call_bytes_; // a block, or the buffer
  Loop loop_;
};

} // namespace

std::vector<Workload> collective_workloads() {
  std::vector<Workload> all;
  for (const Pattern& pattern : patterns) {
    const std::string name(name_of(pattern.kind));
    const bool has_data = pattern.shape != Shape::empty;
    const auto plan = [&pattern](const Options& options, const Resources& resources) {
      return std::make_unique<CollectiveLoop>(pattern, options, resources, Groups(options, resources),
                                              library_name(options, resources.device) == "nccl");
    };
    all.push_back(
        Microbenchmark::declare({.name = name,
                                 .summary = std::string(pattern.summary),
                                 .time_label = "one " + name,
                                 .parameters = Groups::parameters(),
                                 .figures = has_data ? std::vector{algbw_figure, busbw_figure} : std::vector<Figure>{},
                                 .plan = plan},
                                has_data));
  }
  return all;
}

} // namespace fabricast::micro
