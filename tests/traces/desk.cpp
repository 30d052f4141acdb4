#include "tests/traces/desk.hpp"

#include <algorithm>

#include "tools/format/json.hpp"

namespace fabricast::test {

Desk::Desk() {
  constexpr int hosts = 32;
  write("star.xml", R"(<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="star" prefix="n" suffix="" radical="0-31" speed="1Gf" bw="1GBps" lat="1us"/>
</platform>
)");
  std::string names;
  for (int host = 0; host < hosts; ++host) {
    names += fmt::format("n{}\n", host);
  }
  write("star.hosts", names);
}

Replay Desk::replay(const std::string& arguments) const {
  return replay_from_json(output_of("fabricast replay --json " + arguments));
}

Seconds Desk::time_of(const std::string& trace) const {
  write("t", trace);
  return replay("t" + on_star).result.time_s;
}

std::string Desk::complaint(const std::string& arguments) const {
  const Completed completed = shell("fabricast " + arguments);
  CHECK_MESSAGE(completed.status == 2, arguments, "\n", completed.err);
  CHECK(completed.out.empty());
  return completed.err;
}

Seconds Desk::smpi_time(const std::string& index, int ranks, const std::string& settings) const {
  const std::string log = output_of(fmt::format(
      "timeout 60 smpirun -np {} -platform star.xml -hostfile star.hosts -replay {} --cfg=network/model:CM02 "
      "--cfg=network/crosstraffic:0 --cfg=network/TCP-gamma:0 {} 2>&1",
      ranks, index, settings));
  constexpr std::string_view lead = "Simulation time ";
  REQUIRE_MESSAGE(log.find(lead) != std::string::npos, log);
  return std::stod(log.substr(log.find(lead) + lead.size()));
}

std::string native(const std::vector<std::string>& ranks) {
  std::string text = fmt::format("fabricast-trace 1\nranks {}\n", ranks.size());
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    text += fmt::format("rank {}\n{}\n", rank, ranks[rank]);
  }
  return text + "end\n";
}

const ActivityTime& activity(const Replay& replay, const std::string& name) {
  const auto found = std::ranges::find(replay.trace.activities, name, &ActivityTime::name);
  REQUIRE_MESSAGE((found != replay.trace.activities.end()), name);
  return *found;
}

Matrix matrix_of(const Replay& replay) {
  Matrix matrix;
  for (const PairTraffic& pair : replay.trace.matrix) {
    matrix[{pair.from, pair.to}] = {pair.messages, pair.bytes};
  }
  return matrix;
}

std::filesystem::path samples_folder() {
  const std::filesystem::path folder = std::filesystem::path(FABRICAST_SOURCE_DIR) / "../shared/samples";
  return std::filesystem::is_directory(folder) ? folder : std::filesystem::path();
}

} // namespace fabricast::test
