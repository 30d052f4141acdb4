#include "tools/machine_output.hpp"

#include <cstring>
#include <fstream>

#include <boost/crc.hpp>

#include "sim/errors.hpp"
#include "tools/output_files.hpp"

namespace fabricast {
namespace {

namespace fs = std::filesystem;

std::string seal_of(std::string_view text) {
  boost::crc_32_type checksum;
  checksum.process_bytes(text.data(), text.size());
  return fmt::format("\n# Checksum {:08x}. If you edit this file, fabricast keeps a copy before it writes over it.\n",
                     checksum.checksum());
}

bool is_sealed(std::string_view text) {
  return text.ends_with(seal_of(text.substr(0, text.size() - seal_of("").size())));
}

} // namespace

MachineOutput::MachineOutput(std::string path) : path_(std::move(path)) {
  std::error_code ignored;
  if (!fs::is_regular_file(path_, ignored)) {
    return;
  }
  std::ifstream file(path_, std::ios::binary);
  if (!file) {
    throw InputError("-o '{}': cannot read the file that it would replace: {}", path_, std::strerror(errno));
  }
  old_text_.assign(std::istreambuf_iterator<char>(file), {});
  if (old_text_.empty() || is_sealed(old_text_)) {
    return;
  }
  for (int number = 1; kept_path_.empty() || fs::exists(fs::symlink_status(kept_path_, ignored)); ++number) {
    kept_path_ = fs::path(path_).replace_extension(fmt::format(".old-{}.toml", number));
  }
}

std::string MachineOutput::notice() const {
  return kept_path_.empty()
             ? ""
             : fmt::format("The old {} may hold edits that the new one lacks, so it is kept as {}", path_, kept_path_);
}

void MachineOutput::write(const std::string& text) const {
  const std::string sealed = text + seal_of(text);
  if (kept_path_.empty()) {
    return write_files({{path_, sealed}});
  }
  write_files({{kept_path_, old_text_}, {path_, sealed}});
  std::error_code ignored; // some file systems have no permissions
  fs::permissions(kept_path_, fs::status(path_, ignored).permissions(), ignored);
}

} // namespace fabricast
