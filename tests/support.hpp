#pragma once

#include <string>

#include <doctest/doctest.h>

#include "sim/errors.hpp"

namespace fabricast::test {

/// Compares within a relative tolerance. doctest's default adds an absolute one, which passes any two microseconds.
inline doctest::Approx near(double expected, double tolerance = 1e-9) {
  return doctest::Approx(expected).epsilon(tolerance).scale(1e-300);
}

/// The message with which `action` refuses its input.
template <class Action>
std::string refusal(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(accepted)";
}

} // namespace fabricast::test

#define CHECK_MENTIONS(text, part)                                         \
  do {                                                                     \
    const std::string& whole_text = std::string(text);                     \
    CHECK_MESSAGE(whole_text.find(part) != std::string::npos, whole_text); \
  } while (false)
