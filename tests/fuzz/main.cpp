// `fuzz` lists the targets; `fuzz NAME ...` passes the rest to libFuzzer.

#include <cstdint>
#include <cstdlib>

#include <fmt/format.h>

#include "sim/errors.hpp"
#include "tests/fuzz/targets.hpp"

namespace {

const fabricast::test::FuzzTarget* chosen = nullptr;

} // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer names these.

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  static std::string seeds = "-seed_inputs=";
  for (const fabricast::test::FuzzTarget& target : fabricast::test::fuzz_targets()) {
    if (*argc == 1) {
      fmt::print("{}\n", target.name);
    } else if (target.name == (*argv)[1]) {
      chosen = &target;
    }
  }
  if (chosen == nullptr) {
    std::exit(*argc == 1 ? 0 : 2);
  }
  for (const std::filesystem::path& seed : chosen->seeds) {
    seeds += seed.string() + ",";
  }
  seeds.pop_back();
  (*argv)[1] = seeds.data();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    chosen->read({data, data + size});
  } catch (const fabricast::InputError&) { // any other ends the run
    return 0;
  }
  return 0;
}

// NOLINTEND(readability-identifier-naming)
