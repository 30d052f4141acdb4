// Files as editors, web pages and other systems leave them.

#include "tests/support.hpp"
#include "tests/tools/scratch.hpp"

namespace fabricast::test {
namespace {

/// A clean file under tests/, and a command that reads it as `name`.
struct Sample {
  std::string original, name, command;

  Completed after(const std::string& filter) const {
    return Scratch().shell(fmt::format("{} <'{}/tests/{}' >{}; fabricast {} {}", filter, FABRICAST_SOURCE_DIR, original,
                                       name, command, name));
  }

  void check_reads_alike(std::vector<std::string> filters) const {
    filters.insert(filters.end(), {"sed 's/$/\\r/'", "tr '\\n' '\\r'", "sed '1s/^/\\xef\\xbb\\xbf/'"});
    const Completed clean = after("cat");
    REQUIRE_MESSAGE(clean.status == 0, clean.err);
    for (const std::string& filter : filters) {
      const Completed changed = after(filter);
      CHECK_MESSAGE(changed.out == clean.out, name, " after ", filter, "\n", changed.err);
    }
    CHECK_MENTIONS(after("iconv -t UTF-16").err, "save it as UTF-8");
  }
};

const std::string no_break_spaces = "sed 's/ /\\xc2\\xa0/g'";

} // namespace

TEST_CASE("a machine file, a study and a lesson are read as they are pasted and saved") {
  const Sample machine{"stored/0.2/machine.toml", "m.toml", "platform show"};
  machine.check_reads_alike({no_break_spaces, R"(sed 's/format = 1/format = "1"/')"});
  CHECK_MENTIONS(machine.after("sed 's/\"80 Gb.s\"/\u201c80 Gb\u201d/'").err, "Use straight quotes");
  CHECK_MENTIONS(machine.after("sed 's/offer/\\xe9/'").err, "Save the file as UTF-8");
  CHECK_MENTIONS(machine.after("sed 's/taper = 2/taper = 2,5/'").err, "decimals take a point");
  CHECK_MENTIONS(machine.after("sed 's/taper = 2/taper = two/'").err, "All but plain numbers go in quotes");
  CHECK_MENTIONS(machine.after("gzip").err, "unpack an archive");
  Sample{"stored/0.2/study.toml", "s.toml", "sweep"}.check_reads_alike({no_break_spaces});
  Sample{"stored/0.2/lesson.toml", "l.toml", "lesson"}.check_reads_alike({no_break_spaces});
}

TEST_CASE("an HPL.dat is read as it is pasted and saved") {
  const Sample input{"traces/programs/hpccinf.txt", "HPL.dat", "run hpl --input"};
  input.check_reads_alike({no_break_spaces, "sed '4,$G'"});
  CHECK_MENTIONS(input.after("sed 1d").err, "missing or added");
}

TEST_CASE("a machine file may have capitals, and TOML's own yes and no") {
  const auto time_with = [](const std::string& text) {
    const Scratch scratch;
    scratch.write("m.toml", text);
    return scratch.shell("fabricast run pingpong --platform m.toml --class B --library openmpi");
  };
  const std::string clean =
      time_with(
          "extends='a100-pcie'\n[mpi]\ngpu-aware='no'\n[classes.b]\ncpu='epyc-9534'\ngpu.part='h100-sxm5'\n"
          "nic='ndr'\nnode.memory='1TB'\ngpu.count=1")
          .out;
  CHECK_MENTIONS(clean, "half a round trip");
  CHECK(time_with("Extends='a100-pcie'\n[MPI]\ngpu-aware=false\n[Classes.b]\ncpu='epyc-9534'\ngpu.part='h100-sxm5'\n"
                  "nic='ndr'\nnode.memory='1TB'\ngpu.count=1")
            .out == clean);
  CHECK_MENTIONS(time_with("[classes.a]\n[Classes.b]").err, "m.toml:2: 'classes' is also written 'Classes'");
  CHECK_MENTIONS(time_with("[classes.b]\ncount=4").err, "did you mean 'node.count'?");
  CHECK_MENTIONS(time_with("\n[Classes.b]\nLike='c'").err, "m.toml:3: unknown earlier entry 'c'");
}

TEST_CASE("a hostfile is read as spreadsheets and other launchers write it") {
  const auto run_on = [](const std::string& hosts, const std::string& platform = "generic") {
    const Scratch scratch;
    scratch.write("hosts", hosts);
    scratch.write("p.xml", R"(<platform version="4.1"><cluster id="c" prefix="n" suffix=".lab.org" radical="0-3"
                              speed="1Gf" bw="1GBps" lat="1us"/></platform>)");
    return scratch.shell("fabricast run barrier --hostfile hosts --platform " + platform);
  };
  const std::string clean = run_on("node-1:3\nnode-2:2\n").out;
  CHECK_MENTIONS(clean, "5 CPU ranks on 2 nodes");
  for (const std::string hosts :
       {"Host;Slots\nnode-1;3\nnode-2;2", "node-1*3 'node-2'*2", "head slots=0\nnode-1 slots=3\nnode-2 slots=2"}) {
    CHECK_MESSAGE(run_on(hosts).out == clean, hosts);
  }
  CHECK_MENTIONS(run_on("rank 0=node-1 slot=0").err, "rankfile");
  CHECK_MENTIONS(run_on("n1:2\nn1.lab.org\nn3", "p.xml").out, "4 CPU ranks on 2 nodes");
}

TEST_CASE("a trace is read as it is typed, pasted and saved") {
  Sample{"fuzz/seeds/native.trace", "t", "replay"}.check_reads_alike(
      {no_break_spaces, R"(sed 's/^./\u&/; s/0us\b/0µs/')"});
}

TEST_CASE("SimGrid XML is read with any prolog, and its lines keep their numbers") {
  const Sample xml{"fuzz/seeds/platform.xml", "p.xml", "run pingpong --platform"};
  xml.check_reads_alike({"sed 1,2d", R"(sed '1s/?>/ encoding="UTF-8" standalone="no"?>/')"});
  CHECK_MENTIONS(xml.after("sed s/1us/1furlong/").err, "p.xml:8");
  CHECK_MENTIONS(xml.after("sed s/1.5GBps/1,5GBps/").err, "p.xml:8: bandwidth=\"1,5GBps\" must be one number");
}

} // namespace fabricast::test
