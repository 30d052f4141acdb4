#include "tools/import_command.hpp"

#include "sim/errors.hpp"
#include "tools/format/import_text.hpp"
#include "tools/format/json.hpp"
#include "tools/format/text.hpp"
#include "tools/machine_output.hpp"
#include "tools/worker.hpp"

namespace fabricast {
namespace {

ImportedMachine read_and_merge(const ImportRequest& request) {
  std::vector<importing::Source> sources;
  for (const std::string& file : request.files) {
    if (std::error_code ignored; std::filesystem::equivalent(file, request.wishes.output, ignored)) {
      throw InputError("-o '{}' is also a file to read; name another", file);
    }
    sources.push_back(importing::read_source(file));
  }
  const AbortIsBadInput damaged_xml("a file is too damaged to read; make any lstopo XML again");
  return import_machine(sources, request.wishes);
}

} // namespace

std::string import_files(const ImportRequest& request, Format format) {
  const std::string& output = request.wishes.output;
  if (!same_name(std::filesystem::path(output).extension().string(), ".toml")) {
    throw InputError("-o '{}': name a file that ends in .toml, such as machine.toml", output);
  }
  const MachineOutput file(output);
  const std::string notice = file.notice();
  // The worker only answers: it is killed when this process is interrupted, and so must not be writing then.
  const std::string both = in_worker([&] {
    ImportedMachine machine = read_and_merge(request);
    if (!notice.empty() && format == Format::json) {
      machine.notes.push_back(notice);
    }
    return (format == Format::json ? as_json(machine, output) : as_text(machine, output)) + '\0' + machine.toml;
  });
  const std::size_t end = both.rfind('\0');
  file.write(both.substr(end + 1));
  return both.substr(0, end) + (notice.empty() || format == Format::json ? "" : "\n" + wrapped("", notice));
}

} // namespace fabricast
