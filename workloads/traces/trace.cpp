#include "workloads/traces/trace.hpp"

#include <filesystem>

#include "workloads/traces/readers.hpp"

namespace fabricast::traces {
namespace {

namespace fs = std::filesystem;

Trace trace_of(std::string format, Recording recording) {
  Trace trace{std::move(format)};
  trace.parts.push_back(std::move(recording));
  return trace;
}

Trace read_folder(const std::string& folder, const Region& region) {
  std::error_code error;
  if (fs::exists(native_rank_file(folder, 0), error)) {
    return read_native_folder(folder, region);
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (entry.path().extension() == ".otf2" && entry.is_regular_file(error)) {
      return trace_of("otf2", read_otf2(entry.path(), region));
    }
  }
  throw InputError("the folder '{}' holds neither the recorder's 0.trace nor an .otf2 file; name the trace's file",
                   folder);
}

} // namespace

Trace read_trace(const std::string& path, const Region& region) {
  if (std::error_code error; fs::is_directory(path, error)) {
    return read_folder(path, region);
  }
  Lines lines(path);
  if (lines.head().find('\0') != std::string_view::npos) {
    constexpr std::size_t otf2_magic_at = 2;
    if (lines.head().find("OTF2") != otf2_magic_at) {
      throw InputError(
          "{}: this is neither UTF-8 text nor an OTF2 anchor file; unpack an archive, save it as UTF-8, and give "
          "GOAL as text",
          path);
    }
    return trace_of("otf2", read_otf2(path, region));
  }
  if (!lines.next()) {
    throw InputError("{}: the trace is empty", path);
  }
  lines.hold();
  const std::string_view first = lines.words().front();
  if (same_name(first, native_magic)) {
    return read_native(lines, region);
  }
  if (first == "num_ranks" || first.starts_with("/*") || first.starts_with("//")) {
    return trace_of("goal", read_goal(lines, region));
  }
  return trace_of("simgrid", is_simgrid_action(lines.words()) ? read_simgrid_actions(lines, region)
                                                              : read_simgrid_index(lines, region));
}

} // namespace fabricast::traces
