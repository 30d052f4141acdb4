#pragma once

#include <filesystem>

#include "tools/lessons/handout.hpp"

namespace fabricast::lessons {

/// Which pages to write. Each may be empty.
struct Destination {
  std::filesystem::path page;   // for a single lesson
  std::filesystem::path folder; // for a page of each, and an index; it is made if need be
  std::filesystem::path key;    // with the answers; with a folder, by default FOLDER-key.html beside it
};

struct Published {
  std::vector<Handout> handouts;
  Destination destination; // with the key filled in
  std::vector<std::string> pages;
};

/// Runs the lessons and writes all their pages, or none. The key is never within the folder, and only its owner may
/// read it. Throws InputError.
Published publish(const std::vector<Lesson>& lessons, std::uint64_t seed, Destination destination,
                  const Progress& progress = no_progress);

std::string as_text(const Published& published);
std::string as_json(const Published& published);

/// What the index and the key are drawn from. `pages` has the file name of each handout.
std::string index_document(const std::vector<Handout>& handouts, const std::vector<std::string>& pages);
std::string key_document(const std::vector<Handout>& handouts);

} // namespace fabricast::lessons
