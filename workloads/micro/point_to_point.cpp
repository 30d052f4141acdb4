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

const Figure rate_figure{"messages_per_s", "message rate", Dimension::frequency};

/// Within each group, the first ranks with the last.
struct Pairs {
  Pairs(const Options& options, const Resources& resources, bool usually_all)
      : groups(options, resources),
        count(
            static_cast<Rank>(options.integer(pairs_option).value_or(usually_all ? std::max(1, groups.size / 2) : 1))) {
    if (groups.size < 2 * count) {
      const bool is_whole = groups.size == groups.ranks;
      throw InputError("each pair needs two ranks, and {} has {} for {}; try {} {}", is_whole ? "the job" : "a group",
                       groups.size, count == 1 ? "one pair" : fmt::format("{} pairs", count),
                       is_whole ? "--nodes 2 --ranks" : "--group-size", 2 * count);
    }
  }

  double in_all() const { return 1.0 * count * groups.count; }
  bool leads(Rank rank) const { return rank % groups.size < count; }
  bool idles(Rank rank) const {
    return groups.idles(rank) || (!leads(rank) && rank % groups.size < groups.size - count);
  }
  Rank peer_of(Rank rank) const { return leads(rank) ? rank + groups.size - count : rank - groups.size + count; }

  Options added_to(Options options) const {
    options.values[pairs_option.name] = std::to_string(count);
    return groups.added_to(options);
  }

  Groups groups;
  Rank count;
};

/// osu_latency, osu_multi_lat and IMB's PingPong.
class PingPong final : public Microbenchmark {
public:
  PingPong(const Options& options, const Resources& resources, Pairs pairs)
      : Microbenchmark(options, resources, Demand{2, 2, 2}.times(pairs.in_all())), pairs_(pairs) {}

  std::optional<Loop> loop() const override { return Loop{.operations = 2 * iterations(), .starts_together = true}; }

  Options chosen() const override { return pairs_.added_to(Microbenchmark::chosen()); }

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

  double streams() const { return pairs.in_all() * (both_ways ? 2 : 1); }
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
    Options options = windows_.pairs.added_to(Microbenchmark::chosen());
    options.values.insert(
        {{window_option.name, std::to_string(windows_.size)}, as_option(ways_parameter(), windows_.both_ways)});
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
  Shift(const Options& options, const Resources& resources, Groups groups)
      : Microbenchmark(options, resources, Demand{1, 1, 2}.times(groups.size * groups.count)), groups_(groups) {}

  Options chosen() const override { return groups_.added_to(Microbenchmark::chosen()); }

  std::optional<Loop> loop() const override { return Loop{.operations = iterations(), .starts_together = true}; }

  Stream<Operation> operations(Rank rank, int /*lane*/) const override {
    const Rank first = groups_.first_of(rank);
    const Rank size = groups_.size;
    for (std::int64_t done = 0; size > 1 && !groups_.idles(rank) && done < iterations(); ++done) {
      co_yield op::Receive{first + (rank + size - 1) % size};
      co_yield op::Send{first + (rank + 1) % size, bytes()};
      co_yield op::Wait{};
    }
  }

private:
  Groups groups_;
};

std::unique_ptr<Plan> plan_pingpong(const Options& options, const Resources& resources) {
  return std::make_unique<PingPong>(options, resources, Pairs(options, resources, false));
}

std::unique_ptr<Plan> plan_bandwidth(const Options& options, const Resources& resources) {
  return std::make_unique<Bandwidth>(
      options, resources,
      Windows{Pairs(options, resources, true), options.integer(window_option).value_or(1),
              read_choice<bool>(options, ways_parameter())});
}

std::unique_ptr<Plan> plan_sendrecv(const Options& options, const Resources& resources) {
  return std::make_unique<Shift>(options, resources, Groups(options, resources));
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
                                .parameters = {&pairs_option, &window_option, &ways_parameter()},
                                .figures = {rate_figure},
                                .plan = plan_bandwidth},
                               {.name = "sendrecv",
                                .summary = "Every rank sends to the next, round a ring",
                                .time_label = "one shift",
                                .plan = plan_sendrecv}};
  for (Workload& workload : all) {
    workload.lone_ranks = 2;
    std::ranges::copy(Groups::parameters(), std::back_inserter(workload.parameters));
    workload = Microbenchmark::declare(workload, true);
  }
  return all;
}

} // namespace fabricast::micro
