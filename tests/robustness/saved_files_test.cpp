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
  Sample{"stored/0.2/study.toml", "s.toml", "sweep"}.check_reads_alike({no_break_spaces});
  Sample{"stored/0.2/lesson.toml", "l.toml", "lesson"}.check_reads_alike({no_break_spaces});
}

TEST_CASE("an HPL.dat is read as it is pasted and saved") {
  Sample{"traces/programs/hpccinf.txt", "HPL.dat", "run hpl --input"}.check_reads_alike({no_break_spaces});
}

TEST_CASE("SimGrid XML is read with any prolog, and its lines keep their numbers") {
  const Sample xml{"fuzz/seeds/platform.xml", "p.xml", "run pingpong --platform"};
  xml.check_reads_alike({"sed 1,2d", R"(sed '1s/?>/ encoding="UTF-8" standalone="no"?>/')"});
  CHECK_MENTIONS(xml.after("sed s/1us/1furlong/").err, "p.xml:8");
  CHECK_MENTIONS(xml.after("sed s/1.5GBps/1,5GBps/").err, "p.xml:8: bandwidth=\"1,5GBps\" must be one number");
}

} // namespace fabricast::test
