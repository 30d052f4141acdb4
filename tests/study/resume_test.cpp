#include "tests/study/studies.hpp"
#include "tests/tools/scratch.hpp"
#include "tools/study/campaign.hpp"

namespace fabricast::test {
namespace {

const std::string sweep_of_machine = "fabricast sweep pingpong --platform mine.toml -o out.csv --vary bytes=1M,2M";

std::string refused(const Scratch& scratch, const std::string& command) {
  const Completed completed = scratch.shell(command);
  CHECK_MESSAGE(completed.status == 2, command);
  return completed.err;
}

} // namespace

TEST_CASE("after Ctrl-C or a kill, the same command loses no finished point") {
  const Scratch scratch;
  const std::string sweep = "fabricast sweep fft --size 64 --ranks 16 --vary seed=1..40 ";
  scratch.output_of(sweep + "-o whole.csv");
  for (const std::string signal : {"TERM", "KILL"}) {
    scratch.shell(
        fmt::format("{0} -o {1}.csv & until (( $(grep -sc fingerprint {1}.csv.journal) + 0 > 2 )); do sleep 0.005; "
                    "done; kill -{1} $!; wait",
                    sweep, signal));
    CHECK(!std::filesystem::exists(scratch.folder() / (signal + ".csv")));
    const int kept = std::stoi(scratch.output_of(fmt::format("grep -c '\"is_point\":true}}$' {}.csv.journal", signal)));
    scratch.output_of(fmt::format("printf '{{\"finding\":{{\"assu' >> {}.csv.journal", signal)); // a line cut short
    CHECK_MENTIONS(scratch.output_of(fmt::format("{} -o {}.csv", sweep, signal)), fmt::format("Reused {} runs", kept));
    scratch.output_of(fmt::format("cmp whole.csv {}.csv", signal));
  }
}

TEST_CASE("a study without an output resumes too, and leaves nothing behind") {
  const Scratch scratch;
  setenv("XDG_CACHE_HOME", scratch.folder().c_str(), 1);
  const StudyRequest request{.job = {"pingpong"}, .vary = {"seed=1..6"}};
  const auto stop_at_four = [](std::string_view /*stage*/, std::size_t done, std::size_t /*total*/) {
    if (done == 4) {
      throw InputError("stopped");
    }
  };
  CHECK(refusal([&] { run_campaign(request, {}, stop_at_four); }) == "stopped");
  CHECK(run_campaign(request, {}).reused == 4);
  CHECK(std::filesystem::is_empty(scratch.folder() / "fabricast"));
  unsetenv("XDG_CACHE_HOME");
}

TEST_CASE("results of other inputs are neither reused nor overwritten") {
  const Scratch scratch;
  scratch.write("mine.toml", "extends = 'base.toml'");
  scratch.write("base.toml", "extends = 'generic'\nnic.bandwidth = '10Gb/s'");
  scratch.output_of(sweep_of_machine);
  CHECK_MENTIONS(scratch.output_of(sweep_of_machine + ",4M"), "Reused 2 runs");
  const std::string first = read_file(scratch.folder() / "out.csv");
  const std::string same = sweep_of_machine + ",4M";

  CHECK_MENTIONS(refused(scratch, sweep_of_machine), "--overwrite"); // it would lose a row
  CHECK_MENTIONS(refused(scratch, same + " --seed 2"), "--overwrite");
  scratch.write("base.toml", "extends = 'generic'\nnic.bandwidth = '20Gb/s'");
  CHECK_MENTIONS(refused(scratch, same), "--overwrite");
  CHECK_MENTIONS(refused(scratch, same + " --overwrite --class none"), "no point could run");
  CHECK(read_file(scratch.folder() / "out.csv") == first);

  CHECK(scratch.output_of(same + " --overwrite").find("Reused") == std::string::npos);
  CHECK(read_file(scratch.folder() / "out.csv") != first);
  CHECK_MENTIONS(refused(scratch, "echo mine >> out.csv; " + same), "not as this study left it");
  scratch.output_of("rm out.csv; " + same + " --seed 2");
  CHECK_MENTIONS(refused(scratch, "rm out.csv.journal; " + same), "--overwrite");
}

TEST_CASE("nor are those of another build, or of a trace whose files changed") {
  const Scratch scratch;
  scratch.output_of("fabricast trace bcast --ranks 2 --bytes 1M --format simgrid -o index");
  const std::string sweep = " sweep index --vary nodes=1,2 -o out.csv";
  scratch.output_of("fabricast" + sweep);
  scratch.output_of("cp \"$(command -v fabricast)\" copy");
  CHECK_MENTIONS(scratch.output_of("./copy" + sweep), "Reused 2 runs");

  std::string program = read_file(scratch.folder() / "copy");
  const std::string id_note("\x14\0\0\0\3\0\0\0GNU\0", 12);
  ++program.at(program.find(id_note) + id_note.size());
  scratch.write("copy", program);
  CHECK_MENTIONS(refused(scratch, "./copy" + sweep), "another version");
  CHECK_MENTIONS(refused(scratch, "echo '1 compute 1e9' >> \"$(tail -n 1 index)\"; fabricast" + sweep), "other files");
}

TEST_CASE("merged shards equal the local result") {
  const Scratch scratch;
  const std::string search =
      "fabricast search fft --size 32 --ranks-per-node 2 --platform sdumont --repeat seeds "
      "--vary nodes=1,2,9999,4 --vary exchange=p2p,alltoall ";
  scratch.output_of(search + "-o local.json");
  scratch.output_of("for i in 1 2 3; do " + search + "--shard $i/3 -o part$i.csv; done");
  CHECK(scratch.output_of("cat part?.csv | grep -c -e ,ok, -e ,failed,") == "8\n");
  scratch.output_of("fabricast merge part3.csv part1.csv part2.csv -o merged.json && cmp local.json merged.json");
  CHECK_MENTIONS(refused(scratch, "fabricast merge part1.csv part2.csv"), "lack 2 of 8 points");
  scratch.output_of(search + "--seed 2 --shard 3/3 -o other.csv");
  CHECK_MENTIONS(refused(scratch, "fabricast merge part1.csv part2.csv other.csv"), "'other.csv' is from other");
  CHECK_MENTIONS(refused(scratch, search + "--shard 2/3 -o part1.csv"), "--overwrite");
  CHECK_MENTIONS(refused(scratch, search + "--shard 0/3 -o zero.csv"), "numbered from 1");
  CHECK_MENTIONS(refused(scratch, "PATH=" FABRICAST_BIN_DIR " " + search + "--slurm -o far.csv"), "not on the PATH");
}

} // namespace fabricast::test
