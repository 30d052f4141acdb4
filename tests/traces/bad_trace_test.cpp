#include "tests/traces/desk.hpp"

namespace fabricast::test {
namespace {

void check_refused(const std::string& trace, std::initializer_list<std::string> parts,
                   const std::string& options = "") {
  const Desk desk;
  desk.write("t", trace);
  const std::string complaint = desk.complaint("replay t" + options);
  for (const std::string& part : parts) {
    CHECK_MENTIONS(complaint, part);
  }
}

} // namespace

TEST_CASE("a deadlock names each rank and what it waits for") {
  check_refused(native({"recv 1 tag=3\nsend 1 8", "irecv 0 1\ncompute 1s\nwait 1\nsend 0 8 tag=3"}),
                {"deadlock", "t:4: rank 0 waits for a message from rank 1 with tag 3",
                 "t:9: rank 1 waits for a message from rank 0 with tag 0 (line 7)"});
  check_refused(
      "0 send 1 0 1e6\n0 barrier\n1 barrier\n1 recv 0 0 1e6\n",
      {"t:1: rank 0 waits for the receive of its message to rank 1", "t:3: rank 1 waits for the others in barrier"});
  check_refused(native({"send 1 8 tag=1", "recv 0 tag=2"}), {"t:6: rank 1 waits", "t:4: rank 0 sends"});
  check_refused(native({"await 1"}), {"t:4: rank 0 waits for a signal"});
  check_refused("num_ranks 1\nrank 0 {\na: calc 1\nb: calc 1\na requires b\nb requires a\n}", {"deadlock", "line 3"});
}

TEST_CASE("an unmatched message names its line") {
  check_refused("0 send 1 0 8\n0 send 1 0 8\n1 recv 0 0 8\n",
                {"unmatched message", "t:2: rank 0 sends a message to rank 1"});
  check_refused(native({"irecv any 1 tag=any"}), {"t:4: rank 0 expects a message from any rank with any tag"});
  check_refused("num_ranks 2\nrank 0 {\n\nsend 1b to 1 tag 4\n}\n", {"t:4: rank 0 sends", "tag 4"});
  check_refused(native({"alltoallv sent=0,8 received=0,0", "alltoallv sent=0,0 received=0,0"}),
                {"t:4: rank 0 and rank 1 disagree"}, " --algorithm linear");
}

TEST_CASE("a mismatched collective names both lines") {
  check_refused("0 barrier\n1 barrier\n0 bcast 8\n1 reduce 8 0\n",
                {"mismatched collective", "t:3: rank 0 calls bcast of 8 bytes", "t:4: rank 1 calls reduce"});
  check_refused(native({"bcast bytes=8", "bcast bytes=8 root=1"}), {"t:4", "t:6", "root 1"});
  check_refused(native({"allreduce bytes=8", "allreduce bytes=16"}), {"of 8 bytes", "of 16 bytes"});
  check_refused(native({"barrier\nbarrier", "barrier"}), {"t:5: rank 0 calls barrier", "rank 1 calls no more"});
}

TEST_CASE("a line that cannot be read names its place and its fault") {
  check_refused(native({"sned 0 8"}), {"t:4: unknown action 'sned'; did you mean 'send'?"});
  check_refused("0 init\n0 waitAny\n", {"t:2: unknown action 'waitAny'"});
  check_refused("num_ranks 1\nrank 0 {\nl1: cal 5\n}", {"t:3: unknown action 'cal'"});
  check_refused(native({"send 1 8"}), {"t:4: a destination must be a whole number from 0 to 0"});
  check_refused(native({"send 0 8 tga=1"}), {"t:4: unexpected 'tga=1'"});
  check_refused(native({"compute 5"}), {"t:4", "needs a unit"});
  check_refused(native({"wait 3"}), {"t:4: request 3 has not been started"});
  check_refused(native({"barrier comm=row"}), {"t:4", "'row'"});
  check_refused("0 send 7 0 8\n", {"t:1: there is no rank 7"});
  check_refused("fabricast-trace 2\n", {"t:1", "version 2"});
  check_refused("Dear reader,\n", {"t:1", "starts no trace"});
  check_refused("0 compute 1\r0 compute 2\n", {"t:1", "carriage return"});
  check_refused("fabricast-trace 1\nranks 1\nworkload hpl\nrank 0\nend", {"the header's 'workload'"});
  check_refused(std::string(8, '\0'), {"neither UTF-8 text nor"});
  check_refused("", {"empty"});
}

TEST_CASE("a file that is cut off names its last line") {
  check_refused("fabricast-trace 1\nranks 1\nrank 0\ncompute 1s\n", {"t:4", "cut off"});
  check_refused("fabricast-trace 1\nranks 2\nrank 0\nend\n", {"t:4", "rank 1 of 2 has no section"});
  check_refused("0 init\n0 compute 10", {"t:2", "cut off"});
  check_refused("0 init\n0 send 0 0", {"t:2", "lacks a count"});
  check_refused("num_ranks 1\nrank 0 {\ncalc 5\n", {"t:3", "cut off"});
  const Desk desk;
  desk.output_of("fabricast trace fft --ranks 16 -o whole.gz && head -c -30 whole.gz >cut.gz");
  CHECK_MENTIONS(desk.complaint("replay cut.gz"), "cut off");
  CHECK_MENTIONS(desk.complaint("replay absent"), "cannot read the trace 'absent'");
}

TEST_CASE("job options that contradict the trace are refused") {
  const Desk desk;
  desk.write("t", native({"barrier", "barrier"}));
  CHECK_MENTIONS(desk.complaint("replay t --ranks 3"), "the trace needs 2 ranks");
  CHECK_MENTIONS(desk.complaint("replay t --placement recorded"), "names each rank's host");
  CHECK_MENTIONS(desk.complaint("replay t --region 1s..2s"), "no measured times");
}

} // namespace fabricast::test
