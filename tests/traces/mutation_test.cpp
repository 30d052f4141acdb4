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

std::string seed(const std::string& name) {
  std::ifstream file(FABRICAST_SOURCE_DIR "/tests/fuzz/seeds/" + name + ".trace");
  return {std::istreambuf_iterator(file), {}};
}

const std::vector<std::string> seeds = {seed("native"), seed("sampled"), seed("simgrid"), seed("goal")};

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
