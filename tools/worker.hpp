#pragma once

#include <exception>
#include <functional>
#include <string>

namespace fabricast {

/// Runs `work` in a forked process and returns its answer. SimGrid allows one engine in a process and aborts on some
/// input, so everything that may start it goes through here. An InputError comes back as one; any other exception, an
/// abort or a kill as std::runtime_error. The worker dies with its parent. Call it from a process with one thread.
std::string in_worker(const std::function<std::string()>& work);

/// What one worker of many came back with.
struct Reply {
  std::string text;
  std::exception_ptr failure;

  /// The text, or what `in_worker` would have thrown.
  const std::string& answer() const;
};

/// The cores that this process may run on.
std::size_t usable_cores();

/// Runs `work(0)` to `work(count - 1)`, each as `in_worker` does, and calls `finished` in this process as each ends.
/// If that throws, or the user interrupts a worker, the others are killed.
void in_workers(std::size_t count, const std::function<std::string(std::size_t index)>& work,
                const std::function<void(std::size_t index, const Reply& reply)>& finished,
                std::size_t most_at_once = usable_cores());

/// While one exists, an abort of the worker becomes an InputError: `context`, then the reason that SimGrid logged.
class AbortIsBadInput {
public:
  explicit AbortIsBadInput(const std::string& context);
  AbortIsBadInput(const AbortIsBadInput&) = delete;
  AbortIsBadInput& operator=(const AbortIsBadInput&) = delete;
  ~AbortIsBadInput();
};

} // namespace fabricast
