#include "tools/cli/command.hpp"
#include "tools/format/render.hpp"

namespace fabricast::cli {
namespace {

constexpr Argument kit_folder{.name = "DIR", .help = "The folder to write", .required = true};

} // namespace

Command kit_command() {
  return {.name = "kit",
          .summary = "Write the gather script, probe and recorder, to take to a cluster",
          .arguments = {kit_folder},
          .answer = [](const Request& request) { return render(write_kit(request.text(kit_folder)), request.format); }};
}

Command reference_command() {
  return {.name = "reference",
          .summary = "Print every option and platform value, as Markdown",
          .answer = [](const Request& request) { return render(reference(), request.format); }};
}

} // namespace fabricast::cli
