// Files that releases wrote or read. They never change: a new version of a format gets a new folder.

#include <nlohmann/json.hpp>

#include "tests/support.hpp"
#include "tests/tools/scratch.hpp"
#include "tools/format/json.hpp"
#include "tools/study/journal.hpp"

namespace fabricast::test {
namespace {

using nlohmann::json;

const std::filesystem::path stored = FABRICAST_SOURCE_DIR "/tests/stored/0.2";

json answer_to(const std::string& arguments) {
  const Scratch scratch;
  std::filesystem::copy(stored, scratch.folder());
  return json::parse(scratch.output_of("fabricast " + arguments + " --json"));
}

} // namespace

TEST_CASE("a stored machine file opens") {
  const json machine = answer_to("platform show machine.toml");
  const json& gpu = machine.at("classes").back();
  CHECK(gpu.at("count") == 2);
  CHECK(gpu.at("gpus") == 4);
  CHECK(gpu.at("nics") == 2);
  CHECK(gpu.at("nic_bandwidth_bytes_per_s") == 80e9 / 8);
}

TEST_CASE("a stored fitted platform, with a stored list of logs, still meets the log that it was fitted to") {
  const json validation = answer_to("validate latency_inter.out logs.txt --platform fitted.toml");
  CHECK(validation.at("fitted") == true);
  REQUIRE(validation.at("rows").size() == 2);
  const json& large = validation.at("rows").at(1);
  CHECK(large.at("options").at("library") == "mpich");
  CHECK(large.at("predicted_s").get<double>() == near(95e-6, 0.1));
}

TEST_CASE("a stored output of the probe opens") {
  for (const auto& [name, rows] : {std::pair("probe.csv", 4), std::pair("probe-mpich.csv", 18)}) {
    const json validation = answer_to(std::string("validate ") + name);
    CHECK(validation.at("files").at(0).at("kind") == "probe");
    CHECK(validation.at("files").at(0).at("left_out").empty());
    CHECK(validation.at("summary").at("rows") == rows);
  }
}

TEST_CASE("a stored trace replays as the workload that it was written from") {
  const double direct = answer_to("run allreduce --nodes 2 --ranks 4 --bytes 1MiB --jitter 0").at("time_s");
  CHECK(answer_to("replay allreduce.trace --nodes 2 --jitter 0").at("time_s").get<double>() == near(direct, 1e-6));
}

TEST_CASE("a stored study runs, and its stored journal opens") {
  CHECK_MENTIONS(answer_to("sweep study.toml").dump(), "meets 12 ms is fast nodes=2");
  const study::JournalContents journal = study::read_journal(stored / "study.csv.journal");
  CHECK(journal.request.value_or(study::StudyRequest{}).subject == "study.toml");
  CHECK(journal.is_finished);
  CHECK(journal.findings.size() == 4);
  for (const auto& [fingerprint, finding] : journal.findings) {
    CHECK(finding.result.value_or(Result{}).time_s > 100e6 / 12.5e9);
  }
}

TEST_CASE("a stored lesson runs") {
  const json lesson = answer_to("lesson lesson.toml");
  CHECK(lesson.at("title") == "A longer ring");
  CHECK(lesson.at("parts").size() == 1);
  CHECK(lesson.at("exercises").size() == 1);
}

TEST_CASE("a stored result opens, and today's has all its fields") {
  const std::string text = read_file(stored / "result.json");
  const json old = json::parse(text);
  CHECK(result_from_json(text).time_s == old.at("time_s").get<double>());
  const json today = answer_to("run fft --size 64 --nodes 2 --ranks 8");
  CHECK(today.at("format_version") == old.at("format_version"));
  for (const auto& field : old.items()) {
    CHECK_MESSAGE(today.contains(field.key()), field.key());
  }
}

} // namespace fabricast::test
