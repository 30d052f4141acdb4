#include "sim/errors.hpp"
#include "workloads/micro/microbenchmark.hpp"

namespace fabricast::micro {
namespace {

constexpr Bytes acknowledgement_bytes = 4; // OSU's, after each window
constexpr std::int32_t acknowledgement_tag = 1;

const Parameter pairs_option{
    "pairs",
    "Pairs at once: the first ranks, each with one of the last; by default 1 in pingpong, and all in bandwidth",
    "",
    Dimension::count,
    1,
    most_ranks / 2.0};
const Parameter window_option{"window", "Messages under way before a sender waits", "64", Dimension::count, 1, 4096};
const Parameter ways_option = one_of("ways", "Whether both ranks of a pair send", {"one", "both"});

const Figure rate_figure{"messages_per_s", "message rate", Dimension::frequency};

struct Pairs {
  Pairs(const Options& options, const Resources& resources, Rank usual)
      : count(static_cast<Rank>(options.integer(pairs_option).value_or(std::max(1, usual)))), ranks(resources.ranks) {
    if (ranks < 2 * count) {
      throw InputError("each pair needs two ranks, and the job has {} for {}; try --nodes 2 --ranks {}", ranks,
                       count == 1 ? "one pair" : fmt::format("{} pairs", count), 2 * count);
    }
  }

  bool leads(Rank rank) const { return rank < count; }
  bool idles(Rank rank) const { return !leads(rank) && rank < ranks - count; }
  Rank peer_of(Rank rank) const { return leads(rank) ? rank + ranks - count : rank - ranks + count; }
  std::pair<std::string, std::string> as_option() const { return {pairs_option.name, std::to_string(count)}; }

  Rank count, ranks;
};

/// osu_latency, osu_multi_lat and IMB's PingPong.
class PingPong final : public Microbenchmark {
public:
  PingPong(const Options& options, const Resources& resources, Pairs pairs)
      : Microbenchmark(options, resources, {2.0 * pairs.count, 2.0 * pairs.count, 2}), pairs_(pairs) {}

  std::optional<Loop> loop() const override { return Loop{.operations = 2 * iterations(), .starts_together = true}; }

  Options chosen() const override {
    Options options = Microbenchmark::chosen();
    options.values.insert(pairs_.as_option());
    return options;
  }

  Stream<Operation> operations(Rank rank, int /*lane*/) const override {
    for (std::int64_t trip = 0; !pairs_.idles(rank) && trip < 2 * iterations(); ++trip) {
      if ((trip % 2 == 0) == pairs_.leads(rank)) {
        co_yield op::Send{pairs_.peer_of(rank), bytes()};
      } else {
        co_yield op::Receive{pairs_.peer_of(rank)};
      }
      co_yield op::Wait{};
    }
  }

private:
  Pairs pairs_;
};

struct Windows {
  Pairs pairs;
  std::int64_t size = 1;
  bool both_ways = false;

  double streams() const { return pairs.count * (both_ways ? 2.0 : 1.0); }
};

/// osu_bw, osu_bibw and osu_mbw_mr. A window's messages share one buffer.
class Bandwidth final : public Microbenchmark {
public:
  Bandwidth(const Options& options, const Resources& resources, Windows windows)
      : Microbenchmark(options, resources, {windows.streams() * windows.size, windows.streams() * windows.size, 2}),
        windows_(windows) {}

  std::optional<Loop> loop() const override {
    return Loop{.operations = windows_.size * iterations(), .starts_together = true};
  }

  Options chosen() const override {
    Options options = Microbenchmark::chosen();
    options.values.insert({windows_.pairs.as_option(),
                           {window_option.name, std::to_string(windows_.size)},
                           as_option(ways_option, windows_.both_ways)});
    return options;
  }

  FigureValues figures(const Outcome& outcome) const override {
    FigureValues values = Microbenchmark::figures(outcome);
    values[rate_figure.name] = per_second(transfers(), outcome);
    return values;
  }

  Stream<Operation> operations(Rank rank, int /*lane*/) const override {
    const Rank peer = windows_.pairs.peer_of(rank);
    const bool sends = windows_.both_ways || windows_.pairs.leads(rank);
    const bool receives = windows_.both_ways || !sends;
    for (std::int64_t done = 0; !windows_.pairs.idles(rank) && done < iterations(); ++done) {
      for (std::int64_t posted = 0; receives && posted < windows_.size; ++posted) {
        co_yield op::Receive{peer};
      }
      for (std::int64_t posted = 0; sends && posted < windows_.size; ++posted) {
        co_yield op::Send{peer, bytes()};
      }
      co_yield op::Wait{};
      if (!receives) {
        co_yield op::Receive{peer, acknowledgement_tag};
      } else if (!sends) {
        co_yield op::Send{peer, acknowledgement_bytes, acknowledgement_tag};
      }
      co_yield op::Wait{};
    }
  }

private:
  double transfers() const override { return windows_.streams(); }

  Windows windows_;
};

/// IMB's Sendrecv and nccl-tests' sendrecv_perf.
class Shift final : public Microbenchmark {
public:
  Shift(const Options& options, const Resources& resources)
      : Microbenchmark(options, resources, {1.0 * resources.ranks, 1.0 * resources.ranks, 2}) {}

  std::optional<Loop> loop() const override { return Loop{.operations = iterations(), .starts_together = true}; }

  Stream<Operation> operations(Rank rank, int /*lane*/) const override {
    for (std::int64_t done = 0; ranks() > 1 && done < iterations(); ++done) {
      co_yield op::Receive{(rank + ranks() - 1) % ranks()};
      co_yield op::Send{(rank + 1) % ranks(), bytes()};
      co_yield op::Wait{};
    }
  }
};

std::unique_ptr<Plan> plan_pingpong(const Options& options, const Resources& resources) {
  return std::make_unique<PingPong>(options, resources, Pairs(options, resources, 1));
}

std::unique_ptr<Plan> plan_bandwidth(const Options& options, const Resources& resources) {
  return std::make_unique<Bandwidth>(
      options, resources,
      Windows{Pairs(options, resources, resources.ranks / 2), options.integer(window_option).value_or(1),
              read_choice<bool>(options, ways_option)});
}

std::unique_ptr<Plan> plan_sendrecv(const Options& options, const Resources& resources) {
  return std::make_unique<Shift>(options, resources);
}

} // namespace

std::vector<Workload> point_to_point_workloads() {
  std::vector<Workload> all = {{.name = "pingpong",
                                .summary = "A message back and forth between the first and the last rank",
                                .time_label = "half a round trip",
                                .parameters = {&pairs_option},
                                .plan = plan_pingpong},
                               {.name = "bandwidth",
                                .summary = "Windows of messages from the first half of the ranks to the second",
                                .time_label = "one message of each sender",
                                .parameters = {&pairs_option, &window_option, &ways_option},
                                .figures = {rate_figure},
                                .plan = plan_bandwidth},
                               {.name = "sendrecv",
                                .summary = "Every rank sends to the next, round a ring",
                                .time_label = "one shift",
                                .plan = plan_sendrecv}};
  for (Workload& workload : all) {
    workload.lone_ranks = 2;
    workload = Microbenchmark::declare(workload, true);
  }
  return all;
}

} // namespace fabricast::micro
