#include "tests/calibration/bench.hpp"

#include <cmath>

#include <fmt/format.h>

namespace fabricast::test {
namespace {

double bytes_of(const Json& result) {
  return std::stod(result.at("options").at("bytes").get<std::string>());
}

} // namespace

double Bench::noisy(double time) {
  double sum = -6; // of twelve even draws: nearly normal, and the same with every standard library
  for (int draw = 0; draw < 12; ++draw) {
    sum += static_cast<double>(generator_()) / std::mt19937::max();
  }
  return time * std::exp(noise_ * sum);
}

double Bench::time_of(const std::string& job) {
  return noisy(json_of(fmt::format("fabricast run {} {}", job, machine_)).at("time_s"));
}

void Bench::write_osu_latency(const std::string& name, const std::string& where, int outlier_period) {
  std::string text = "# OSU MPI Latency Test v5.6.3\n# Size          Latency (us)\n";
  const Json series = json_of(fmt::format("fabricast run pingpong --bytes 1:4M {} {}", where, machine_));
  int row = 0;
  for (const Json& result : series.at("results")) {
    const double time = noisy(result.at("time_s")) * (++row % outlier_period == 0 ? 3 : 1);
    text += fmt::format("{:<10.0f}{:>20.3f}\n", bytes_of(result), time * 1e6);
  }
  write(name, text);
}

void Bench::write_osu_bw(const std::string& name, const std::string& where) {
  std::string text = "# OSU MPI Bandwidth Test v5.6.3\n# Size      Bandwidth (MB/s)\n";
  const Json series = json_of(fmt::format("fabricast run bandwidth --bytes 1:4M {} {}", where, machine_));
  for (const Json& result : series.at("results")) {
    text += fmt::format("{:<10.0f}{:>20.2f}\n", bytes_of(result), bytes_of(result) / noisy(result.at("time_s")) / 1e6);
  }
  write(name, text);
}

void Bench::write_p2p_test(const std::string& name, int gpus) {
  std::string text =
      "[P2P (Peer-to-Peer) GPU Bandwidth Latency Test]\n"
      "Unidirectional P2P=Enabled Bandwidth (P2P Writes) Matrix (GB/s)\n   D\\D";
  for (int to = 0; to < gpus; ++to) {
    text += fmt::format("{:>7}", to);
  }
  for (int from = 0; from < gpus; ++from) {
    text += fmt::format("\n{:>6}", from);
    for (int to = 0; to < gpus; ++to) {
      const std::string copy = fmt::format(
          "bandwidth --nodes 1 --ranks 2 --gpus {},{} --bytes 160MB --window 1 "
          "--library openmpi --set mpi.peer-limit=SYS",
          from, to);
      text += fmt::format("{:>8.2f}", from == to ? 1290 : 0.16 / time_of(copy));
    }
  }
  write(name, text + "\n\n");
}

Json value_of(const Json& calibration, const std::string& key) {
  for (const Json& value : calibration.at("values")) {
    if (value.at("key") == key) {
      return value;
    }
  }
  throw std::runtime_error("calibrate does not list " + key);
}

} // namespace fabricast::test
