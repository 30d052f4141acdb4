#pragma once

#include <pugixml.hpp>

#include "platforms/import/readers/readers.hpp"

namespace fabricast::importing {

/// Calls `action(element, place)` for each element called `tag` that stands in the text and holds `mark`.
template <class Action>
void for_each_element(const Document& document, const std::string& tag, std::string_view mark, Action action) {
  const std::string_view text = document.text();
  for (std::size_t start = text.find("<" + tag), end = 0; start != std::string_view::npos;
       start = text.find("<" + tag, end)) {
    const std::size_t closing = text.find("</" + tag + ">", start);
    end = closing == std::string_view::npos ? text.size() : closing + tag.size() + 3;
    const std::string_view element = text.substr(start, end - start);
    if (!contains(element, mark)) {
      continue;
    }
    pugi::xml_document parsed;
    if (const pugi::xml_parse_result result = parsed.load_buffer(element.data(), element.size()); !result) {
      throw InputError("{}: not valid XML: {}; copy the whole file again",
                       document.place_of_offset(start + result.offset), result.description());
    }
    action(parsed.document_element(), document.place_of_offset(start));
  }
}

} // namespace fabricast::importing
