#include "tools/platform_queries.hpp"

#include <algorithm>
#include <sstream>
#include <utility>

#include "platforms/options.hpp"
#include "sim/errors.hpp"
#include "sim/temporary_file.hpp"
#include "tools/format/render.hpp"
#include "tools/format/text.hpp"
#include "tools/output_files.hpp"
#include "tools/worker.hpp"

namespace fabricast {
namespace {

std::string ask(const Job& job, const std::function<std::string(const Platform&)>& question) {
  check_options(job.options, placement_parameters());
  return in_worker([&] { return question(*open_platform(job)); });
}

} // namespace

std::string list_platforms(Format format) {
  return in_worker([format] {
    std::vector<PlatformSummary> summaries;
    for (const std::string& name : catalog_names()) {
      const Job job{.options = {{{platform_parameter().name, name}}}};
      summaries.push_back(open_platform(job)->summary(job.options));
    }
    return render(summaries, format);
  });
}

std::string show_platform(const Job& job, Format format) {
  return ask(job, [&](const Platform& platform) { return render(platform.summary(job.options), format); });
}

std::string show_route(const Job& job, const std::string& from, const std::string& to, Format format) {
  return ask(job, [&](const Platform& platform) { return render(platform.route(job.options, from, to), format); });
}

std::vector<std::string> class_names(const Job& job) {
  std::istringstream lines(ask(job, [&](const Platform& platform) {
    std::string text;
    for (const ClassSummary& node_class : platform.summary(job.options).classes) {
      text += node_class.name + "\n";
    }
    return text;
  }));
  std::vector<std::string> names;
  for (std::string name; std::getline(lines, name);) {
    names.push_back(name);
  }
  return names;
}

Link end_to_end(const RouteSummary& route) {
  Link whole;
  for (const Hop& hop : route.hops) {
    whole.bandwidth = std::min({whole.bandwidth, hop.link.bandwidth, hop.link.flow_limit});
    whole.latency += hop.link.latency;
  }
  return whole;
}

WrittenExport export_platform(const Job& job, const std::filesystem::path& xml) {
  if (!same_name(xml.extension().string(), ".xml")) {
    throw InputError("-o '{}': name a file that ends in .xml, such as platform.xml", xml.string());
  }
  const std::filesystem::path hostfile = std::filesystem::path(xml).replace_extension(".hosts");
  std::error_code ignored;
  if (std::filesystem::equivalent(hostfile, job.options.text(option().hostfile).value_or(""), ignored)) {
    throw InputError("-o '{}' would replace the --hostfile '{}'; name another", xml.string(), hostfile.string());
  }
  TemporaryFile text; // tens of megabytes would be slow to pass through JSON
  const SimgridExport contents = export_from_json(ask(job, [&](const Platform& platform) {
    SimgridExport made = platform.to_simgrid(job.options);
    text.fill_with(std::exchange(made.xml, {}));
    return as_json(made);
  }));
  write_files({{xml, "", text.descriptor()}, {hostfile, contents.hostfile}});
  std::vector<std::string> words = {"smpirun",   "-np",   std::to_string(contents.ranks), "-platform", xml,
                                    "-hostfile", hostfile};
  words.insert(words.end(), contents.smpirun_options.begin(), contents.smpirun_options.end());
  return {xml.string(), hostfile.string(), contents.ranks, shell_line(words), contents.left_out};
}

} // namespace fabricast
