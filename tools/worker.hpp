#pragma once

#include <functional>
#include <string>

namespace fabricast {

/// Runs `work` in a forked process and returns its answer. SimGrid allows one engine in a process and aborts on some
/// input, so everything that may start it goes through here. An InputError comes back as one; any other exception, an
/// abort or a kill as std::runtime_error. The worker dies with its parent. Call it from a process with one thread.
std::string in_worker(const std::function<std::string()>& work);

/// While one exists, an abort of the worker becomes an InputError: `context`, then the reason that SimGrid logged.
class AbortIsBadInput {
public:
  explicit AbortIsBadInput(const std::string& context);
  AbortIsBadInput(const AbortIsBadInput&) = delete;
  AbortIsBadInput& operator=(const AbortIsBadInput&) = delete;
  ~AbortIsBadInput();
};

} // namespace fabricast
