// The conclusions in docs/studies.md, each from a part of its study.

#include "tests/study/studies.hpp"
#include "tests/tools/scratch.hpp"

namespace fabricast::test {
namespace {

Sweep part_of(const std::string& name, const std::vector<std::string>& vary) {
  return run_study(study_of({name, {.options = {{{"repeat", "none"}}}}, vary}));
}

double rate_at(const Sweep& sweep, const std::string& name) {
  return point_named(sweep, name).finding.result->figures.at("gflops");
}

} // namespace

TEST_CASE("the built-in studies need no file, and can be copied") {
  const Scratch scratch;
  CHECK(shipped_study_names().size() == 4);
  CHECK_MENTIONS(scratch.shell("fabricast sweep").err, "budget-mix");
  scratch.output_of(
      "fabricast sweep phoenix-hpl-ai -o built-in.csv && fabricast sweep phoenix-hpl-ai --toml > copy.toml "
      "&& fabricast sweep copy.toml -o copy.csv && cmp built-in.csv copy.csv");
}

TEST_CASE("the small FFT on SDumont stops gaining at 200 to 250 nodes") {
  const Sweep sweep = part_of("sdumont-fft", {"nodes=1,100,200,246,400"});
  CHECK(time_at(sweep, "B710 nodes=246") < 0.8 * time_at(sweep, "B710 nodes=100"));
  CHECK(time_at(sweep, "B710 nodes=400") > time_at(sweep, "B710 nodes=200"));
  CHECK(time_at(sweep, "X1120 nodes=200") < 0.8 * time_at(sweep, "X1120 nodes=100"));
  CHECK(time_at(sweep, "X1120 nodes=246") > 0.93 * time_at(sweep, "X1120 nodes=200"));
  CHECK(point_named(sweep, "B710 nodes=100").efficiency < 0.5);
  CHECK(point_named(sweep, "X1120 nodes=100").efficiency < 0.5);
}

TEST_CASE("for Phoenix's FFT the network decides, and PCIe caps the NIC of an L40S node") {
  const Sweep sweep = part_of("phoenix-purchase", {"nodes=8,32"});
  const auto time = [&](const std::string& machine, int rate, int taper) {
    return time_at(sweep, fmt::format("{} nodes=32 nic.bandwidth={}Gb/s fabric.taper={}", machine, rate, taper));
  };
  CHECK(winner_of(sweep).name.starts_with("CPU-GNR nodes=32 nic.bandwidth=400Gb/s"));
  CHECK(time("H200", 100, 1) > 3 * time("H200", 400, 1));
  CHECK(time("H200", 400, 4) > 2 * time("H200", 400, 1));
  CHECK(time("H200", 400, 1) < time("CPU-GNR", 400, 1) / 3);
  CHECK(time("L40S", 400, 1) > 0.9 * time("L40S", 200, 1));
  CHECK_MENTIONS(all_of(sweep.notes), "On GPU-L40S, PCIe caps the NIC at 2");
  CHECK(all_of(sweep.notes).find("H200") == std::string::npos);
}

TEST_CASE("for HPL-AI across nodes, four NICs gain more than NVLink") {
  const Sweep sweep = part_of("phoenix-hpl-ai", {});
  for (const std::string machine : {"A100-HGX", "H100", "H200"}) {
    const double best = rate_at(sweep, machine + " nvlink.wiring=switch nic.count=4");
    const double by_nics = best / rate_at(sweep, machine + " nvlink.wiring=switch nic.count=1");
    const double by_nvlink = best / rate_at(sweep, machine + " nvlink.wiring=none nic.count=4");
    CAPTURE(machine);
    CHECK(by_nics > 1.3);
    CHECK(by_nvlink < by_nics);
  }
  CHECK(rate_at(sweep, "L40S nic.count=4") > 1.3 * rate_at(sweep, "L40S nic.count=1"));
  CHECK(rate_at(sweep, "V100 nic.count=4") < 1.2 * rate_at(sweep, "V100 nic.count=1"));
}

TEST_CASE("the budget is best spent on H200 nodes with a NIC for each GPU") {
  Study study = study_of({"budget-mix", {.options = {{{"repeat", "none"}}}}});
  const std::vector<std::string> largest[] = {{"48"}, {"4", "6"}, {"16"}}; // about what the budget buys of each
  for (std::size_t index = 0; index < std::size(largest); ++index) {
    study.axes.at(0).steps.at(index).axes = {axis_over("nodes", largest[index])};
  }
  const Sweep sweep = run_study(study);
  CHECK(winner_of(sweep).name.starts_with("H200"));
  CHECK(winner_of(sweep).name.ends_with("8x400"));
  const auto time = [&](const std::string& name) {
    return std::ranges::find(sweep.search->candidates, name, &Candidate::name)->time_s;
  };
  CHECK(time("H200 nodes=4 network=8x400") < time("H200 nodes=6 network=2x400") / 1.5);
  CHECK(time("H200 nodes=4 network=8x400") < time("H200 nodes=6 network=8x400") * 1.25);
}

} // namespace fabricast::test
