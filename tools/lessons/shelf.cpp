#include <algorithm>
#include <filesystem>

#include "platforms/input.hpp"
#include "sim/embedded_file.hpp"
#include "tools/lessons/lesson.hpp"

namespace fabricast {

/// Each is named by its number, a dash, and its name.
std::span<const EmbeddedFile> shipped_lessons();

namespace lessons {
namespace {

constexpr std::size_t largest_file = 1 << 20;

std::string_view number_of(const EmbeddedFile& file) {
  return file.name.substr(0, file.name.find('-'));
}

std::string name_of(const EmbeddedFile& file) {
  return std::string(file.name.substr(file.name.find('-') + 1));
}

const EmbeddedFile* find_built_in(const std::string& name) {
  const auto found = std::ranges::find_if(shipped_lessons(), [&](const EmbeddedFile& file) {
    return parse_index(name) == parse_index(number_of(file)) || same_name(name, name_of(file)) ||
           same_name(name, file.name);
  });
  return found == shipped_lessons().end() ? nullptr : &*found;
}

const EmbeddedFile& built_in(const std::string& name) {
  if (const EmbeddedFile* file = find_built_in(name)) {
    return *file;
  }
  const std::vector<std::string> names = built_in_lesson_names();
  const std::string unknown =
      parse_index(name) ? "there is no lesson " + name + "; give a name" : unknown_name("lesson", name, names) + ";";
  throw InputError("{} or a number from 1 to {}", unknown, names.size());
}

Lesson read_built_in(const EmbeddedFile& file) {
  Lesson lesson = parse_lesson(file.text, fmt::format("{}.toml", file.name));
  lesson.name = name_of(file);
  lesson.number = parse_index(number_of(file)).value_or(0);
  return lesson;
}

} // namespace

std::vector<Lesson> built_in_lessons() {
  std::vector<Lesson> all;
  std::ranges::transform(shipped_lessons(), std::back_inserter(all), read_built_in);
  std::ranges::sort(all, {}, &Lesson::number);
  return all;
}

std::vector<std::string> built_in_lesson_names() {
  std::vector<std::string> names;
  std::ranges::transform(shipped_lessons(), std::back_inserter(names), name_of);
  return names;
}

Lesson open_lesson(const std::string& name) {
  std::error_code ignored;
  const bool is_path = name.find_first_of("./") != std::string::npos || std::filesystem::exists(name, ignored);
  return is_path && find_built_in(name) == nullptr ? parse_lesson(read_text_file(name, "lesson", largest_file), name)
                                                   : read_built_in(built_in(name));
}

std::string built_in_lesson_text(const std::string& name) {
  return std::string(built_in(name).text);
}

} // namespace lessons
} // namespace fabricast
