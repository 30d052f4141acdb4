#pragma once

#include "tools/format/json.hpp"
#include "tools/format/platform_text.hpp"
#include "tools/format/reference_text.hpp"
#include "tools/format/result_text.hpp"
#include "tools/format/series_text.hpp"
#include "tools/format/trace_text.hpp"

namespace fabricast {

template <class Answer>
std::string render(const Answer& answer, Format format) {
  return format == Format::json ? as_json(answer) : as_text(answer);
}

} // namespace fabricast
