#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace fabricast {

struct Job;

/// One HTML file that needs no other, drawn in the browser from a command's JSON document.
struct Page {
  std::string kind;               // names its script, web/pages/KIND.js
  std::string document;           // as `--json` prints it
  std::vector<std::string> words; // the command that reproduces it, after the program's name; may be empty
  std::string detail;             // more JSON, which only a page needs; may be empty
};

/// The detail of a page of `validate`: the job's platform as `platform show` describes it, for its assumed values.
std::string platform_detail(const Job& job);

std::string as_html(const Page& page);

/// To call before the work. Throws InputError if the path does not end in .html, or cannot be written.
void check_report_path(const std::filesystem::path& path);

/// The same for any output, which `option` names.
void check_output_path(std::string_view option, const std::filesystem::path& path,
                       const std::vector<std::string_view>& extensions);

/// Whole or not at all.
void write_report(const std::filesystem::path& path, const Page& page);

} // namespace fabricast
