#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "tools/cli/command.hpp"
#include "tools/format/json.hpp"

namespace fabricast::cli {
namespace {

constexpr std::string_view head = R"(.TH FABRICAST 1 "" "Fabricast )" FABRICAST_VERSION R"(" "User Commands"
.nh
.ad l
.SH NAME
fabricast \- predict how long communication-bound codes take on a cluster
.SH SYNOPSIS
.B fabricast
.IR COMMAND " [" OPTIONS ]
.SH DESCRIPTION
Fabricast builds a platform from a catalog of nodes, replays FFT, HPL, HPL-AI, collectives or a trace on it, and says
what limits them.
.PP
Every command takes \fB\-\-help\fR, and \fB\-\-json\fR for one JSON document on standard output.
Names may be typed in any letter case.
Quantities carry a unit, as in 200Gb/s, 4us, 64KiB or 20%.
.SH EXAMPLES
.EX
fabricast run fft \-\-platform sdumont \-\-class B710 \-\-nodes 100 \e
    \-\-ranks\-per\-node 10 \-\-size 150
fabricast explain fft \-\-nodes 16 \-\-size 512
fabricast sweep fft \-\-size 512 \-\-vary nodes=4,8,16 \-o results.csv
.EE
)";

constexpr std::string_view tail = R"(.SH EXIT STATUS
0 when done, 2 for bad input, 1 for anything else.
.SH SEE ALSO
The manual, in share/doc/fabricast under the prefix of the installation.
\fBfabricast reference\fR lists the keys of \fB\-\-set\fR.
)";

std::string roff(std::string_view text) {
  std::string escaped = boost::replace_all_copy(std::string(text), "\\", "\\e");
  boost::replace_all(escaped, "-", "\\-");
  return "\\&" + escaped; // a line that starts with a dot would be a request
}

std::string item(const std::string& term, std::string_view meaning) {
  return fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(term), roff(meaning));
}

std::string items(const Parameters& parameters) {
  std::string text;
  for (const Parameter* parameter : parameters) {
    text += item("--" + parameter->name + " VALUE", describe(*parameter));
  }
  return text;
}

std::string section(const Command& command, const std::string& parents) {
  std::string usage = parents + command.name;
  if (!command.commands.empty()) {
    std::string text;
    for (const Command& inner : command.commands) {
      text += section(inner, usage + " ");
    }
    return text;
  }
  if (command.workloads != Command::Workloads::none) {
    usage += command.workloads == Command::Workloads::required ? " WORKLOAD" : " [WORKLOAD]";
  }
  std::string list;
  for (const Argument& argument : command.arguments) {
    std::string term = boost::replace_all_copy(std::string(argument.name), ",", ", ");
    if (argument.is_operand()) {
      term += argument.takes == Argument::Takes::many ? "..." : "";
      usage += argument.required ? " " + term : " [" + term + "]";
    } else if (argument.takes != Argument::Takes::nothing) {
      term += fmt::format(" {}", argument.placeholder);
    }
    list += item(term, argument.help);
  }
  return fmt::format(".SS {}{}\n{}.\n{}{}", roff(usage), command.job_options.empty() ? "" : " [JOB OPTIONS]",
                     roff(command.summary), list, items(command.own_options));
}

std::string manual_page() {
  std::string page = std::string(head) + ".SH COMMANDS\n";
  for (const Command& command : commands()) {
    page += section(command, "");
  }
  page += ".SH JOB OPTIONS\n" + items(job_parameters()) + item("--set KEY=VALUE", describe(set_parameter()));
  page += ".SH WORKLOADS\n";
  for (const Workload& workload : workloads()) {
    page += fmt::format(".SS {}\n{}.\n{}", roff(workload.name), roff(workload.summary), items(workload.parameters));
  }
  return page + std::string(tail);
}

} // namespace

Command manual_command() {
  return {.name = "manual",
          .summary = "Print the manual page; read it with: fabricast manual | man -l -",
          .answer = [](const Request& request) {
            return request.format == Format::json ? as_json("roff", manual_page()) : manual_page();
          }};
}

} // namespace fabricast::cli
