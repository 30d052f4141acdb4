#pragma once

#include "tools/cli/command.hpp"
#include "tools/format/render.hpp"
#include "tools/report/page.hpp"

namespace fabricast::cli {

inline constexpr Argument report_file{"--report", "Also write the answer as a page with charts, which opens offline",
                                      "FILE.html"};

/// Gives a command `--report`, and refuses a path that cannot be written before the command starts. Its answer goes
/// through `reported`.
inline Command with_report(Command command) {
  command.arguments.push_back(report_file);
  command.answer = [answer = std::move(command.answer)](const Request& request) {
    if (request.has(report_file)) {
      check_report_path(request.text(report_file));
    }
    return answer(request);
  };
  return command;
}

/// As `render`, after writing the page of that kind if it was asked for.
template <class Answer>
std::string reported(const std::string& kind, const Answer& answer, const Request& request,
                     std::string (*detail_of)(const Job&) = nullptr) {
  if (request.has(report_file)) {
    write_report(request.text(report_file),
                 {kind, as_json(answer), request.words, detail_of ? detail_of(request.job) : ""});
  }
  return render(answer, request.format);
}

} // namespace fabricast::cli
