#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace fabricast::lessons {

using Scalar = std::variant<bool, double, std::string>;
/// A name with dots stands in a record within the record. Items without a name are "1", "2" and so on.
using Record = std::map<std::string, Scalar>;
using Value = std::variant<Scalar, Record>;

/// These throw an InputError that says what was expected.
double number_in(const Value& value);
bool truth_in(const Value& value);
const std::string& text_in(const Value& value);

/// Works out formulas, which are Lua expressions. They reach nothing but what is defined here, and get little time and
/// memory. A name that is not defined is an error.
class Calculator {
public:
  using Function = std::function<Value(const std::vector<Value>& arguments)>;

  Calculator();
  Calculator(const Calculator&) = delete;
  Calculator& operator=(const Calculator&) = delete;
  ~Calculator();

  void define(const std::string& name, const Value& value);
  void define_function(const std::string& name, Function function);

  /// These throw InputError. `assign` refuses a name that `define` or `define_function` has taken.
  void assign(const std::string& name, const std::string& formula);
  Value evaluate(const std::string& formula);

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace fabricast::lessons
