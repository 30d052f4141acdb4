#include "tests/lessons/ring.hpp"
#include "tools/lessons/figures.hpp"
#include "tools/lessons/handout.hpp"

namespace fabricast::test {
namespace {

using namespace lessons;

Handout run(const std::string& text, std::uint64_t seed = 1) {
  static study::Notebook notebook;
  return run_lesson(parse_lesson(text, "ring.toml"), seed, notebook);
}

} // namespace

TEST_CASE("a teacher's file gives texts with the figures of its runs") {
  const Handout handout = run(ring_lesson());
  const Prediction& part = handout.parts.at(0);
  CHECK(part.question == "How long do 8 nodes take?");
  CHECK(part.correct == 1);
  CHECK(part.cases.at(1).values.at(0) == near(1e-3, 0.02));
  CHECK(part.columns.at(0).numbers == std::vector<double>{2, 8});
  REQUIRE(part.explanation.size() == 3);
  CHECK(part.explanation[1].lines == std::vector<std::string>{"One message: 10 MB ÷ 10 GB/s = 1 ms"});
  CHECK(part.explanation[2].kind == Block::Kind::verbatim);

  CHECK(as_text(run(boost::replace_all_copy(ring_lesson(), "\n", "\r\n"))) == as_text(handout));
  CHECK(as_text(run(ring_lesson("question =", "Question ="))) == as_text(handout));
  CHECK(run(ring_lesson("They take", "{{#ratio > 2}}No{{/ratio > 2}}{{^ratio > 2}}<Yes>{{/ratio > 2}}"))
            .parts[0]
            .answer.starts_with("<Yes> 1"));
}

TEST_CASE("the seed changes the exercises and their answers, and nothing else") {
  const Handout first = run(ring_lesson(), 1);
  const Handout second = run(ring_lesson(), 2);
  CHECK(first.exercises[0].commands != second.exercises[0].commands);
  CHECK(first.parts[0].answer == second.parts[0].answer);
  CHECK(as_json(run(ring_lesson(), 2)) == as_json(second));
  for (const Handout& handout : {first, second, run(ring_lesson(), 0)}) {
    const char tens = handout.exercises[0].task[0].lines[0].at(std::string("How long do ").size());
    CHECK(handout.exercises[0].answer[0].lines[0] == fmt::format("The secret is {} ms.", tens));
    CHECK_MENTIONS(handout.exercises[0].commands.at(0), fmt::format("--bytes {}0MB", tens));
    CHECK((as_text(handout) + as_json(handout)).find("secret") == std::string::npos);
  }
}

TEST_CASE("a teacher's mistake gets its line and a remedy") {
  struct Mistake {
    std::string right, wrong;
    int line;
    std::string remedy;
  };
  const Mistake mistakes[] = {
      {"format = 1", "format = 2", 1, "format = 1"},
      {"question =", "qestion =", 11, "did you mean 'question'"},
      {"answer = \"They", "# \"They", 5, "has no 'answer'"},
      {"[[exercises]]", "[exercises]", 30, "two brackets"},
      {"time(few.time_s)", "time(fwe.time_s)", 9, "did you mean 'few'"},
      {"time(few.time_s)", "time(few.time)", 9, "did you mean 'time_s'"},
      {"time(few.time_s)", "time(few)", 9, "pick a field"},
      {"time(few.time_s)", "time(1, 2)", 9, "write it as time(x)"},
      {"time(few.time_s)", "time(few.time_s", 9, "a formula looks like"},
      {"time(few.time_s)", "1 / 0", 9, "division by zero"},
      {"time(few.time_s)}}", "time(few.time_s)", 8, "close each {{"},
      {"ratio > 1.1", "ratio > 0.1", 12, "exactly one holds"},
      {"ratio > 1.1", "ratio", 12, "a comparison such as"},
      {"ranks-per-node = 1", "ranks-per-nod = 1", 22, "did you mean 'ranks-per-node'"},
      {"[2, 8]", "[0, 2, 8]", 22, "cannot run"},
      {"[2, 8]", "\"2..600\"", 22, "vary fewer values"},
      {"at{nodes=8}", "at{nodes=9}", 25, "to at{nodes='8'}"},
      {"values.ratio", "values.time", 26, "built in; choose another"},
      {"values.ratio", "values.my-ratio", 26, "letters, digits and _"},
      {"values.ratio", "columns.ranks = \"Ranks\"\nvalues.ratio", 26, "nodes"},
      {"given.bytes / wire, 0.05", "2 * given.bytes / wire, 0.05", 28, "is false, with wire = 1e+10"},
      {"many.time_s / few.time_s", "io.open('x')", 26, "unknown name 'io'"},
      {"many.time_s / few.time_s", "(function() while true do end end)()", 26, "too many steps"},
      {"many.time_s / few.time_s", "(function(s) while true do s = s .. s end end)('x')", 26, "not enough memory"},
  };
  for (const Mistake& mistake : mistakes) {
    const std::string message = refusal([&] { run(ring_lesson(mistake.right, mistake.wrong)); });
    CHECK_MENTIONS(message, fmt::format("ring.toml:{}:", mistake.line));
    CHECK_MENTIONS(message, mistake.remedy);
  }
}

TEST_CASE("figures have three digits, and counts have all") {
  CHECK(figure_text(126976) == "126,976");
  CHECK(figure_text(-2.0 / 3) == "-0.667");
  CHECK(figure_text(1234.5) == "1,230");
  CHECK(figure_text(0) == "0");
  CHECK(figure_text(999.9e-6, "time") == "1 ms");
  CHECK(figure_text(1 << 20, "size") == "1.05 MB");
  CHECK(figure_text(12.5e9, "gbits") == "100 Gb/s");
  CHECK(figure_text(-0.001, "percent") == "0%");
}

TEST_CASE("on a terminal, the answer waits for the prediction") {
  const Scratch scratch;
  scratch.write("ring.toml", ring_lesson());
  const auto typing = [&](const std::string& keys, const std::string& more = "") {
    return scratch.output_of(fmt::format("printf '{}' | script -qec 'fabricast lesson ring.toml {}' log", keys, more));
  };
  const std::string wrong = typing(R"(z\n\na\n\n)");
  CHECK_MENTIONS(wrong, "Not A, but B. They take");
  CHECK(wrong.rfind("Your prediction (A to B") < wrong.find("They take"));
  CHECK_MENTIONS(wrong, "Exercises");
  CHECK_MENTIONS(typing(R"(B\n\n)"), "Yes, it is B.");
  CHECK_MENTIONS(typing(R"(?\n\n)"), "The answer is B.");
  CHECK(typing("", "--json").find("Your prediction") == std::string::npos);
}

} // namespace fabricast::test
