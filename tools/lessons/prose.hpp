#pragma once

#include <string>
#include <vector>

namespace fabricast::lessons {

class Calculator;
struct Source;

/// What stands between empty lines.
struct Block {
  enum class Kind {
    paragraph, // has one line
    steps,     // of a calculation; each began with a dash
    verbatim,  // was indented
  };

  Kind kind = Kind::paragraph;
  std::vector<std::string> lines;
};

using Prose = std::vector<Block>;

/// Fills in a Mustache template whose tags are formulas. Throws InputError.
Prose prose_of(const Source& source, Calculator& calculator);

/// The same, on one line.
std::string line_of(const Source& source, Calculator& calculator);

} // namespace fabricast::lessons
