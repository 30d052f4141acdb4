#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace fabricast::test {

/// One parser, and files that it accepts. Whatever the text, `read` must return or throw InputError.
struct FuzzTarget {
  std::string name;
  std::vector<std::filesystem::path> seeds;
  std::function<void(const std::string& text)> read;
};

const std::vector<FuzzTarget>& fuzz_targets();

} // namespace fabricast::test
