#include <nlohmann/json.hpp>

#include "tests/study/studies.hpp"
#include "tests/tools/scratch.hpp"
#include "tools/run.hpp"

namespace fabricast::test {
namespace {

using Texts = std::vector<std::string>;

Texts names_of_points(const std::string& toml) {
  Texts names;
  for (const Point& point : points_of(parse_study(toml, "study.toml"))) {
    names.push_back(labels_text(point.varied));
  }
  return names;
}

std::string refusal_of(const std::string& toml) {
  return refusal([&] { points_of(parse_study(toml, "study.toml")); });
}

} // namespace

TEST_CASE("lists and ranges") {
  CHECK(expand_list("nodes", "1..3, 8..64x2,100..130+15") ==
        Texts{"1", "2", "3", "8", "16", "32", "64", "100", "115", "130"});
  CHECK(expand_list("nic.bandwidth", "100Gb/s..400Gb/s x2") == Texts{"100Gb/s", "200Gb/s", "400Gb/s"});
  CHECK(expand_list("nic.latency", "0..0.3us+100ns") == Texts{"0us", "0.1us", "0.2us", "0.3us"});
  CHECK(expand_list("bytes", "512..2Kx2") == expand_list("bytes", "512:2K"));
  CHECK(expand_list("size", "64..256x2,8x8x4") == Texts{"64", "128", "256", "8x8x4"});
  CHECK(expand_list("fabric.taper", "1:1,4:1") == Texts{"1:1", "4:1"});
  CHECK(expand_list("gpus", R"("0,1",,0-3)") == Texts{"0,1", "", "0-3"});
  CHECK(expand_list("nodes", "1-3; 8") == Texts{"1", "2", "3", "8"});
  CHECK(expand_list("platform", "../a.toml") == Texts{"../a.toml"});
  CHECK_MENTIONS(refusal([] { expand_list("nodes", "8..1"); }), "must rise");
  CHECK_MENTIONS(refusal([] { expand_list("nodes", "1:8"); }), "1..8");
  CHECK_MENTIONS(refusal([] { expand_list("nodes", "1,000"); }), "commas");
  CHECK_MENTIONS(refusal([] { expand_list("size", "512,1,024"); }), "commas");
  CHECK_MENTIONS(refusal([] { expand_list("seed", "1..1e15"); }), "more than 50000");
}

TEST_CASE("cases come first, and the grid follows the order of the file") {
  const std::string toml = R"(
    [job]
    workload = "fft"
    [vary]
    size = [32, 16]
    [cases.z]
    nic.count = 2
    vary.nodes = "1..2"
    [cases.a]
    nodes = 4)";
  CHECK(names_of_points(toml) == Texts{"z nodes=1 size=32", "z nodes=1 size=16", "z nodes=2 size=32",
                                       "z nodes=2 size=16", "a size=32", "a size=16"});
  const std::vector<Point> points = points_of(parse_study(toml, "study.toml"));
  CHECK(points.front().trial.job.settings == Texts{"nic.count=2"});
  CHECK(points.back().trial.job.settings.empty());
  CHECK(points.back().trial.job.options.values.at("nodes") == "4");

  const Study inner =
      parse_study("a = 1\n[lesson.study]\njob.workload = 'bcast'\nvary.ranks = [2, 3]", "l.toml", "lesson.study");
  CHECK(run_study(inner).points.at(1).finding.result->ranks == 3);
}

TEST_CASE("a study is read as people type it") {
  const std::string job = "[job]\nworkload = 'allreduce'\n";
  CHECK(names_of_points(job + "[vary]\ngpus = [[0, 1], [0, 4]]") == Texts{"gpus=0,1", "gpus=0,4"});
  CHECK(names_of_points(job + "[vary]\nmpi.gpu-aware = [true, false]") ==
        Texts{"mpi.gpu-aware=yes", "mpi.gpu-aware=no"});
  CHECK(std::ranges::count(names_of_points(job + "platform = 'sdumont'\n[vary]\nclass = []"), "class=X1120") == 1);
  CHECK(names_of_points(job + "[Cases.a]\nVary.Nodes = [1, 2]") == Texts{"a nodes=1", "a nodes=2"});
  CHECK(names_of_points(job + "[[vary.net]]\nName = 'a'") == Texts{"net=a"});
  const Study study =
      parse_study(job + "gpus = [0, 1]\n[mix.a]\nWeight = 3\n[prices]\nnode = '1200'\nexample = 'no'", "s.toml");
  CHECK(value_of(study.job, "gpus") == "0,1");
  CHECK(study.mix.at(0).weight == 3);
  CHECK(study.prices.rates.at("node").at(0).amount == 1200);
  CHECK_FALSE(study.has_example_prices);
  CHECK_MENTIONS(refusal_of(job + "[prices]\nnode = '12,000'"), "plain number");
  CHECK_MENTIONS(refusal_of(job + "[prices]\nnode = inf"), "plain number");
}

TEST_CASE("a wrong study is refused with its line and a remedy") {
  const std::string job = "[job]\nworkload = 'fft'\n";
  CHECK_MENTIONS(refusal_of("format = 2"), "format = 1 only");
  CHECK_MENTIONS(refusal_of(job + "[vray]"), "study.toml:3: unknown key 'vray'; did you mean 'vary'");
  CHECK_MENTIONS(refusal_of(job + "[vary]\nnic.bandwith = ['1Gb/s']"), "did you mean 'nic.bandwidth'");
  CHECK_MENTIONS(refusal_of(job + "[vary]\nnic.bandwidth = [100]"), "study.toml:4: nic.bandwidth: '100' has no unit");
  CHECK_MENTIONS(refusal_of(job + "nodes = [1, 2]"), "belongs under vary");
  CHECK_MENTIONS(refusal_of(job + "[vary]\nnb = [1, 2]"), "fft has no option 'nb'");
  CHECK_MENTIONS(refusal_of(job + "[vary]\nseed = '1..300'\nnodes = '1..300'"), "more than 50000 points");
  CHECK_MENTIONS(refusal_of(job + "[prices]\nnode = '5 USD'"), "plain number");
  CHECK_MENTIONS(refusal_of("[vary]\nnodes = [1]"), "nothing to run");
}

TEST_CASE("each point is what run gives, and a failure leaves the rest") {
  const Sweep sweep = swept(R"(
    job = { workload = "fft", platform = "sdumont", size = 64, ranks-per-node = 2 }
    vary = { nodes = [9999, 2, 8], gpu.launch = ["1us", "9us"] })");
  REQUIRE(sweep.points.size() == 6);
  CHECK_MENTIONS(sweep.points[0].finding.error, "has 504");
  const Seconds two = run(trial_of("fft", "platform=sdumont size=64 ranks-per-node=2 nodes=2").job).time_s;
  const Seconds eight = run(trial_of("fft", "platform=sdumont size=64 ranks-per-node=2 nodes=8").job).time_s;
  CHECK(sweep.points[5].finding.result->time_s == eight);
  CHECK(sweep.points[5].baseline == 3);
  CHECK(sweep.points[5].speedup == near(two / eight));
  CHECK(sweep.points[5].efficiency == near(two / eight / 4));
  CHECK(sweep.unchanged == Texts{"gpu.launch"});
  CHECK_MENTIONS(all_of(sweep.notes), "2 of 6 points could not run");
}

TEST_CASE("points that share a worker are what each is alone, also beside failures and SimGrid's solver") {
  const Sweep sweep = swept(R"(
    job = { workload = "alltoall", platform = "sdumont", ranks-per-node = 2 }
    vary = { solver = ["fast", "simgrid"], bytes = ["100MB", "3"], nodes = [2, 3, 9999, 4], seed = "1..3", nic.bandwidth = ["10Gb/s", ""] })");
  REQUIRE(sweep.points.size() == 96);
  for (const Point& point : sweep.points) {
    INFO(labels_text(point.varied));
    if (value_of(point.varied, "nodes") == "9999") {
      CHECK_MENTIONS(point.finding.error, "has 504");
    } else {
      CHECK(point.finding.result.value().time_s == run(point.trial.job).time_s);
    }
  }
}

TEST_CASE("libraries are compared at each size, and matrices by their rate") {
  const Sweep sizes = swept(R"(
    job = { workload = "allreduce", ranks = 8 }
    vary = { bytes = ["1KB", "1MB"], library = ["openmpi", "mpich"] })");
  CHECK(point_named(sizes, "bytes=1MB library=mpich").speedup ==
        near(time_at(sizes, "bytes=1MB library=openmpi") / time_at(sizes, "bytes=1MB library=mpich")));
  const Sweep crossing = swept(R"(
    job = { workload = "allreduce", nodes = 16, ranks-per-node = 1 }
    vary = { bytes = ["256", "1KB", "16MB"], algorithm = ["ring", "recursive-doubling"] })");
  CHECK_MENTIONS(crossing.answer.at(0),
                 "algorithm=recursive-doubling from bytes=256 to 1KB and algorithm=ring at bytes=16MB");
  const Sweep orders = swept("job = { workload = 'hpl', ranks = 4 }\nvary.n = [1000, 4000]");
  const auto rate = [&](std::size_t index) { return orders.points.at(index).finding.result->figures.at("gflops"); };
  CHECK(orders.points[1].speedup == near(rate(1) / rate(0)));
  CHECK_MENTIONS(all_of(orders.answer), "The fastest is n=4000");
}

TEST_CASE("a study and an explanation name the calls of a trace that are not simulated") {
  const Scratch scratch;
  scratch.output_of("fabricast trace fft --size 8 --ranks 2 -o a.trace");
  scratch.output_of("sed -i '/^rank 1/a unsupported MPI_Put took=1us' a.trace");
  for (const std::string command : {"explain a.trace", "sweep a.trace --vary seed=1,2 -o rows.csv"}) {
    CHECK_MENTIONS(scratch.output_of("fabricast " + command + " --json"), "MPI_Put (1 call)");
  }
  CHECK_MENTIONS(scratch.output_of("fabricast sweep a.trace --vary seed=1,2 -o rows.csv --json"), "MPI_Put (1 call)");
  CHECK_MENTIONS(scratch.shell("fabricast sweep a.trace --vary seed=1,2 -o rows.xlsx").err, "writes .csv");
}

TEST_CASE("weak scaling keeps each rank's memory, and compares rates") {
  const Sweep fft = swept("scaling = 'weak'\njob = { workload = 'fft', size = '16x32x32' }\nvary.ranks = [2, 16]");
  const Result& small = *fft.points[0].finding.result;
  const Result& large = *fft.points[1].finding.result;
  CHECK(large.options.at("size") == "32x64x64");
  CHECK(fft.points[1].efficiency == near(large.figures.at("gflops") / small.figures.at("gflops") / 8));
  const Sweep hpl = swept("scaling = 'weak'\njob = { workload = 'hpl', n = 2000 }\nvary.ranks = [1, 4]");
  CHECK(hpl.points[1].finding.result->options.at("n") == "4000");
  const Sweep ring =
      swept("scaling = 'weak'\njob = { workload = 'sendrecv', ranks-per-node = 1, jitter = 0 }\nvary.nodes = [4, 16]");
  CHECK(ring.points[1].efficiency == near(1, 0.01));
}

TEST_CASE("the rows hold every input, in the order of the values") {
  const Scratch scratch;
  const std::string command =
      "fabricast sweep pingpong --set nic.count=1 --vary bytes=64M,8 --vary "
      "nic.bandwidth=10Gb/s,5Gb/s --seeds 2 ";
  const auto document = nlohmann::json::parse(scratch.output_of(command + "--json -o rows.csv"));
  const nlohmann::json& rows = document["rows"];
  REQUIRE(rows.size() == 4);
  CHECK(rows[1]["bytes"] == "64M");
  CHECK(rows[1]["nic.bandwidth"] == "5Gb/s");
  CHECK(rows[1]["speedup"].get<double>() == near(0.5, 0.01));
  CHECK(document["axes"][1]["numbers"][1] == 5e9 / 8);
  for (const char* column : {"workload", "nic.count", "seed", "nodes", "total_bytes", "mean_s", "path_nic_s"}) {
    CHECK_MESSAGE(!rows[0].at(column).is_null(), column);
  }
  const std::string csv = read_file(scratch.folder() / "rows.csv");
  CHECK(csv.starts_with(fmt::format("{}\n64M,10Gb/s,", fmt::join(document["columns"].get<Texts>(), ","))));
  CHECK_MENTIONS(csv, rows[3]["time_s"].dump());
  scratch.output_of(command + "-o rows.json");
  CHECK(nlohmann::json::parse(read_file(scratch.folder() / "rows.json")) == document);
}

TEST_CASE("users' text stays text in a CSV") {
  const std::string csv = as_csv(swept(R"(
    job.workload = "pingpong"
    [cases.'=SUM(1,2)']
    [cases."a \"b\"\nc"]
    [cases.'@x']
    class = "-cmd")"));
  CHECK_MENTIONS(csv, "\n\"'=SUM(1,2)\",");
  CHECK_MENTIONS(csv, "\n\"a \"\"b\"\"\nc\",");
  CHECK_MENTIONS(csv, "\n'@x,");
  CHECK_MENTIONS(csv, ",'-cmd,");
}

TEST_CASE("the command line overrides a study, whose files stand beside it") {
  const Scratch scratch;
  scratch.output_of("mkdir there && fabricast trace bcast --ranks 4 -o there/b.trace");
  scratch.write("there/m.toml", "extends = 'generic'\nname = 'mine'");
  scratch.write("there/s.toml",
                "job = { trace = 'b.trace', platform = 'm.toml' }\nvary = { nodes = [1, 2], seed = [1, 2] }");
  const auto rows =
      nlohmann::json::parse(scratch.output_of("fabricast sweep there/s.toml --seed 7 --vary nodes=4 --json"))["rows"];
  REQUIRE(rows.size() == 1);
  CHECK(rows[0]["platform"] == "there/m.toml");
  CHECK(rows[0]["nodes"] == 4);
  CHECK(rows[0]["seed"] == 7);
}

} // namespace fabricast::test
