#include "workloads/micro/microbenchmark.hpp"

#include <algorithm>
#include <cmath>

#include "workloads/limits.hpp"

namespace fabricast::micro {
namespace {

constexpr double usual_iterations = 10;
constexpr double usual_messages = 500'000; // keeps a default run under a second

const Parameter bytes_option{
    "bytes", "Size, as OSU counts it, or under NCCL nccl-tests; a range like 8:4M or a list like 1K,1M gives a table",
    "64KiB", Dimension::size,
    0,       1e12};
const Parameter iterations_option{
    "iterations", "How many are simulated; by default 10, or fewer for a large job", "", Dimension::count, 1, 100'000};
const Parameter group_size_option{
    "group-size", "Consecutive ranks that do it among themselves; by default all", "", Dimension::count, 1, most_ranks};
const Parameter groups_option{
    "groups", "Such groups at work, from rank 0; by default as many as fit", "", Dimension::count, 1, most_ranks};

const Figure bandwidth_figure{"bandwidth_bytes_per_s", "bandwidth, counting --bytes", Dimension::bandwidth};
const Figure iterations_figure{"iterations", "iterations simulated", Dimension::count};

} // namespace

Groups::Groups(const Options& options, const Resources& resources) : ranks(resources.ranks) {
  const std::optional<std::int64_t> asked = options.integer(groups_option);
  const std::int64_t each =
      options.integer(group_size_option).value_or(std::max<std::int64_t>(1, ranks / asked.value_or(1)));
  if (each * asked.value_or(1) > ranks) {
    throw InputError("--groups {} of --group-size {} need {} ranks, and the job has {}", asked.value_or(1), each,
                     each * asked.value_or(1), ranks);
  }
  size = static_cast<Rank>(each);
  count = static_cast<Rank>(asked.value_or(ranks / size));
}

Options Groups::added_to(Options options) const {
  if (size < ranks) {
    options.values.insert(
        {{group_size_option.name, std::to_string(size)}, {groups_option.name, std::to_string(count)}});
  }
  return options;
}

const Parameters& Groups::parameters() {
  static const Parameters all = {&group_size_option, &groups_option};
  return all;
}

const Parameter& ways_parameter() {
  static const Parameter ways = one_of("ways", "Whether data moves one way, or both ways at once", {"one", "both"});
  return ways;
}

Microbenchmark::Microbenchmark(const Options& options, const Resources& resources, Demand demand)
    : ranks_(resources.ranks), has_data_(demand.buffers_held > 0) {
  bytes_ = has_data_ ? options.integer(bytes_option).value_or(0) : 0;
  const double affordable = std::clamp(usual_messages / std::max(demand.messages, 1.0), 1.0, usual_iterations);
  iterations_ = options.integer(iterations_option).value_or(static_cast<std::int64_t>(affordable));
  const double fitting = has_data_ ? std::floor(resources.memory_bytes / demand.buffers_held) : 0;
  check_traffic(demand.may_send_fewer ? 0 : demand.messages * iterations_,
                demand.buffers_sent * std::min<double>(bytes_, fitting) * iterations_,
                "use fewer ranks, --iterations or --bytes");
  if (1.0 * bytes_ > fitting) {
    throw out_of_memory(fmt::format("--bytes {}", bytes_), demand.buffers_held * bytes_, resources.memory_bytes,
                        fmt::format("--bytes {:.0f}", fitting));
  }
}

Options Microbenchmark::chosen() const {
  Options options{{{iterations_option.name, std::to_string(iterations_)}}};
  if (has_data_) {
    options.values[bytes_option.name] = std::to_string(bytes_);
  }
  return options;
}

FigureValues Microbenchmark::figures(const Outcome& outcome) const {
  FigureValues values{{iterations_figure.name, iterations_}};
  if (has_data_) {
    values[bandwidth_figure.name] = per_second(transfers() * bytes_, outcome);
  }
  return values;
}

Workload Microbenchmark::declare(Workload workload, bool has_data) {
  workload.parameters.push_back(&iterations_option);
  workload.figures.push_back(iterations_figure);
  if (has_data) {
    workload.parameters.insert(workload.parameters.begin(), &bytes_option);
    workload.figures.insert(workload.figures.begin(), bandwidth_figure);
    workload.sizes = &bytes_option;
  }
  return workload;
}

} // namespace fabricast::micro
