#pragma once

#include <random>

#include <nlohmann/json.hpp>

#include "tests/support.hpp"
#include "tests/tools/scratch.hpp"

namespace fabricast::test {

using Json = nlohmann::json;

/// A folder in which a simulated machine, with noise on its times, stands in for a real one.
class Bench : public Scratch {
public:
  /// `machine` is the platform and the settings that make the truth.
  explicit Bench(std::string machine, double noise = 0.02) : machine_(std::move(machine)), noise_(noise) {}

  Json json_of(const std::string& command) const { return Json::parse(output_of(command + " --json")); }
  /// The true machine's time for `fabricast run JOB`, with noise.
  double time_of(const std::string& job);

  /// Logs of two ranks, from 1 byte to 4 MiB. Every `outlier_period`th row takes three times as long.
  void write_osu_latency(const std::string& name, const std::string& where, int outlier_period = 1000);
  void write_osu_bw(const std::string& name, const std::string& where);
  /// The matrix of one-way peer copies among the first `gpus`.
  void write_p2p_test(const std::string& name, int gpus);

private:
  std::string machine_;
  double noise_;
  std::mt19937 generator_{1}; // NOLINT(cert-msc32-c,cert-msc51-cpp): tests repeat

  double noisy(double time);
};

/// The entry of `calibrate`'s `values` for a key.
Json value_of(const Json& calibration, const std::string& key);

} // namespace fabricast::test
