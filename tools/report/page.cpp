#include "tools/report/page.hpp"

#include <algorithm>
#include <cstring>

#include <boost/algorithm/string/replace.hpp>
#include <unistd.h>

#include "sim/embedded_file.hpp"
#include "sim/errors.hpp"
#include "tools/format/command_text.hpp"
#include "tools/format/document.hpp"
#include "tools/format/result_text.hpp"
#include "tools/output_files.hpp"
#include "tools/platform_queries.hpp"

namespace fabricast {

std::span<const EmbeddedFile> report_files();

NLOHMANN_JSON_SERIALIZE_ENUM(Dimension, {{Dimension::count, "count"},
                                         {Dimension::number, "number"},
                                         {Dimension::fraction, "fraction"},
                                         {Dimension::size, "size"},
                                         {Dimension::bandwidth, "bandwidth"},
                                         {Dimension::time, "time"},
                                         {Dimension::speed, "speed"},
                                         {Dimension::frequency, "frequency"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Figure, name, label, dimension, unit)

namespace {

namespace fs = std::filesystem;

std::string_view embedded(const std::string& name) {
  const auto file = std::ranges::find(report_files(), name, &EmbeddedFile::name);
  if (file == report_files().end()) {
    throw std::invalid_argument("no report is built from " + name);
  }
  return file->text;
}

/// What the documents' names mean, in the words of the terminal.
Json glossary() {
  Json fields;
  for (const Workload& workload : workloads()) {
    fields["workloads"][workload.name] = {
        {"figures", workload.figures},
        {"options", array_of(workload.parameters, [](const Parameter* parameter) { return parameter->name; })}};
  }
  for (const std::string_view cause : cause_names) {
    fields["causes"][std::string(cause)] = plain_cause(cause);
  }
  return fields;
}

/// Inside a script element, only a `<` could end the data early; JSON has one nowhere but in strings.
std::string inert(const std::string& json) {
  return boost::replace_all_copy(json, "<", "\\u003c");
}

} // namespace

std::string platform_detail(const Job& job) {
  try {
    return show_platform(job, Format::json);
  } catch (const InputError&) { // the rows name platforms of their own, and the job's options suit those
    return "";
  }
}

std::string as_html(const Page& page) {
  const Json data{{"document", Json::parse(page.document)},
                  {"command", command_text(page.words)},
                  {"version", FABRICAST_VERSION},
                  {"glossary", glossary()},
                  {"licences", embedded("licences.txt")}};
  return fmt::format(fmt::runtime(embedded("page.html")), fmt::arg("style", embedded("page.css")),
                     fmt::arg("data", inert(data.dump(-1, ' ', false, Json::error_handler_t::replace))),
                     fmt::arg("detail", page.detail.empty() ? "null" : inert(page.detail)),
                     fmt::arg("library", embedded("d3.min.js")),
                     fmt::arg("script", embedded("pages/" + page.kind + ".js")));
}

void check_output_path(std::string_view option, const fs::path& path, const std::vector<std::string_view>& extensions) {
  if (std::ranges::none_of(extensions, [&](auto each) { return same_name(path.extension().string(), each); })) {
    throw InputError("{} '{}': name a file that ends in {}", option, path.string(), extensions.front());
  }
  std::error_code error;
  const fs::path place = fs::weakly_canonical(fs::absolute(path), error);
  if (!error && access((place.parent_path() / ".").c_str(), W_OK | X_OK) != 0) {
    error.assign(errno, std::generic_category());
  }
  if (error || (fs::exists(place) && !fs::is_regular_file(place))) {
    throw InputError("{}: cannot write '{}': {}", option, path.string(),
                     error ? error.message() : "it is not a plain file");
  }
}

void check_report_path(const fs::path& path) {
  check_output_path("--report", path, {".html", ".htm"});
}

void write_report(const fs::path& path, const Page& page) {
  check_report_path(path);
  write_files({{path, as_html(page)}});
}

} // namespace fabricast
