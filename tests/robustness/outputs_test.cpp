#include <fcntl.h>
#include <unistd.h>

#include "tests/support.hpp"
#include "tests/tools/scratch.hpp"

namespace fabricast::test {
namespace {

const std::vector<std::string> writers = {
    "run fft --size 32 --ranks 4 --report r.html --timeline t.json",
    "run pingpong --bytes 8,16 --report r.html",
    "replay $stored/allreduce.trace --report r.html",
    "trace fft --size 32 --ranks 4 -o t.trace",
    "trace fft --size 32 --ranks 4 --format simgrid -o t.trace",
    "platform export --nodes 2 -o p.xml",
    "platform show --svg p.svg",
    "import $tests/platforms/import/fixtures/matrix.txt -o m.toml",
    "kit kit",
    "calibrate $stored/latency_inter.out --nodes 2 --fit nic.latency -o f.toml --report r.html",
    "validate $stored/latency_inter.out --nodes 2 --report r.html",
    "explain pingpong --report r.html",
    "sweep pingpong --vary bytes=8,16 -o s.csv",
    "search $stored/study.toml -o s.json",
    "merge ../shard.csv -o s.csv --report r.html",
    "lesson $stored/lesson.toml --report r.html",
    "lesson $stored/lesson.toml --export class",
};

class Desk : public Scratch {
public:
  /// `before` may set variables for the program, and `after` redirect it.
  Completed run(const std::string& before, const std::string& writer, const std::string& after = "") const {
    return shell(fmt::format("tests='{}/tests'; stored=$tests/stored/0.2; {} fabricast {} {}; exit $?",
                             FABRICAST_SOURCE_DIR, before, writer, after));
  }

  Completed suffer(const std::string& mishap, const std::string& writer) const {
    return run(fmt::format("MISHAP={} LD_PRELOAD='{}'", mishap, FABRICAST_MISHAP), writer);
  }

  /// A journal is meant to keep what an interrupted study has found.
  std::string files() const { return output_of("find . -type f ! -name '*.journal' -exec cksum {} + | sort"); }

  bool has_nameless_files() const {
    const int descriptor = open(folder().c_str(), O_TMPFILE | O_WRONLY, 0600);
    return descriptor >= 0 && close(descriptor) == 0;
  }
};

} // namespace

TEST_CASE("no mishap leaves half an output or a draft, or harms an old output") {
  for (const std::string& writer : writers) {
    INFO(writer);
    const Desk desk;
    if (writer.starts_with("merge")) {
      desk.output_of("fabricast sweep pingpong --vary bytes=8,16 --shard 1/1 -o ../shard.csv");
    }
    const Completed full = desk.suffer("full", writer);
    CHECK(full.status == 1);
    CHECK_MENTIONS(full.err, "No space left on device");
    CHECK(desk.files() == "");

    CHECK(desk.run("mkfifo ../pipe; exec 3<>../pipe 4>../pipe 3<&-;", writer, ">&4").status == 1);
    const std::string beside_closed_pipe = desk.files();
    REQUIRE(desk.run("", writer).status == 0);
    const std::string whole = desk.files();
    CHECK(whole != "");
    CHECK(beside_closed_pipe == whole);

    for (const char* mishap : {"full,nfs", "interrupt,nfs"}) {
      INFO(std::string(mishap));
      CHECK(desk.suffer(mishap, writer).status == 1);
      CHECK(desk.files() == whole);
    }
    if (desk.has_nameless_files()) {
      CHECK(desk.suffer("kill", writer).status == 128 + 9);
      CHECK(desk.files() == whole);
    }
  }
}

TEST_CASE("a file of the user's is not replaced by one that the command line does not name") {
  const Scratch scratch;
  scratch.write("README.md", "mine");
  scratch.write("p.hosts", "node-0 # mine");
  CHECK_MENTIONS(scratch.shell("fabricast kit .").err, "README.md' exists");
  CHECK_MENTIONS(scratch.shell("fabricast platform export --hostfile p.hosts -o p.xml").err, "would replace");
  CHECK(scratch.output_of("cat README.md p.hosts; LC_ALL=C ls") == "minenode-0 # mineREADME.md\np.hosts\n");
}

TEST_CASE("an output that is replaced keeps its permissions, and a link to it stays a link") {
  const Scratch scratch;
  CHECK(scratch.output_of("echo old >t; chmod 600 t; ln -s t link; fabricast trace barrier -o link >/dev/null; "
                          "stat -c %a t; readlink link; head -n 1 t") == "600\nt\nfabricast-trace 1\n");
}

} // namespace fabricast::test
