#include "tools/drawing_file.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include "sim/errors.hpp"
#include "sim/temporary_file.hpp"
#include "tools/output_files.hpp"
#include "tools/worker.hpp"

namespace fabricast {
namespace {

/// As a program, because loading Graphviz's libraries would slow every other command.
std::string lay_out(const std::string& dot) {
  TemporaryFile input;
  const TemporaryFile output;
  input.fill_with(dot);
  const pid_t child = fork();
  if (child == 0) {
    dup2(input.descriptor(), STDIN_FILENO);
    dup2(output.descriptor(), STDOUT_FILENO);
    execlp("dot", "dot", "-Tsvg", nullptr);
    _exit(1);
  }
  if (int status = 1; child < 0 || waitpid(child, &status, 0) != child || status != 0) {
    throw std::runtime_error("--svg needs Graphviz's dot, which did not run; install the graphviz package");
  }
  return output.read();
}

} // namespace

void write_drawing(const Job& job, const std::filesystem::path& svg) {
  if (!same_name(svg.extension().string(), ".svg")) {
    throw InputError("--svg '{}': name a file that ends in .svg", svg.string());
  }
  write_files({{svg, lay_out(in_worker([&] { return open_platform(job)->drawing(job.options); }))}});
}

} // namespace fabricast
