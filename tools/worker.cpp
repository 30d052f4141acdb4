#include "tools/worker.hpp"

#include <csignal>
#include <cstdio>
#include <cstring>
#include <sstream>
#include <system_error>

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sim/errors.hpp"

namespace fabricast {
namespace {

/// The first byte of a worker's reply.
enum class Verdict : char { none = '-', answer = 'a', bad_input = 'i', failure = 'f', bad_input_if_aborted = 'p' };

/// A nameless file that parent and worker share. Unlike a pipe it never fills, and what it holds can be replaced.
class MemoryFile {
public:
  MemoryFile() : descriptor_(memfd_create("fabricast", MFD_CLOEXEC)) {
    if (descriptor_ < 0) {
      throw std::system_error(errno, std::generic_category(), "cannot make a file in memory");
    }
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  int descriptor() const { return descriptor_; }

  std::string read() const {
    std::string text(lseek(descriptor_, 0, SEEK_END), '\0');
    text.resize(std::max<ssize_t>(0, pread(descriptor_, text.data(), text.size(), 0)));
    return text;
  }

private:
  int descriptor_;
};

int reply_descriptor = -1; // set in a worker only

/// The verdict goes last, so a reply that is cut short has none.
bool reply(Verdict verdict, std::string_view text) noexcept {
  return ftruncate(reply_descriptor, 0) == 0 &&
         pwrite(reply_descriptor, text.data(), text.size(), 1) == std::ssize(text) &&
         pwrite(reply_descriptor, &verdict, 1, 0) == 1;
}

[[noreturn]] void serve(const std::function<std::string()>& work, pid_t parent, int replies, int log) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) {
    _exit(1);
  }
  const rlimit no_core_file{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);
  dup2(log, STDOUT_FILENO);
  dup2(log, STDERR_FILENO);
  reply_descriptor = replies;
  for (const int signal : {SIGABRT, SIGINT, SIGTERM}) { // the parent's handlers speak for the parent
    std::signal(signal, SIG_DFL);
  }
  try {
    reply(Verdict::answer, work());
  } catch (const InputError& error) {
    reply(Verdict::bad_input, error.what());
  } catch (const std::bad_alloc&) {
    reply(Verdict::failure, "this computer ran out of memory; simulate fewer ranks");
  } catch (const std::exception& error) {
    reply(Verdict::failure, error.what());
  } catch (...) {
    reply(Verdict::failure, "the simulation failed with an unknown exception");
  }
  _exit(0); // without destructors: they only cost time
}

/// SimGrid logs "[0.000000] [root/CRITICAL] reason" and then a backtrace.
std::string reason_in(const std::string& log) {
  std::istringstream lines(log);
  std::string first;
  for (std::string line; std::getline(lines, line);) {
    for (const std::string_view level : {"/CRITICAL] ", "/ERROR] "}) {
      if (const std::size_t found = line.find(level); found != std::string::npos) {
        return line.substr(found + level.size());
      }
    }
    first = first.empty() ? line : first;
  }
  return first.empty() ? "no reason given" : first;
}

} // namespace

std::string in_worker(const std::function<std::string()>& work) {
  const MemoryFile replies;
  const MemoryFile log;
  const pid_t parent = getpid();
  std::fflush(nullptr);
  const pid_t worker = fork();
  if (worker < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start a worker process");
  }
  if (worker == 0) {
    serve(work, parent, replies.descriptor(), log.descriptor());
  }
  int status = 0;
  while (waitpid(worker, &status, 0) < 0 && errno == EINTR) {
  }
  std::string text = replies.read();
  const Verdict verdict = text.empty() ? Verdict::none : Verdict{text.front()};
  text.erase(0, 1);
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  if (verdict == Verdict::answer) {
    std::fputs(log.read().c_str(), stderr);
    return text;
  }
  if (verdict == Verdict::bad_input) {
    throw InputError(text);
  }
  if (verdict == Verdict::failure) {
    throw std::runtime_error(text);
  }
  if (signal == SIGKILL) {
    throw std::runtime_error("the simulation was killed; this computer may have run out of memory");
  }
  if (verdict == Verdict::bad_input_if_aborted) {
    throw InputError("{}: {}", text, reason_in(log.read()));
  }
  throw std::runtime_error(
      fmt::format("the simulation stopped ({}): {}", signal != 0 ? strsignal(signal) : "exit", reason_in(log.read())));
}

AbortIsBadInput::AbortIsBadInput(const std::string& context) {
  reply(Verdict::bad_input_if_aborted, context);
}

AbortIsBadInput::~AbortIsBadInput() {
  reply(Verdict::none, "");
}

} // namespace fabricast
