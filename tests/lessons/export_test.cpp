#include "tests/lessons/ring.hpp"

namespace fabricast::test {
namespace {

struct Desk : Scratch {
  Desk() { write("ring.toml", ring_lesson()); }

  std::string listing() const { return output_of("find . -type f | sort | xargs md5sum; find . -type d | sort"); }

  /// Also checks that nothing was written.
  void check_refused(const std::string& words, const std::string& remedy) const {
    const std::string before = listing();
    const Completed completed = shell("fabricast lesson " + words);
    CHECK_MESSAGE(completed.status == 2, words);
    CHECK_MENTIONS(completed.err, remedy);
    CHECK(listing() == before);
  }
};

} // namespace

TEST_CASE("an export has the answers in the key alone, outside the folder") {
  const Desk desk;
  CHECK_MENTIONS(desk.output_of("fabricast lesson 1 ring.toml --export class/"), "key, class-key.html");
  CHECK(desk.output_of("ls -A class") == "1-latency.html\nindex.html\nring.html\n");
  CHECK(desk.output_of("grep -rl --include='*.html' 'The secret' .") == "./class-key.html\n");
  CHECK(desk.output_of("stat -c %a class-key.html") == "600\n");
  CHECK(desk.shell("grep -r -e --key -e class-key class").status == 1);

  const std::string first = desk.listing();
  desk.output_of("fabricast lesson 1 ring.toml --export class --seed 2");
  CHECK(desk.listing() != first);
  desk.output_of("cd class && fabricast lesson 1 ../ring.toml --export .");
  CHECK(desk.listing() == first);
}

TEST_CASE("an export that cannot be whole, or would hand out a key, writes nothing") {
  const Desk desk;
  desk.write("broken.toml", ring_lesson("given.bytes / wire, 0.05", "1, 0.05"));
  desk.output_of(
      "mkdir site old && echo mine > site/index.html && echo mine > notes-key.html && ln -s old link && "
      "fabricast lesson ring.toml --key old/answers.html");
  desk.check_refused("ring.toml broken.toml --export class", "broken.toml:28");
  desk.check_refused("ring.toml ring.toml --export class", "two pages would be called ring.html");
  desk.check_refused("ring.toml --export class --key class/key.html", "would be handed out");
  desk.check_refused("ring.toml --report a.html --key a.html", "would be handed out");
  desk.check_refused("ring.toml --export class --key missing/key.html", "cannot write");
  desk.check_refused("ring.toml --export old", "is a teacher's key");
  desk.check_refused("ring.toml --export site", "export to another folder");
  desk.check_refused("ring.toml --export notes", "name another with --key");
  desk.check_refused("ring.toml --export ring.toml", "name a folder");
  desk.check_refused("ring.toml --export ''", "needs a path");
  desk.output_of("rm old/answers.html");
  desk.check_refused("ring.toml --export old --key link/key.html", "would be handed out");
}

} // namespace fabricast::test
