#include "tools/study/fingerprint.hpp"

#include <algorithm>
#include <fstream>

#include <boost/algorithm/string/trim.hpp>
#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <link.h>
#include <pugixml.hpp>

#include "platforms/description/description.hpp"
#include "workloads/traces/readers.hpp"

namespace fabricast::study {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

boost::uuids::uuid chained(const boost::uuids::uuid& before, std::string_view bytes) {
  return boost::uuids::name_generator_sha1(before)(bytes.data(), bytes.size());
}

/// The notes of the program or library that holds this code. The linker's build ID is among them: it changes with any
/// constant of the model or the catalog, where a version number would not.
std::string build_notes() {
  std::string notes;
  const auto look_in = [](dl_phdr_info* object, std::size_t /*size*/, void* found) {
    const auto here = reinterpret_cast<ElfW(Addr)>(&build_notes) - object->dlpi_addr;
    const std::span segments(object->dlpi_phdr, object->dlpi_phnum);
    const bool is_ours = std::ranges::any_of(
        segments, [&](const auto& each) { return each.p_type == PT_LOAD && here - each.p_vaddr < each.p_memsz; });
    for (const auto& segment : segments) {
      if (is_ours && segment.p_type == PT_NOTE) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers
        const auto* bytes = reinterpret_cast<const char*>(object->dlpi_addr + segment.p_vaddr);
        static_cast<std::string*>(found)->append(bytes, segment.p_memsz);
      }
    }
    return is_ours ? 1 : 0;
  };
  dl_iterate_phdr(look_in, &notes);
  return notes;
}

/// A machine and those that it extends, or a SimGrid platform and its profiles.
void add_platform_files(const fs::path& path, Paths& files) {
  if (!same_name(path.extension().string(), ".xml")) {
    std::ranges::copy(read_description(path).files, std::back_inserter(files));
    return;
  }
  files.push_back(path);
  pugi::xml_document document;
  document.load_file(path.c_str());
  for (const pugi::xpath_node& found : document.select_nodes("//@*[contains(name(), 'file')]")) {
    files.push_back(path.parent_path() / found.attribute().value());
  }
}

void add_folder(const fs::path& folder, Paths& files) {
  std::error_code ignored;
  const auto first = std::ssize(files);
  std::ranges::copy_if(fs::recursive_directory_iterator(folder, ignored), std::back_inserter(files),
                       [](const fs::directory_entry& entry) { return entry.is_regular_file(); });
  std::sort(files.begin() + first, files.end());
}

/// A folder's files, an OTF2 anchor's companions, or those that a SimGrid index lists.
void add_trace_files(const fs::path& path, Paths& files) {
  if (std::error_code ignored; fs::is_directory(path, ignored)) {
    add_folder(path, files);
    return;
  }
  files.push_back(path);
  if (path.extension() == ".otf2") {
    files.push_back(fs::path(path).replace_extension(".def"));
    add_folder(fs::path(path).replace_extension(), files);
    return;
  }
  for (traces::Lines lines(path); lines.next();) {
    const std::string listed = traces::find_listed_file(path, boost::trim_copy(std::string(lines.text())));
    if (listed.empty()) {
      return;
    }
    files.emplace_back(listed);
  }
}

/// Returns what is wrong with them, if anything: the point will fail with that, until it is put right.
std::string add_files(const Input& input, Paths& files) {
  try {
    if (input.name == "platform") {
      add_platform_files(input.value, files);
    } else if (input.name == "recorded-on") {
      add_platform_files(input.value.substr(0, input.value.rfind(':')), files);
    } else if (input.name == "trace") {
      add_trace_files(input.value, files);
    } else {
      files.emplace_back(input.value);
    }
    return "";
  } catch (const InputError& error) {
    return error.what();
  }
}

boost::uuids::uuid with_file(boost::uuids::uuid digest, const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::vector<char> block(1 << 16);
  do {
    file.read(block.data(), std::ssize(block));
    digest = chained(digest, {block.data(), static_cast<std::size_t>(file.gcount())});
  } while (file);
  return digest;
}

fs::file_time_type last_change(const fs::path& path) {
  std::error_code ignored;
  return fs::last_write_time(path, ignored);
}

} // namespace

std::string digest_of(std::string_view text) {
  return to_string(chained({}, text));
}

std::vector<const Fingerprints::Source*> Fingerprints::sources_of(const Trial& trial) {
  std::vector<const Source*> sources;
  for (const Input& input : inputs_of(trial)) {
    if (input.name != "platform" && input.name != "trace" && input.name != "hostfile" && input.name != "recorded-on") {
      continue;
    }
    const auto [entry, is_new] = sources_.try_emplace({input.name, input.value});
    Source& source = entry->second;
    sources.push_back(&source);
    if (!is_new) {
      continue;
    }
    if (std::error_code ignored; fs::is_other(input.value, ignored)) {
      throw InputError("a study reads '{}' many times, so it must be a plain file; save it as one", input.value);
    }
    Paths files;
    boost::uuids::uuid digest = chained({}, add_files(input, files));
    for (const fs::path& file : files) {
      source.files[file] = last_change(file);
      digest = with_file(digest, file);
    }
    source.digest = to_string(digest);
  }
  return sources;
}

std::string Fingerprints::of(const Trial& trial) {
  static const std::string build = digest_of(build_notes());
  std::string all = build;
  for (const auto& [name, value] : inputs_of(trial)) {
    all.append(name).append(1, '\0').append(value).append(1, '\0');
  }
  for (const Source* source : sources_of(trial)) {
    all += source->digest;
  }
  return digest_of(all);
}

void Fingerprints::check_unchanged(const Trial& trial) {
  for (const Source* source : sources_of(trial)) {
    for (const auto& [file, changed] : source->files) {
      if (last_change(file) != changed) {
        throw InputError("'{}' changed while the study ran; run it again", file.string());
      }
    }
  }
}

} // namespace fabricast::study
