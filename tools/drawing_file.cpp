#include "tools/drawing_file.hpp"

#include <array>
#include <cstdio>
#include <memory>

#include <sys/wait.h>
#include <unistd.h>

#include "sim/errors.hpp"
#include "tools/output_files.hpp"
#include "tools/worker.hpp"

namespace fabricast {
namespace {

/// As a program, because loading Graphviz's libraries would slow every other command.
std::string lay_out(const std::string& dot) {
  using File = std::unique_ptr<FILE, int (*)(FILE*)>;
  const File input(std::tmpfile(), std::fclose);
  const File output(std::tmpfile(), std::fclose);
  if (!input || !output || std::fputs(dot.c_str(), input.get()) < 0 || std::fseek(input.get(), 0, SEEK_SET) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write a temporary file");
  }
  const pid_t child = fork();
  if (child == 0) {
    dup2(fileno(input.get()), STDIN_FILENO);
    dup2(fileno(output.get()), STDOUT_FILENO);
    execlp("dot", "dot", "-Tsvg", nullptr);
    _exit(1);
  }
  if (int status = 1; child < 0 || waitpid(child, &status, 0) != child || status != 0) {
    throw std::runtime_error("--svg needs Graphviz's dot, which did not run; install the graphviz package");
  }
  std::rewind(output.get());
  std::string svg;
  std::array<char, 1 << 16> block{};
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), output.get())) {
    svg.append(block.data(), size);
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
