#include "sim/parameter.hpp"

#include "tests/support.hpp"

namespace fabricast::test {

TEST_CASE("quantities are read as people type them") {
  CHECK(parse_quantity("200Gb/s", Dimension::bandwidth) == near(25e9));
  CHECK(parse_quantity(" 200 gbps ", Dimension::bandwidth) == near(25e9));
  CHECK(parse_quantity("200 GBit/s", Dimension::bandwidth) == near(25e9));
  CHECK(parse_quantity("12.5GB/s", Dimension::bandwidth) == near(12.5e9));
  CHECK(parse_quantity("4us", Dimension::time) == near(4e-6));
  CHECK(parse_quantity("0", Dimension::time) == 0);
  CHECK(parse_quantity("64KiB", Dimension::size) == 65536);
  CHECK(parse_quantity("1M", Dimension::size) == 1048576);
  CHECK(parse_quantity("1MB", Dimension::size) == 1e6);
  CHECK(parse_quantity("20%", Dimension::fraction) == near(0.2));
  CHECK(parse_quantity("4:1", Dimension::number) == 4);
  CHECK(parse_quantity("7.8 TFLOP/s", Dimension::speed) == near(7.8e12));
}

TEST_CASE("a bad quantity is refused with a remedy") {
  CHECK_MENTIONS(refusal([] { parse_quantity("200", Dimension::bandwidth); }), "200Gb/s");
  CHECK_MENTIONS(refusal([] { parse_quantity("200Gb/z", Dimension::bandwidth); }), "did you mean");
  CHECK_MENTIONS(refusal([] { parse_quantity("12,5GB/s", Dimension::bandwidth); }), "point for decimals");
  CHECK_MENTIONS(refusal([] { parse_quantity("nan", Dimension::number); }), "not a number");
  CHECK_MENTIONS(refusal([] { parse_quantity("2.5", Dimension::count); }), "whole number");
}

TEST_CASE("quantities print with a fitting unit") {
  CHECK(format_quantity(12.5e9, Dimension::bandwidth) == "12.5 GB/s");
  CHECK(format_quantity(0.00099999, Dimension::time) == "1 ms");
  CHECK(format_quantity(0.2, Dimension::fraction) == "20%");
}

TEST_CASE("options fall back on the declaration and name themselves in errors") {
  const Parameter depth{"depth", "", "1", Dimension::count, 0, 4};
  const Parameter order{"order", "", "row", {}, 0, 0, {"row", "column"}};
  CHECK(Options{}.integer(depth) == 1);
  CHECK(Options{{{"order", "COLUMN"}}}.choice_index(order) == 1);
  CHECK_MENTIONS(refusal([&] { Options{{{"depth", "9"}}}.integer(depth); }), "--depth: '9' is out of range");
  CHECK_MENTIONS(refusal([&] { Options{{{"order", "colum"}}}.choice_index(order); }), "did you mean 'column'");
}

} // namespace fabricast::test
