#include <csignal>
#include <cstdio>
#include <cstring>

#include <unistd.h>

#include "sim/errors.hpp"
#include "tools/cli/arguments.hpp"
#include "tools/cli/progress.hpp"
#include "tools/drawing_file.hpp"
#include "tools/format/render.hpp"
#include "tools/run.hpp"

namespace fabricast::cli {
namespace {

enum Status { done = 0, failed = 1, bad_input = 2 };

std::string catalog_file(const Job& job) {
  if (!job.settings.empty()) {
    throw InputError("--toml prints the file as it is; leave out --set, and edit the copy");
  }
  return catalog_text(job.options.text(platform_parameter()).value_or(""));
}

const Replay& warn_of_gaps(const Replay& replay) {
  std::fputs(unsupported_warning(replay.trace).c_str(), stderr);
  return replay;
}

std::string answer(const Arguments& arguments) {
  const bool json = arguments.format == Format::json;
  const Job& job = arguments.job;
  switch (arguments.command) {
    case Command::run:
      return is_series(job) ? render(run_series(job, ProgressLine().observers()), arguments.format)
                            : render(run(job, ProgressLine().observers()), arguments.format);
    case Command::replay:
      return render(
          warn_of_gaps(replay_trace(arguments.trace, job, arguments.with_summary, ProgressLine().observers())),
          arguments.format);
    case Command::trace:
      return render(write_trace(job, arguments.output), arguments.format);
    case Command::kit:
      return render(write_kit(arguments.output), arguments.format);
    case Command::list:
      return list_platforms(arguments.format);
    case Command::show:
      if (!arguments.drawing.empty()) {
        write_drawing(job, arguments.drawing);
      }
      return show_platform(job, arguments.format);
    case Command::import_files:
      return import_files(arguments.import_request, arguments.format);
    case Command::show_toml:
      return json ? as_json("toml", catalog_file(job)) : catalog_file(job);
    case Command::route:
      return show_route(job, arguments.from, arguments.to, arguments.format);
    case Command::export_simgrid:
      return render(export_platform(job, arguments.output), arguments.format);
    case Command::reference:
      return render(reference(), arguments.format);
    case Command::version:
      return json ? as_json("version", FABRICAST_VERSION) : "fabricast " FABRICAST_VERSION "\n";
    case Command::help:
      break;
  }
  return json ? as_json("help", arguments.help) : arguments.help;
}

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
    return print(answer(parse_arguments(argc, argv)));
  } catch (const fabricast::InputError& error) {
    return complain(bad_input, error.what());
  } catch (const std::exception& error) {
    return complain(failed, error.what());
  }
}
