#pragma once

#include <string>

#include "tools/import_command.hpp"
#include "tools/job.hpp"
#include "tools/platform_queries.hpp"

namespace fabricast::cli {

enum class Command {
  help,
  version,
  reference,
  run,
  replay,
  trace,
  kit,
  list,
  show,
  show_toml,
  route,
  export_simgrid,
  import_files
};

struct Arguments {
  Command command = Command::help;
  Format format = Format::text;
  Job job;
  std::string help;     // the page asked for
  std::string from, to; // of a route
  std::string output;   // of an export, a trace or a kit
  std::string trace;    // to replay
  bool with_summary = false;
  std::string drawing; // where `platform show` writes its SVG
  ImportRequest import_request;
};

/// Throws InputError, with the nearest name for one that it does not know.
Arguments parse_arguments(int argc, const char* const* argv);

} // namespace fabricast::cli
