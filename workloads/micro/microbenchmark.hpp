#pragma once

#include "workloads/workload.hpp"

namespace fabricast::micro {

/// The rough cost of one iteration, for the defaults and the limits.
struct Demand {
  double messages = 0;
  double buffers_sent = 0;     // in all, each of --bytes
  double buffers_held = 0;     // by one rank; 0 if it moves no data
  bool may_send_fewer = false; // far fewer, with some algorithms; the limit is then left to the forecast

  Demand times(double groups) const { return {messages * groups, buffers_sent * groups, buffers_held, may_send_fewer}; }
};

/// Runs of consecutive ranks that each do the whole pattern, as in IMB. The ranks after them idle.
struct Groups {
  Groups(const Options& options, const Resources& resources);

  bool idles(Rank rank) const { return rank >= size * count; }
  Rank first_of(Rank rank) const { return rank - rank % size; }
  /// With its options, unless there is one group of all ranks.
  Options added_to(Options options) const;

  static const Parameters& parameters();

  Rank size, count, ranks;
};

/// A pattern in a loop, with the options that all of them take.
class Microbenchmark : public Plan {
public:
  Microbenchmark(const Options& options, const Resources& resources, Demand demand);

  Rank ranks() const override { return ranks_; }
  Options chosen() const override;
  FigureValues figures(const Outcome& outcome) const override;

  Bytes bytes() const { return bytes_; }
  std::int64_t iterations() const { return iterations_; }

  /// Completes a workload with the shared options and figures.
  static Workload declare(Workload workload, bool has_data);

protected:
  /// How many transfers of --bytes one operation's time covers.
  virtual double transfers() const { return 1; }
  static double per_second(double amount, const Outcome& outcome) {
    return outcome.time > 0 ? amount / outcome.time : 0;
  }

private:
  Rank ranks_;
  bool has_data_;
  Bytes bytes_ = 0;
  std::int64_t iterations_ = 1;
};

/// `pingpong`, `bandwidth` and `sendrecv`.
std::vector<Workload> point_to_point_workloads();

/// Each collective over all ranks, in a loop.
std::vector<Workload> collective_workloads();

/// `memcpy`, `gemm` and `local-fft`, which every rank does by itself.
std::vector<Workload> local_workloads();

/// Whether both ends send, or a GPU copies in both directions.
const Parameter& ways_parameter();

} // namespace fabricast::micro
