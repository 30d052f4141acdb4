#pragma once

// A heavy header: only for the files that write or read JSON.

#include <nlohmann/json.hpp>

#include "tools/result.hpp"

namespace fabricast {

using Json = nlohmann::json;

/// Adds the `format_version`. Unlimited quantities become null. Bytes of a user's text that are not UTF-8 are replaced.
std::string document(Json fields);

Json describe_job(const Job& job);
Job read_job(const Json& fields);

Json describe_result(const Result& result);
Result read_result(const Json& fields);

template <class Items, class Describe>
Json array_of(const Items& items, Describe describe) {
  Json array = Json::array();
  for (const auto& item : items) {
    array.push_back(describe(item));
  }
  return array;
}

} // namespace fabricast
