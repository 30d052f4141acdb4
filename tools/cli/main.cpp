#include <csignal>
#include <cstdio>
#include <cstring>

#include <unistd.h>

#include "sim/errors.hpp"
#include "tools/cli/arguments.hpp"

namespace fabricast::cli {
namespace {

enum Status { done = 0, failed = 1, bad_input = 2 };

Status complain(Status status, const char* message) {
  std::fprintf(stderr, "fabricast: %s\n", message);
  return status;
}

Status print(const std::string& text) {
  if (std::fputs(text.c_str(), stdout) >= 0 && std::fflush(stdout) == 0) {
    return done;
  }
  // A reader such as `head` that has seen enough needs no message.
  return errno == EPIPE ? failed : complain(failed, fmt::format("cannot write: {}", std::strerror(errno)).c_str());
}

/// Scripts rely on a status of 0, 1 or 2. A worker dies with this process.
void never_end_by_signal() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, [](int) { _exit(failed); }) == SIG_IGN) {
      std::signal(signal, SIG_IGN); // as under nohup
    }
  }
}

} // namespace
} // namespace fabricast::cli

int main(int argc, char** argv) {
  using namespace fabricast::cli;
  never_end_by_signal();
  try {
    const Invocation invocation = parse_arguments(argc, argv);
    return print(invocation.answer(invocation.request));
  } catch (const fabricast::InputError& error) {
    return complain(bad_input, error.what());
  } catch (const std::exception& error) {
    return complain(failed, error.what());
  }
}
