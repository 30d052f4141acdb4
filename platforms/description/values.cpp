#include "platforms/description/values.hpp"

#include <algorithm>

#include "sim/errors.hpp"

namespace fabricast {
namespace {

const Key& declared(std::string_view name) {
  const auto key =
      std::ranges::find_if(machine_keys(), [name](const Key& each) { return each.parameter.name == name; });
  if (key == machine_keys().end()) {
    throw std::logic_error(fmt::format("the key '{}' is not declared", name));
  }
  return *key;
}

} // namespace

void Values::set(const Key& key, const Value& value) {
  if (key.parameter.name.ends_with(".part")) {
    std::erase_if(given_, [&](const auto& entry) {
      return entry.first.starts_with(key.section()) && declared(entry.first).owner == Owner::part;
    });
  }
  given_.insert_or_assign(key.parameter.name, value);
}

void Values::fill_from(const Values& other) {
  given_.insert(other.given_.begin(), other.given_.end());
}

const Value* Values::find(std::string_view key) const {
  if (const auto given = given_.find(key); given != given_.end()) {
    return &given->second;
  }
  const std::optional<Value>& fallback = declared(key).fallback;
  return fallback ? &*fallback : nullptr;
}

const Value& Values::at(std::string_view key) const {
  if (const Value* value = find(key)) {
    return *value;
  }
  const Key& missing = declared(key);
  const std::string by_part =
      missing.owner == Owner::part ? fmt::format(", or name a {}.part that has it", missing.section()) : "";
  throw InputError("{} is missing; give it a value{}", key, by_part);
}

} // namespace fabricast
