#pragma once

#include <boost/algorithm/string/replace.hpp>

#include "tests/support.hpp"
#include "tests/tools/scratch.hpp"

namespace fabricast::test {

/// A teacher's own lesson, perhaps with one change. Its links carry 10 GB/s.
inline std::string ring_lesson(const std::string& old_text = "", const std::string& new_text = "") {
  const std::string text = read_file(FABRICAST_SOURCE_DIR "/tests/lessons/ring.toml");
  REQUIRE(text.find(old_text) != std::string::npos);
  return boost::replace_first_copy(text, old_text, new_text);
}

} // namespace fabricast::test
