#include "tools/worker.hpp"

#include <cstdio>
#include <cstdlib>
#include <map>

#include <unistd.h>

#include "tests/support.hpp"
#include "tests/tools/scratch.hpp"

namespace fabricast::test {
namespace {

std::string abort_as_simgrid_does() {
  std::fputs("[0.000000] [root/CRITICAL] Link 'a' declared several times\nBacktrace...\n", stderr);
  std::abort();
}

} // namespace

TEST_CASE("Many workers each answer once, and one that fails does not stop the others") {
  std::map<std::size_t, std::string> answers;
  const auto work = [](std::size_t index) {
    if (index == 3) {
      throw InputError("no threes");
    }
    return std::to_string(index * index);
  };
  const auto keep = [&](std::size_t index, const Reply& reply) {
    answers[index] += reply.failure ? refusal([&] { reply.answer(); }) : reply.answer();
  };
  in_workers(6, work, keep, 3);
  CHECK(answers == decltype(answers){{0, "0"}, {1, "1"}, {2, "4"}, {3, "no threes"}, {4, "16"}, {5, "25"}});
}

TEST_CASE("Workers run side by side, and those left are killed when the caller gives up") {
  const auto work = [](std::size_t index) { return std::to_string(index == 0 ? pause() : 0); };
  const auto give_up = [](std::size_t index, const Reply&) { throw InputError("after {}", index); };
  CHECK(refusal([&] { in_workers(2, work, give_up, 2); }) == "after 1");
}

TEST_CASE("a worker's answer comes back whole, however long") {
  CHECK(in_worker([] { return std::string(5'000'000, 'x'); }).size() == 5'000'000);
  CHECK(in_worker([] { return std::string(); }).empty());
}

TEST_CASE("a worker's exceptions keep their kind") {
  CHECK(refusal([] { in_worker([]() -> std::string { throw InputError("too many"); }); }) == "too many");
  CHECK_THROWS_WITH(refusal([] { in_worker([]() -> std::string { throw std::logic_error("a bug"); }); }), "a bug");
}

TEST_CASE("an abort is bad input only while the user's file is loading") {
  const auto while_loading = [] {
    const AbortIsBadInput guard("cannot load 'p.xml'");
    return abort_as_simgrid_does();
  };
  const auto afterwards = [] {
    { const AbortIsBadInput guard("cannot load 'p.xml'"); }
    return abort_as_simgrid_does();
  };
  CHECK(refusal([&] { in_worker(while_loading); }) == "cannot load 'p.xml': Link 'a' declared several times");
  CHECK_THROWS_WITH(refusal([&] { in_worker(afterwards); }),
                    "the simulation stopped (Aborted): Link 'a' declared several times");
}

TEST_CASE("a terminated run ends with status 1 and takes its worker with it") {
  // The worker is held up for good, as nothing ever writes its hostfile.
  const Completed completed = Scratch().shell(R"(
    mkfifo hosts
    fabricast run barrier --hostfile hosts & parent=$!
    until worker=$(grep -ls "^PPid:.$parent$" /proc/[0-9]*/status) || [ -n "$worker" ]; do kill -0 $parent || exit 9; done
    kill $parent; wait $parent; echo "status $?"
    for try in $(seq 100); do grep -qs '^State:.[RSD]' $worker || exit 0; sleep 0.05; done
    exit 8)");
  CHECK(completed.status == 0);
  CHECK(completed.out == "status 1\n");
}

} // namespace fabricast::test
