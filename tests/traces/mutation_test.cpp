// Whatever is done to a text trace, it is replayed or refused as bad input. FABRICAST_MUTATIONS sets how many are
// tried, for a long run under the sanitizers.

#include <cmath>
#include <filesystem>
#include <fstream>
#include <random>

#include <boost/algorithm/string/replace.hpp>
#include <unistd.h>

#include "tests/sim/rig.hpp"
#include "workloads/traces/playback.hpp"

namespace fabricast::test {
namespace {

constexpr Rank most_ranks_replayed = 64;
constexpr const char* digits = "0123456789";

const std::string native_calls = R"(phase one
comm pair 0-1:1 id=3
compute 20us
pack bytes=1e6 kernel=fft precision=fp32 flops=10 side=3 launches=2 on=host
ialltoallv 4 comm=pair sent=8*2 received=8,8
phase two
bcast bytes=70000 root=1 algorithm=ring chunk=4096 took=3ms
reduce-scatter received=4,8
scatterv sent=1,2
gatherv bytes=5
allgatherv received=4,8
unsupported MPI_Put took=1us
wait 4
)";

const std::vector<std::string> seeds = {
    "fabricast-trace 1\nranks 2\nbuffers host\nrank 0 host=a\n" + native_calls +
        "isend 1 100000 1 tag=2 repeats=3\nsend 1 8 comm=pair mode=synchronous\nwait 1\nrank 1\n" + native_calls +
        "irecv any 1 tag=any\nirecv 0 2\ncancelled 2\nrecv 0 comm=pair\nmatched 1 0 tag=2\nwait 1 2\nend\n",
    "fabricast-trace 1\nranks 1\nsampled reach=2\nrank 0\nexpect 0 1\nsignal 3\nwait-any 1\nmark\nlane 1\nawait 3\n"
    "copy 8 host\nsend 0 8\nlonger-sample\nrank 0\ncompute 1s\nend\n",
    "0 init 1\n1 init\n0 isend 1 3 1e5 0\n1 irecv -555 -444 1\n0 wait 0 1 3\n1 waitall\n0 compute 1e6\n"
    "0 alltoallv 3 1 2 4 1 3 1 1\n1 alltoallv 7 3 4 6 2 4 1 1\n0 reduce 8 10 1 2\n1 reduce 8 10 1 2\n"
    "0 gather 4 4 0 2 2\n1 gather 4 0 2 2\n0 allgatherv 1 1 7 1 1\n1 allgatherv 7 1 7 1 1\n"
    "0 sendRecv 8 1 8 1 2 2\n1 sendRecv 8 0 8 0 2 2\n1 sleep 0.5\n0 finalize\n1 finalize\n",
    "num_ranks 2 // two\nrank 0 {\na: send 70000b to 1 tag 1\nb: calc 100 cpu 1\nc: recv 8b from -1 tag -1\n"
    "d: calc 50\nb irequires a\nd requires c\nd requires b\n}\n/* next */ rank 1 {\n"
    "a: recv 70000b from 0 tag 1 cpu 0 nic 1\nb: send 8b to 0\nb requires a\n}\n"};

const std::vector<std::string> odd_words = {
    "0", "1",  "2", "3", "-1", "2e4", "1e12", "1e308", "nan", "any", "999", "2147483647", "9223372036854775807",
    "",  "\n", " "};

class Mutator {
public:
  explicit Mutator(std::uint64_t seed) : random_(seed) {}

  std::size_t below(std::size_t end) { return random_() % end; }

  /// Changes a number wherever it stands in the same words. Ranks then often still agree, so the replayer is reached.
  std::string renumber(std::string text) {
    constexpr std::size_t context_letters = 3;
    const std::size_t start = text.find_first_of(digits, context_letters + below(text.size()));
    if (start == std::string::npos) {
      return text;
    }
    const std::string context = text.substr(start - context_letters, context_letters);
    const std::string number = text.substr(start, text.find_first_not_of(digits, start) - start);
    return boost::replace_all_copy(text, context + number, context + odd_words[below(odd_words.size())]);
  }

  std::string mutate(std::string text) {
    if (below(2) == 0) {
      return below(2) == 0 ? renumber(text) : renumber(renumber(text));
    }
    for (std::size_t left = 1 + below(3); left > 0 && !text.empty(); --left) {
      const char* const separators = below(2) == 0 ? "\n" : " \n=,*";
      const auto [start, size] = piece_of(text, separators);
      const std::string& other = below(4) == 0 ? seeds[below(seeds.size())] : text;
      const auto [other_start, other_size] = piece_of(other, separators);
      const std::string borrowed = other.substr(other_start, other_size);
      const std::string choices[] = {borrowed, borrowed + *separators + text.substr(start, size),
                                     odd_words[below(odd_words.size())], std::string(1, static_cast<char>(random_()))};
      text.replace(start, below(30) == 0 ? text.size() : size, choices[below(std::size(choices))]);
    }
    return text;
  }

private:
  /// The start and the size of a line or a word.
  std::pair<std::size_t, std::size_t> piece_of(const std::string& text, const char* separators) {
    const std::size_t start = text.find_last_of(separators, below(text.size())) + 1;
    return {start, std::min(text.find_first_of(separators, start), text.size()) - start};
  }

  std::mt19937_64 random_;
};

/// Whether it was replayed.
bool try_trace(const std::filesystem::path& path, const std::string& text, const std::string& region) {
  std::filesystem::remove(path); // quicker than to truncate it
  std::ofstream(path) << text;
  try {
    const traces::Trace trace = traces::read_trace(path, traces::parse_region(region));
    if (trace.ranks() > most_ranks_replayed) {
      return false;
    }
    const Seconds time = run(*traces::play(trace), Tree({.nodes = trace.ranks()})).time;
    CHECK_MESSAGE((std::isfinite(time) && time >= 0), text);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

} // namespace

TEST_CASE("mutated traces are replayed or refused") {
  const char* const asked = std::getenv("FABRICAST_MUTATIONS");
  const long mutations = asked != nullptr ? std::stol(asked) : 2000;
  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / fmt::format("fabricast-mutant-{}", getpid());
  for (const std::string& seed : seeds) {
    REQUIRE_MESSAGE(try_trace(path, seed, "all"), seed);
  }
  const std::string regions[] = {"all", "all", "all", "all", "two", "10us..1ms"};
  Mutator mutator(mutations);
  long replayed = 0;
  for (long done = 0; done < mutations; ++done) {
    const std::string text = mutator.mutate(seeds[mutator.below(seeds.size())]);
    replayed += try_trace(path, text, regions[mutator.below(std::size(regions))]) ? 1 : 0;
  }
  std::filesystem::remove(path);
  CHECK(replayed > mutations / 50); // or they would test little beyond the first check
  CHECK(replayed < mutations);
}

} // namespace fabricast::test
