#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "platforms/description/keys.hpp"

namespace fabricast {

/// The values of a part, a class or a machine, by key. Readers fall back on the declared defaults.
class Values {
public:
  /// Naming a part drops whatever overrode the part before it.
  void set(const Key& key, const Value& value);
  /// Takes from `other` the values that are not given here.
  void fill_from(const Values& other);

  const Value* find(std::string_view key) const;
  bool has(std::string_view key) const { return find(key) != nullptr; }
  /// By a file or a setting, not by default.
  bool is_given(std::string_view key) const { return given_.contains(key); }
  /// Throws InputError if there is no value and no default.
  const Value& at(std::string_view key) const;

  double number(std::string_view key) const { return at(key).number; }
  int integer(std::string_view key) const { return static_cast<int>(number(key)); }
  double number_or(std::string_view key, double otherwise) const { return has(key) ? number(key) : otherwise; }
  std::string text(std::string_view key) const { return has(key) ? at(key).text : ""; }

  /// For an enumeration whose values follow the order of the key's choices.
  template <class Enum>
  Enum choice(std::string_view key) const {
    return static_cast<Enum>(integer(key));
  }

private:
  std::map<std::string, Value, std::less<>> given_;
};

} // namespace fabricast
