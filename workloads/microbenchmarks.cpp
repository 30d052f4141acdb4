#include "workloads/microbenchmarks.hpp"

#include <algorithm>
#include <cmath>

#include "sim/replay.hpp"
#include "workloads/grid.hpp"
#include "workloads/limits.hpp"

namespace fabricast {
namespace {

constexpr double usual_iterations = 10;
constexpr double usual_messages = 500'000; // keeps a default run under a second

const Parameter bytes_option{
    "bytes", "Message size: for each peer in alltoall, from each rank in allgather, otherwise the whole buffer",
    "64KiB", Dimension::size,
    0,       1e12};
const Parameter iterations_option{
    "iterations", "How many are simulated; by default 10, or fewer for a large job", "", Dimension::count, 1, 100'000};

const Figure bandwidth_figure{"bandwidth_bytes_per_s", "bandwidth: --bytes over the time", Dimension::bandwidth};
const Figure iterations_figure{"iterations", "iterations simulated", Dimension::count};

/// The rough cost of one iteration, for the defaults and the limits.
struct Demand {
  double messages = 0;
  double blocks_sent = 0; // in all, each of --bytes
  double blocks_held = 0; // by one rank
};

Demand demand_of(CollectiveKind kind, double ranks) {
  const double rounds = std::ceil(std::log2(ranks));
  const double pairs = ranks * (ranks - 1);
  switch (kind) {
    case CollectiveKind::barrier:
      return {ranks * rounds, 0, 0};
    case CollectiveKind::bcast:
      return {ranks, ranks * rounds, 1};
    case CollectiveKind::reduce:
      return {ranks, ranks, 2};
    case CollectiveKind::allreduce:
      return {2 * ranks * rounds, ranks * rounds, 2};
    case CollectiveKind::allgather:
      return {pairs, pairs, ranks + 1};
    default:
      return {pairs, pairs * rounds, 2 * ranks};
  }
}

class Microbenchmark : public Plan {
public:
  Microbenchmark(const Options& options, const Resources& resources, Demand demand)
      : ranks_(resources.ranks), has_data_(demand.blocks_held > 0) {
    bytes_ = has_data_ ? options.integer(bytes_option).value_or(0) : 0;
    const double affordable = std::clamp(usual_messages / std::max(demand.messages, 1.0), 1.0, usual_iterations);
    iterations_ = options.integer(iterations_option).value_or(static_cast<std::int64_t>(affordable));
    const double fitting = has_data_ ? std::floor(resources.memory_bytes / demand.blocks_held) : 0;
    check_traffic(demand.messages * iterations_, demand.blocks_sent * std::min<double>(bytes_, fitting) * iterations_,
                  "use fewer ranks, --iterations or --bytes");
    if (1.0 * bytes_ > fitting) {
      throw out_of_memory(fmt::format("--bytes {}", bytes_), demand.blocks_held * bytes_, resources.memory_bytes,
                          fmt::format("--bytes {:.0f}", fitting));
    }
  }

  Rank ranks() const override { return ranks_; }

  Options chosen() const override {
    Options options{{{iterations_option.name, std::to_string(iterations_)}}};
    if (has_data_) {
      options.values[bytes_option.name] = std::to_string(bytes_);
    }
    return options;
  }

  FigureValues figures(const Outcome& outcome) const override {
    FigureValues values{{iterations_figure.name, iterations_}};
    if (has_data_) {
      values[bandwidth_figure.name] = outcome.time > 0 ? bytes_ / outcome.time : 0;
    }
    return values;
  }

  Bytes bytes() const { return bytes_; }
  std::int64_t iterations() const { return iterations_; }

private:
  Rank ranks_;
  bool has_data_;
  Bytes bytes_ = 0;
  std::int64_t iterations_ = 1;
};

class PingPong final : public Microbenchmark {
public:
  PingPong(const Options& options, const Resources& resources) : Microbenchmark(options, resources, {2, 2, 2}) {
    if (resources.ranks < 2) {
      throw InputError("pingpong needs two ranks, and the job has one; try --ranks 2");
    }
  }

  std::optional<Loop> loop() const override { return Loop{.operations = 2 * iterations(), .starts_together = true}; }

  Stream<Operation> operations(Rank rank, int /*lane*/) const override {
    const Rank last = ranks() - 1;
    if (rank != 0 && rank != last) {
      co_return;
    }
    for (std::int64_t trip = 0; trip < 2 * iterations(); ++trip) {
      if ((trip % 2 == 0) == (rank == 0)) {
        co_yield op::Send{last - rank, bytes()};
      } else {
        co_yield op::Receive{last - rank};
      }
      co_yield op::Wait{};
    }
  }
};

class CollectiveLoop final : public Microbenchmark {
public:
  CollectiveLoop(CollectiveKind kind, const Options& options, const Resources& resources)
      : Microbenchmark(options, resources, demand_of(kind, resources.ranks)),
        kind_(kind),
        world_(make_communicator(0, resources.ranks)),
        loop_{.operations = iterations()} {
    // In a loop of rooted collectives, one starts before the last has ended. nccl-tests lets it. OSU puts an untimed
    // barrier between them, which makes each a run of its own.
    const bool rooted = kind == CollectiveKind::bcast || kind == CollectiveKind::reduce;
    if (rooted && library_name(options, resources.device) != "nccl") {
      loop_ = {.runs = iterations(), .starts_together = true};
    }
  }

  std::optional<Loop> loop() const override { return loop_; }
  std::int64_t length_hint() const override { return loop_.operations; }

  Stream<Operation> operations(Rank rank, int /*lane*/) const override {
    for (std::int64_t done = 0; done < loop_.operations; ++done) {
      co_yield op::Collective{.kind = kind_, .communicator = &world_, .position = rank, .bytes = bytes()};
    }
  }

private:
  CollectiveKind kind_;
  Communicator world_;
  Loop loop_;
};

} // namespace

Workload pingpong_workload() {
  return {.name = "pingpong",
          .summary = "A message back and forth between the first and the last rank",
          .time_label = "half a round trip",
          .parameters = {&bytes_option, &iterations_option},
          .figures = {bandwidth_figure, iterations_figure},
          .plan = [](const Options& options,
                     const Resources& resources) { return std::make_unique<PingPong>(options, resources); },
          .lone_ranks = 2};
}

Workload collective_workload(CollectiveKind kind) {
  const std::map<CollectiveKind, std::pair<std::string, std::string>> texts = {
      {CollectiveKind::barrier, {"barrier", "Every rank waits for all the others"}},
      {CollectiveKind::bcast, {"bcast", "Rank 0 sends one buffer to all"}},
      {CollectiveKind::reduce, {"reduce", "Rank 0 gets the sum of all buffers"}},
      {CollectiveKind::allreduce, {"allreduce", "Every rank gets the sum of all buffers"}},
      {CollectiveKind::allgather, {"allgather", "Every rank sends the same block to all"}},
      {CollectiveKind::alltoall, {"alltoall", "Every rank sends a different block to each"}}};
  const auto& [name, summary] = texts.at(kind);
  Workload workload{.name = name,
                    .summary = summary,
                    .time_label = "one " + name,
                    .parameters = {&iterations_option},
                    .figures = {iterations_figure},
                    .plan = [kind](const Options& options, const Resources& resources) {
                      return std::make_unique<CollectiveLoop>(kind, options, resources);
                    }};
  if (kind != CollectiveKind::barrier) {
    workload.parameters.insert(workload.parameters.begin(), &bytes_option);
    workload.figures.insert(workload.figures.begin(), bandwidth_figure);
  }
  return workload;
}

} // namespace fabricast
