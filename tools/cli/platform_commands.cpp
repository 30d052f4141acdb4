#include "sim/errors.hpp"
#include "tools/cli/command.hpp"
#include "tools/drawing_file.hpp"
#include "tools/format/render.hpp"
#include "tools/import_command.hpp"

namespace fabricast::cli {
namespace {

using Takes = Argument::Takes;

constexpr Argument platform_name{"NAME", "The same as --platform"};
constexpr Argument as_toml{
    .name = "--toml", .help = "Print a built-in platform's file, to copy", .takes = Takes::nothing};
constexpr Argument drawing{"--svg", "Also draw a node and the fabric, with link rates", "FILE.svg"};
constexpr Argument from{.name = "FROM", .help = "A node, or a host as the export names it", .required = true};
constexpr Argument to{.name = "TO", .help = "Another", .required = true};
constexpr Argument xml_output{"-o,--output", "FILE.hosts is written beside it", "FILE.xml", Takes::one, true};

constexpr Argument listings{"FILE", "Listings, folders of them, or archives of the gather script", "FILE", Takes::many,
                            true};
constexpr Argument machine_output{"-o,--output", "The machine file to write", "FILE.toml", Takes::one, true};
constexpr Argument known_value{"--set", "A platform value that you know, as nic.bandwidth=200Gb/s", "KEY=VALUE",
                               Takes::many};

const Parameter& node_count() {
  static const Parameter nodes{"nodes", "How many nodes there are, if no file says", "", Dimension::count, 1, 1 << 20};
  return nodes;
}

Job job_on_named_platform(const Request& request) {
  Job job = request.job;
  if (request.has(platform_name) &&
      !job.options.values.emplace(platform_parameter().name, request.text(platform_name)).second) {
    throw InputError("NAME excludes --platform; give one of them");
  }
  return job;
}

std::string catalog_file(const Job& job, Format format) {
  if (!job.settings.empty()) {
    throw InputError("--toml prints the file as it is; leave out --set, and edit the copy");
  }
  const std::string text = catalog_text(job.options.text(platform_parameter()).value_or(""));
  return format == Format::json ? as_json("toml", text) : text;
}

std::string answer_show(const Request& request) {
  const Job job = job_on_named_platform(request);
  if (request.has(as_toml)) {
    return catalog_file(job, request.format);
  }
  if (request.has(drawing)) {
    write_drawing(job, request.text(drawing));
  }
  return show_platform(job, request.format);
}

std::string answer_route(const Request& request) {
  return show_route(request.job, request.text(from), request.text(to), request.format);
}

std::string answer_export(const Request& request) {
  return render(export_platform(job_on_named_platform(request), request.text(xml_output)), request.format);
}

std::string answer_import(const Request& request) {
  check_options(request.job.options, {&node_count()});
  return import_files(
      {request.list(listings),
       {request.text(machine_output), request.job.options.integer(node_count()), request.list(known_value)}},
      request.format);
}

} // namespace

Command platform_command() {
  return {.name = "platform",
          .summary = "List, describe or export platforms",
          .commands = {{.name = "list",
                        .summary = "List the built-in platforms",
                        .answer = [](const Request& request) { return list_platforms(request.format); }},
                       {.name = "show",
                        .summary = "Describe a platform",
                        .arguments = {platform_name, as_toml, drawing},
                        .job_options = placement_parameters(),
                        .answer = answer_show},
                       {.name = "route",
                        .summary = "Follow one path, link by link",
                        .arguments = {from, to},
                        .job_options = placement_parameters(),
                        .answer = answer_route},
                       {.name = "export",
                        .summary = "Write SimGrid XML and a hostfile for smpirun",
                        .arguments = {platform_name, xml_output},
                        .job_options = placement_parameters(),
                        .answer = answer_export}}};
}

Command import_command() {
  return {.name = "import",
          .summary = "Build a machine from a cluster's tool output",
          .arguments = {listings, machine_output, known_value},
          .own_options = {&node_count()},
          .answer = answer_import};
}

} // namespace fabricast::cli
