#include "tools/lessons/pages.hpp"

#include <algorithm>
#include <fstream>

#include "sim/errors.hpp"
#include "tools/format/text.hpp"
#include "tools/output_files.hpp"
#include "tools/report/page.hpp"

namespace fabricast::lessons {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view index_name = "index.html";
// How our documents begin their `kind`, once they are in a page.
constexpr std::string_view any_lesson_page = R"("kind":"lesson)";
constexpr std::string_view key_page = R"("kind":"lesson-key")";

bool holds(const fs::path& file, std::string_view text) {
  constexpr std::size_t most_read = 8 << 20;
  std::error_code error;
  std::string contents(std::min<std::size_t>(fs::file_size(file, error), most_read), ' ');
  return !error &&
         std::ifstream(file, std::ios::binary).read(contents.data(), static_cast<std::streamsize>(contents.size())) &&
         contents.find(text) != std::string::npos;
}

/// Absolute, through any links, and without a slash at its end.
fs::path resolved(const fs::path& path) {
  std::error_code error;
  const fs::path whole = fs::weakly_canonical(fs::absolute(path), error);
  if (error) {
    throw InputError("cannot write '{}': {}", path.string(), error.message());
  }
  return whole.has_filename() ? whole : whole.parent_path();
}

std::string page_name(const Lesson& lesson) {
  return lesson.number > 0 ? fmt::format("{}-{}.html", lesson.number, lesson.name)
                           : fs::path(lesson.name).replace_extension(".html").string();
}

/// For a name that we chose, and the user did not.
void check_is_ours(const fs::path& file, std::string_view mark, std::string_view remedy) {
  if (std::error_code ignored; fs::exists(file, ignored) && !holds(file, mark)) {
    throw InputError("'{}' is in the way, and no earlier export wrote it; move it, or {}", file.string(), remedy);
  }
}

void check_folder(const fs::path& folder, const std::vector<std::string>& names) {
  std::error_code error;
  if (!fs::is_directory(fs::exists(folder, error) ? folder : resolved(folder).parent_path(), error)) {
    throw InputError("--export '{}': name a folder, or a new one within a folder that exists", folder.string());
  }
  for (const std::string& name : names) {
    if (std::ranges::count(names, name) > 1) {
      throw InputError("two pages would be called {}; name each lesson once, or rename its file", name);
    }
    check_is_ours(folder / name, any_lesson_page, "export to another folder");
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (entry.path().extension().string().starts_with(".htm") && holds(entry, key_page)) {
      throw InputError("'{}' is a teacher's key; move it out of the folder that is to be handed out",
                       entry.path().string());
    }
  }
}

fs::path key_beside(const fs::path& folder) {
  fs::path key = resolved(folder) += "-key.html";
  check_is_ours(key, key_page, "name another with --key");
  return folder.is_absolute() ? key : key.lexically_proximate(fs::current_path());
}

void check_key(const Destination& to) {
  const fs::path key = resolved(to.key);
  for (const fs::path& handed_out : {to.folder, to.page}) {
    if (!handed_out.empty() && *key.lexically_relative(resolved(handed_out)).begin() != "..") {
      throw InputError("--key '{}': the key would be handed out with '{}'; name a file outside it", to.key.string(),
                       handed_out.string());
    }
  }
  check_output_path("--key", to.key, {".html", ".htm"});
}

/// The command that it shows is the student's, with no word of a key.
std::string lesson_page(const Handout& handout, bool has_index) {
  return as_html({"lesson",
                  as_json(handout),
                  {"lesson", handout.name, "--seed", std::to_string(handout.seed)},
                  has_index ? fmt::format(R"({{"index":"{}"}})", index_name) : ""});
}

void write_all(const std::vector<std::pair<fs::path, std::string>>& pages, const Destination& to) {
  std::vector<OutputFile> files;
  files.reserve(pages.size());
  for (const auto& [path, text] : pages) {
    files.push_back({path, text});
  }
  std::error_code error;
  const bool is_new = !to.folder.empty() && fs::create_directory(to.folder, error);
  if (error) {
    throw InputError("--export: cannot make '{}': {}", to.folder.string(), error.message());
  }
  try {
    write_files(files);
  } catch (const std::exception&) {
    if (is_new) {
      fs::remove(to.folder, error);
    }
    throw;
  }
  if (!to.key.empty()) { // for a folder that a web server shows; not every file system can
    fs::permissions(to.key, fs::perms::owner_read | fs::perms::owner_write, error);
  }
}

} // namespace

Published publish(const std::vector<Lesson>& lessons, std::uint64_t seed, Destination destination,
                  const Progress& progress) {
  Published published{.destination = std::move(destination)};
  Destination& to = published.destination;
  std::vector<std::string> names;
  std::ranges::transform(lessons, std::back_inserter(names), page_name);
  names.emplace_back(index_name);
  if (!to.page.empty()) {
    if (lessons.size() != 1 || !to.folder.empty()) {
      throw InputError("--report writes one lesson, as in 'lesson 1 --report FILE.html'; for more, use only --export");
    }
    check_report_path(to.page);
  }
  if (!to.folder.empty()) {
    check_folder(to.folder, names);
    to.key = to.key.empty() ? key_beside(to.folder) : to.key;
  }
  if (!to.key.empty()) {
    check_key(to);
  }

  study::Notebook notebook;
  std::vector<std::pair<fs::path, std::string>> pages;
  for (std::size_t index = 0; index < lessons.size(); ++index) {
    progress("lessons", index, lessons.size());
    const Handout& handout = published.handouts.emplace_back(run_lesson(lessons[index], seed, notebook));
    if (const fs::path path = to.folder.empty() ? to.page : to.folder / names[index]; !path.empty()) {
      pages.emplace_back(path, lesson_page(handout, !to.folder.empty()));
    }
  }
  if (!to.folder.empty()) {
    pages.emplace_back(to.folder / index_name, as_html({"lesson_index", index_document(published.handouts, names)}));
  }
  for (const auto& page : pages) {
    published.pages.push_back(page.first);
  }
  if (!to.key.empty()) {
    pages.emplace_back(to.key, as_html({"lesson_key", key_document(published.handouts)}));
  }
  write_all(pages, to);
  return published;
}

std::string as_text(const Published& published) {
  const Destination& to = published.destination;
  std::string text;
  if (!to.page.empty()) {
    text += fmt::format("Wrote {}. Open it in a browser, and make your predictions there.\n", to.page.string());
  }
  if (!to.folder.empty()) {
    text += fmt::format("Wrote {} to hand out; students start at {}.\n",
                        counted(std::ssize(published.handouts), "lesson"), (to.folder / index_name).string());
  }
  if (!to.key.empty()) {
    text += fmt::format("Wrote the teacher's key, {}. Keep it: it has every answer.\n", to.key.string());
  }
  return text;
}

} // namespace fabricast::lessons
