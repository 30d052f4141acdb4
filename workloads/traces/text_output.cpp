#include "workloads/traces/text_output.hpp"

#include <system_error>

#include <unistd.h>
#include <zlib.h>

namespace fabricast::traces {
namespace {

void require(bool succeeded) {
  if (!succeeded) {
    throw std::system_error(errno, std::generic_category(), "cannot write the trace");
  }
}

} // namespace

TextOutput::TextOutput(int descriptor, bool compress) : file_(gzdopen(dup(descriptor), compress ? "wb3" : "wbT")) {
  require(file_ != nullptr);
}

void TextOutput::flush() {
  require(gzfwrite(buffer_.data(), 1, buffer_.size(), file_.get()) == buffer_.size());
  buffer_.clear();
}

void TextOutput::close() {
  flush();
  require(gzclose(file_.release()) == Z_OK);
}

} // namespace fabricast::traces
