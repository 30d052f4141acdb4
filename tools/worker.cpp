#include "tools/worker.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <map>
#include <sstream>
#include <system_error>

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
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

class Worker {
public:
  explicit Worker(const std::function<std::string()>& work) {
    const pid_t parent = getpid();
    std::array<int, 2> lifeline{};
    std::fflush(nullptr);
    if (pipe2(lifeline.data(), O_CLOEXEC) != 0 || (process_ = fork()) < 0) {
      throw std::system_error(errno, std::generic_category(), "cannot start a worker process");
    }
    if (process_ == 0) {
      serve(work, parent, replies_.descriptor(), log_.descriptor());
    }
    close(lifeline[1]);
    lifeline_ = lifeline[0];
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    if (process_ > 0) {
      kill(process_, SIGKILL);
      wait_for_end();
    }
    close(lifeline_);
  }

  /// It hangs up when the worker ends. Waiting for any child instead would take those of the program that calls us.
  int lifeline() const { return lifeline_; }

  /// Returns the signal that ended it, or 0.
  int wait_for_end() {
    int status = 0;
    while (waitpid(process_, &status, 0) < 0 && errno == EINTR) {
    }
    process_ = 0;
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  }

  std::string answer(int signal) const {
    std::string text = replies_.read();
    const Verdict verdict = text.empty() ? Verdict::none : Verdict{text.front()};
    text.erase(0, 1);
    if (verdict == Verdict::answer) {
      std::fputs(log_.read().c_str(), stderr);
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
      throw InputError("{}: {}", text, reason_in(log_.read()));
    }
    throw std::runtime_error(fmt::format("the simulation stopped ({}): {}", signal != 0 ? strsignal(signal) : "exit",
                                         reason_in(log_.read())));
  }

private:
  MemoryFile replies_, log_;
  pid_t process_ = 0;
  int lifeline_ = -1;
};

using Crew = std::map<std::size_t, Worker>;

Crew::iterator first_to_end(Crew& crew) {
  std::vector<pollfd> lifelines;
  for (const auto& [index, worker] : crew) {
    lifelines.push_back({.fd = worker.lifeline()});
  }
  while (poll(lifelines.data(), lifelines.size(), -1) < 0) {
    if (errno != EINTR) {
      throw std::system_error(errno, std::generic_category(), "cannot wait for the workers");
    }
  }
  const auto ended = std::ranges::find_if(lifelines, [](const pollfd& line) { return line.revents != 0; });
  return std::next(crew.begin(), ended - lifelines.begin());
}

Reply reply_of(Worker& worker) {
  const int signal = worker.wait_for_end();
  if (signal == SIGINT || signal == SIGTERM) {
    throw std::runtime_error("the simulation was interrupted");
  }
  try {
    return {worker.answer(signal)};
  } catch (const std::runtime_error&) {
    return {.failure = std::current_exception()};
  }
}

} // namespace

std::string in_worker(const std::function<std::string()>& work) {
  Worker worker(work);
  return worker.answer(worker.wait_for_end());
}

const std::string& Reply::answer() const {
  if (failure) {
    std::rethrow_exception(failure);
  }
  return text;
}

std::size_t usable_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

void in_workers(std::size_t count, const std::function<std::string(std::size_t)>& work,
                const std::function<void(std::size_t, const Reply&)>& finished, std::size_t most_at_once) {
  // Each holds three descriptors, and a process may usually have 1024.
  constexpr std::size_t most_workers = 256;
  Crew crew;
  for (std::size_t next = 0; next < count || !crew.empty();) {
    for (; next < count && crew.size() < std::clamp<std::size_t>(most_at_once, 1, most_workers); ++next) {
      crew.try_emplace(next, [&] { return work(next); });
    }
    const Crew::node_type ended = crew.extract(first_to_end(crew));
    finished(ended.key(), reply_of(ended.mapped()));
  }
}

AbortIsBadInput::AbortIsBadInput(const std::string& context) {
  reply(Verdict::bad_input_if_aborted, context);
}

AbortIsBadInput::~AbortIsBadInput() {
  reply(Verdict::none, "");
}

} // namespace fabricast
