#include <random>

#include "tests/traces/desk.hpp"
#include "tools/format/text.hpp"

namespace fabricast::test {
namespace {

constexpr Seconds latency = 2e-6;
constexpr Seconds megabyte = 1e-3 + latency;

} // namespace

TEST_CASE("our own format: messages, requests and compute") {
  const Desk desk;
  CHECK(desk.time_of(native({"compute 2ms\nsend 1 1e6", "recv 0\ncompute flops=3e6"})) == near(5e-3 + megabyte));
  CHECK(desk.time_of(native({"isend 1 1000000 7\ncompute 5ms\nwait 7", "irecv 0 1\nwait 1"})) == near(5e-3));
  CHECK(desk.time_of(native({"send 1 2MB\nbcast bytes=1000kB", "recv 0\nbcast bytes=1e6"})) ==
        near(3e-3 + 2 * latency));
  // The first wait must not cover the second request.
  CHECK(desk.time_of(native({"send 1 0\ncompute 9ms\nsend 1 0 tag=1",
                             "irecv 0 1\nirecv 0 2 tag=1\nwait 1\ncompute 9ms\nwait 2"})) == near(9e-3 + latency));
  CHECK(desk.time_of(native({"send 1 8 mode=synchronous\ncompute 4ms", "compute 4ms\nrecv 0"})) == near(8e-3, 1e-3));
  CHECK(desk.time_of(native({"send 1 1e6 mode=buffered\nrecv 1", "send 0 1e6 mode=buffered\nrecv 0"})) ==
        near(megabyte));
}

TEST_CASE("our own format: communicators keep their messages apart, and renumber the peers") {
  const std::string backwards = "comm b 1,0\n";
  const std::string sender = backwards + "send 0 0 comm=b tag=2000000000\ncompute 3ms\nsend 1 0 tag=2000000000";
  CHECK(Desk().time_of(native({sender, backwards + "recv any tag=any\ncompute 1ms\nrecv 1 comm=b tag=2000000000"})) ==
        near(4e-3 + latency));
}

TEST_CASE("our own format: a wildcard takes the first to come, unless the trace says what it took") {
  const Desk desk;
  const auto time_with = [&](const std::string& line) {
    return desk.time_of(
        native({"irecv any 1\n" + line + "wait 1\ncompute 1ms\nrecv any", "compute 5ms\nsend 0 0", "send 0 0"}));
  };
  CHECK(time_with("") == near(5e-3 + latency));
  CHECK(time_with("matched 1 1\n") == near(6e-3 + latency));
  CHECK(desk.time_of(native({"irecv any 1\ncompute 1ms\ncancelled 1\nwait 1"})) == near(1e-3));
}

TEST_CASE("our own format: non-blocking collectives overlap compute and blocking ones") {
  const std::string lines = "ibcast 1 bytes=1e6\nibarrier 2\nbarrier\ncompute 5ms\nwait 2 1";
  CHECK(Desk().time_of(native({lines, lines})) == near(5e-3, 0.01));
  CHECK(Desk().time_of(native({"ibcast 1 bytes=1e6\nwait 1", "ibcast 1 bytes=1e6\nwait 1"})) == near(megabyte));
}

TEST_CASE("traces are read as editors, gzip and cat leave them") {
  const Desk desk;
  desk.write("plain", native({"send 1 1e6 # a comment", "\t recv  0"}));
  desk.output_of(R"(gzip -k plain; (printf '\xef\xbb\xbf'; sed 's/$/\r/' plain) >windows; head -c -1 plain >unended
                    mkdir run; sed 5,6d plain >run/0.trace; sed 3,4d plain | gzip >run/1.trace.gz
                    zcat -f run/* >joined)");
  for (const std::string name : {"plain.gz", "windows", "unended", "run", "joined"}) {
    CHECK(desk.replay(name + on_star).result.time_s == near(megabyte));
  }
}

TEST_CASE("SimGrid traces: types, waits, wildcards and an unended last line") {
  const Desk desk;
  CHECK(desk.time_of("0 init 1\n1 init 1\n0 send 1 0 125000\n1 recv 0 0 -1\n1 finalize\n0 finalize") == near(megabyte));
  CHECK(desk.time_of("0 isend 1 5 250000 1\n1 irecv -555 -444 1\n1 test -555 1 -444\n1 wait -555 1 -444\n"
                     "1 compute 1e6\n1 sleep 0.002") == near(3e-3 + megabyte));
  CHECK(desk.time_of("0 sendRecv 1e6 1 1e6 1 2 2\n1 sendRecv 1e6 0 1e6 0 2 2\n") == near(megabyte));
  // SMPI buffers these, so they are no deadlock.
  CHECK(desk.time_of("0 send 1 0 6e4\n0 recv 1 0 6e4\n1 send 0 0 6e4\n1 recv 0 0 6e4\n") == near(6e-5 + latency));
}

TEST_CASE("SimGrid traces: each collective moves the bytes that its fields give") {
  const Desk desk;
  const std::vector<std::tuple<std::string, std::string, Bytes>> cases = {
      {"bcast 10 1 0", "bcast 10 1 0", 80},
      {"reduce 10 1e3 1 1", "reduce 10 1e3 1 1", 40},
      {"exscan 10 0 1", "exscan 10 0 1", 80},
      {"gather 10 10 0 1 1", "gather 10 0 1 1", 40},
      {"scatter 10 10 0 3 3", "scatter 0 10 0 3 3", 20},
      {"allgather 10 10 1 1", "allgather 10 10 1 1", 80},
      {"alltoall 10 10", "alltoall 10 10", 20},
      {"alltoallv 3 1 2 4 1 3 1 1", "alltoallv 7 3 4 6 2 4 1 1", 20},
      {"gatherv 1 1 7 0 1 1", "gatherv 7 0 0 0 1 1", 28},
      {"scatterv 1 7 1 0 1 1", "scatterv 0 0 7 0 1 1", 28},
      {"allgatherv 1 1 7 1 1 0 1", "allgatherv 7 1 7 1 1 0 1", 32},
      {"reducescatter 4 4 0 1", "reducescatter 4 4 0 1", 32}};
  for (const auto& [first, second, bytes] : cases) {
    desk.write("t", fmt::format("0 {}\n1 {}\n", first, second));
    const std::string action = first;
    CHECK_MESSAGE(desk.replay("t --library mpich").result.bytes == bytes, action);
  }
}

TEST_CASE("an index may list more files than can be open, wherever it has been moved") {
  const Desk desk;
  constexpr int ranks = 300;
  std::filesystem::create_directories(desk.folder() / "moved/files");
  std::string index;
  for (int rank = 0; rank < ranks; ++rank) {
    desk.write(fmt::format("moved/files/{}", rank), fmt::format("{0} isend {1} 0 8\n{0} recv {2} 0 8\n", rank,
                                                                (rank + 1) % ranks, (rank + ranks - 1) % ranks));
    index += fmt::format("/gone/files/{}\n", rank);
  }
  desk.write("moved/index", index);
  CHECK_MENTIONS(desk.output_of("ulimit -n 32; fabricast replay moved/index"), "300 messages");
}

TEST_CASE("a trace too long for memory passes through a temporary file") {
  const Desk desk;
  desk.output_of("(echo 0 sleep 1; yes '0 compute 1000' | head -n 2000000; true) >t");
  CHECK(desk.replay("t" + on_star).result.time_s == near(3, 1e-6));
}

TEST_CASE("GOAL: only dependencies order statements, and calcs share their cpu") {
  const Desk desk;
  const auto alone = [&](const std::string& block) { return desk.time_of("num_ranks 1\nrank 0 {\n" + block + "\n}"); };
  CHECK(alone("calc 1000\ncalc 2000") == near(3e-6));
  CHECK(alone("calc 1000\ncalc 2000 cpu 1") == near(2e-6));
  CHECK(alone("a: calc 1000\nb: calc 2000 cpu 1\na requires b") == near(3e-6));
  CHECK(alone("a: calc 1000 cpu 2\nb: calc 5000\nc: calc 2000 cpu 1\nb requires a\nc irequires b") == near(6e-6));
  // The receive that is written first must not hold up the answer to the second.
  CHECK(desk.time_of(R"(/* two
      lines */ num_ranks 2
      rank 1 { s:send 0b to 0 tag 1 // first
        r: recv 1000000b from -1 tag -1
        t: send 0b to 0 tag 2 cpu 0 nic 0
        t requires r }
      rank 0 {
        late: recv 0b from 1 tag 2
        early: recv 0b from 1 tag 1
        answer: send 1000000b to 1 tag 9
        answer requires early
      })") == near(2 * latency + megabyte));
}

TEST_CASE("GOAL: messages that nothing needs hold nothing up, count to the end, and take no lane each") {
  const Desk desk;
  // With a lane for each of rank 0's sends, the 4096 ranks would pass the limit on lanes.
  const auto schedule = [](const std::string& step, const std::string& answer) {
    std::string sender = "rank 0 {\nc0: calc 0\n";
    std::string receiver = "rank 1 {\n";
    for (int done = 1; done <= 1100; ++done) {
      sender += fmt::format(fmt::runtime("c{0}: " + step + "\nc{0} requires c{1}\n"), done, done - 1);
      sender += fmt::format("s{0}: send 100000b to 1\ns{0} requires c{0}\n", done);
      receiver += "recv 100000b from 0\n" + answer;
    }
    return sender + "}\n" + receiver + "}\n";
  };
  for (const auto& [step, answer, time] : {std::tuple("calc 200000", "", 1100 * 2e-4 + 1e-4),
                                           {"calc 1000", "", 1e-6 + 1100 * 1e-4},
                                           {"recv 0b from 1", "send 0b to 0\n", 1100 * 1e-4}}) {
    CHECK(desk.time_of("num_ranks 2\n" + schedule(step, answer)) == near(time + latency, 1e-3));
    desk.write("wide", "num_ranks 4096\n" + schedule(step, answer));
    CHECK(desk.replay("wide").result.bytes == 1100 * 100000);
  }
  // Side branches share no lane where the later in the file may start first.
  CHECK(desk.time_of(R"(num_ranks 2
      rank 0 { a: calc 9000000 b: calc 1000 cpu 1 a2: calc 0 b2: calc 0 cpu 1 a2 requires a b2 requires b
               late: send 0b to 1 tag 1 early: send 0b to 1 tag 2 late requires a early requires b }
      rank 1 { recv 0b from 0 tag 1 r: recv 0b from 0 tag 2 c: calc 10000000 c requires r })") ==
        near(1e-6 + latency + 10e-3));
}

TEST_CASE("GOAL: a random graph of calcs takes as long as its longest path") {
  const Desk desk;
  for (unsigned seed = 1; seed <= 10; ++seed) {
    std::mt19937 random(seed);
    std::string text = "num_ranks 1\nrank 0 {\n";
    std::vector<std::pair<unsigned, unsigned>> spans_ns;
    for (unsigned task = 0; task < 60; ++task) {
      const unsigned length_ns = 1 + random() % 1000;
      text += fmt::format("t{0}: calc {1} cpu {0}\n", task, length_ns);
      unsigned start_ns = 0;
      for (unsigned links = task == 0 ? 0 : random() % 4; links > 0; --links) {
        const unsigned other = task - 1 - random() % std::min(task, 8U);
        const bool its_end = random() % 3 > 0;
        text += fmt::format("t{} {}requires t{}\n", task, its_end ? "" : "i", other);
        start_ns = std::max(start_ns, its_end ? spans_ns[other].second : spans_ns[other].first);
      }
      spans_ns.emplace_back(start_ns, start_ns + length_ns);
    }
    const auto last = std::ranges::max(spans_ns, {}, &std::pair<unsigned, unsigned>::second);
    CHECK(desk.time_of(text + "}") == near(last.second * 1e-9));
  }
}

TEST_CASE("every sample replays" * doctest::skip(samples_folder().empty())) {
  const Desk desk;
  int replayed = 0;
  for (const auto& [folder, format] : {std::pair("goal", "goal"), {"otf2", "otf2"}, {"simgrid-ti", "simgrid"}}) {
    for (const auto& entry : std::filesystem::directory_iterator(samples_folder() / folder)) {
      const std::filesystem::path index = entry.path() / "smpi_replay.txt";
      const Replay replay = desk.replay(shell_word(std::filesystem::exists(index) ? index : entry.path()));
      CHECK(replay.trace.format == std::string(format));
      CHECK(replay.result.messages > 0);
      ++replayed;
    }
  }
  CHECK(replayed > 0);
}

} // namespace fabricast::test
