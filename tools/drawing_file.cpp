#include "tools/drawing_file.hpp"

#include <array>
#include <cstdio>
#include <memory>

#include "sim/errors.hpp"
#include "tools/output_files.hpp"
#include "tools/worker.hpp"

namespace fabricast {
namespace {

/// As a program, because loading Graphviz's libraries would slow every other command.
std::string lay_out(const std::string& dot) {
  const std::unique_ptr<FILE, int (*)(FILE*)> input(std::tmpfile(), std::fclose);
  const bool is_written = input && std::fputs(dot.c_str(), input.get()) >= 0 && std::fflush(input.get()) == 0;
  FILE* output = is_written ? popen(fmt::format("dot -Tsvg /dev/fd/{}", fileno(input.get())).c_str(), "r") : nullptr;
  if (output == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot start Graphviz's dot");
  }
  std::string svg;
  std::array<char, 1 << 16> block{};
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), output)) {
    svg.append(block.data(), size);
  }
  if (pclose(output) != 0) {
    throw std::runtime_error("--svg needs Graphviz's dot, which did not run; install the graphviz package");
  }
  return svg;
}

} // namespace

void write_drawing(const Job& job, const std::filesystem::path& svg) {
  if (!same_name(svg.extension().string(), ".svg")) {
    throw InputError("--svg '{}': name a file that ends in .svg", svg.string());
  }
  write_files({{svg, lay_out(in_worker([&] { return open_platform(job)->drawing(job.options); }))}});
}

} // namespace fabricast
