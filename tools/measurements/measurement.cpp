#include "tools/measurements/measurement.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "platforms/input.hpp"
#include "tools/measurements/log.hpp"
#include "tools/measurements/table.hpp"

namespace fabricast {
namespace {

using namespace importing;
using namespace measuring;
namespace fs = std::filesystem;

constexpr std::size_t most_bytes = 64'000'000; // of a file
constexpr std::size_t most_bytes_in_all = 1'000'000'000;
constexpr std::size_t most_files = 10'000;
constexpr std::size_t most_questions_shown = 12;

constexpr void (*log_readers[])(Log&) = {read_osu,         read_imb, read_nccl_tests, read_perftest, read_p2p_test,
                                         read_nvbandwidth, read_hpl, read_hpl_mxp,    read_speed3d};
constexpr void (*table_readers[])(Log&) = {read_run_table, read_timing_tables};

struct Source {
  std::string path;
  Given given;           // by its operand
  bool is_named = false; // else it was found in a folder
  std::string text, unreadable;
};

std::vector<std::string> files_in(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (entry.is_regular_file(error) && !entry.path().filename().string().starts_with('.')) {
      paths.push_back(entry.path());
    }
  }
  if (paths.empty()) {
    throw InputError("{}: there are no files to read in this folder", folder);
  }
  std::ranges::sort(paths, naturally_before);
  return paths;
}

/// A file that is both named and in a folder is read once, as it was named.
std::vector<Source> list_sources(const std::vector<std::string>& operands) {
  std::vector<Source> sources;
  std::map<fs::path, std::size_t> known;
  const auto add = [&](const std::string& named, const Given& given) {
    std::error_code error;
    const bool is_folder = fs::is_directory(named, error);
    for (const std::string& path : is_folder ? files_in(named) : std::vector{named}) {
      const auto [entry, is_new] = known.try_emplace(fs::absolute(path, error).lexically_normal(), sources.size());
      Source& source = is_new ? sources.emplace_back(Source{path}) : sources[entry->second];
      source.given = is_folder ? overlaid(given, source.given) : overlaid(source.given, given);
      source.is_named = source.is_named || !is_folder;
    }
  };
  for (const std::string& text : operands) {
    const Operand operand(text);
    for (const std::string& path : operand.paths) {
      add(path, operand.given);
    }
    if (sources.size() > most_files) {
      throw InputError("one command may read at most {} files", most_files);
    }
  }
  std::size_t bytes = 0;
  for (const Source& source : sources) {
    std::error_code error;
    const std::size_t size = fs::file_size(source.path, error);
    bytes += size <= most_bytes ? size : 0; // a larger one is not read
  }
  if (bytes > most_bytes_in_all) {
    throw InputError("one command may read at most 1 GB; name fewer files");
  }
  return sources;
}

/// Takes the lists of logs out of `sources`, and reads the text of the others.
LogLists load(std::vector<Source>& sources) {
  LogLists lists;
  std::erase_if(sources, [&](Source& source) {
    try {
      source.text = read_text_file(source.path, "run table or log", most_bytes);
    } catch (const InputError& error) {
      source.unreadable = error.what();
      return false;
    }
    constexpr std::size_t head_bytes = 1 << 16;
    const bool is_list = LogLists::is_list(Document(source.path, std::string_view(source.text).substr(0, head_bytes)));
    if (is_list) {
      lists.read(Document(source.path, source.text));
    }
    return is_list;
  });
  return lists;
}

/// No reader takes these for rows.
void leave_out_unclear_rows(Log& log) {
  for (std::size_t line = 0; log.is_recognised() && line < log.lines().size(); ++line) {
    if (is_grouped(Scanner(log.lines()[line]).word(), ',')) {
      log.leave_out(line, "the comma in its first number may mark decimals or thousands; write it as it was printed");
    }
  }
}

MeasurementFile read_source(const Source& source, const Given& given) {
  if (!source.unreadable.empty()) {
    return source.is_named ? throw InputError(source.unreadable)
                           : MeasurementFile{.path = source.path, .left_out = {source.unreadable}};
  }
  const Document document(source.path, source.text);
  Log log(document, given);
  for (const auto read : log_readers) {
    read(log);
  }
  leave_out_unclear_rows(log);
  for (const auto read : table_readers) {
    if (!log.is_recognised()) {
      read(log);
    }
  }
  MeasurementFile file = log.finish();
  if (file.kind.empty() && log.find("CPU Affinity")) { // it is often kept with logs, and is no failed run
    file.left_out = {"this listing of nvidia-smi holds no times; `fabricast import` reads it"};
    return file;
  }
  if (file.measurements.empty() && file.left_out.empty()) {
    file.left_out = {
        file.kind.empty()
            ? fmt::format(
                  "it is neither a run table, with the columns workload and time_s named in its first {} lines, "
                  "nor a log of OSU, IMB, nccl-tests, perftest, p2pBandwidthLatencyTest, nvbandwidth, HPL, "
                  "HPL-MxP, speed3d or the probe",
                  most_title_lines)
            : "it ends before its first result"};
  }
  if (file.measurements.empty() && source.is_named) {
    throw InputError("{} has nothing usable: {}", source.path, fmt::join(file.left_out, "; "));
  }
  return file;
}

/// A line for each of the first few.
std::string first_lines(std::vector<std::string> lines) {
  if (lines.size() > most_questions_shown) {
    lines[most_questions_shown - 1] = fmt::format("and {} more files", lines.size() - most_questions_shown + 1);
    lines.resize(most_questions_shown);
  }
  return fmt::to_string(fmt::join(lines, "\n"));
}

} // namespace

std::vector<MeasurementFile> read_measurements(const std::vector<std::string>& paths, const Job& given) {
  std::vector<Source> sources = list_sources(paths);
  const LogLists lists = load(sources);
  std::vector<MeasurementFile> files;
  std::vector<std::string> questions;
  std::string example;
  for (const Source& source : sources) {
    try {
      if (const Given said = overlaid(lists.apply(source.path, {given}), source.given); !said.is_skipped) {
        files.push_back(read_source(source, said));
      }
    } catch (const Question& question) {
      questions.push_back(source.path + " " + question.what());
      example = example.empty() ? source.path + ":" + question.example : example;
    }
  }
  if (!questions.empty()) {
    throw InputError(
        "{}\nAn option for one file or folder follows its name, as in {}. A file that starts with "
        "'fabricast-logs 1' can give them for many, in lines of 'PATTERN NAME=VALUE ...'",
        first_lines(questions), example);
  }
  if (std::ranges::all_of(files, [](const MeasurementFile& file) { return file.measurements.empty(); })) {
    std::vector<std::string> reasons;
    reasons.reserve(files.size());
    for (const MeasurementFile& file : files) {
      reasons.push_back(fmt::format("{}: {}", file.path, fmt::join(file.left_out, "; ")));
    }
    throw InputError("there is nothing usable{}",
                     files.empty() ? "; name a run table or a log" : ":\n" + first_lines(reasons));
  }
  return files;
}

} // namespace fabricast
