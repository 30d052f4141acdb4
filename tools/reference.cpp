#include "tools/reference.hpp"

#include "sim/replay.hpp"
#include "tools/explain/explain.hpp"
#include "tools/job.hpp"
#include "tools/study/study.hpp"
#include "tools/trace_replay.hpp"
#include "tools/trace_writing.hpp"

namespace fabricast {

std::vector<ReferenceSection> reference() {
  Parameters placement = placement_parameters();
  placement.push_back(&set_parameter());
  Parameters simulation = replay_parameters();
  std::erase(simulation, &seed_parameter());
  std::vector<ReferenceSection> sections = {
      {"Platform and placement", "Options of `run`, and of `platform show`, `route` and `export`.", "--", placement},
      {"Library and solver", "Options of `run`.", "--", simulation}};
  for (const Workload& workload : workloads()) {
    sections.push_back({"run " + workload.name, workload.summary + ". `time_s` is for " + workload.time_label + ".",
                        "--", workload.parameters, workload.figures});
  }
  sections.push_back(
      {"replay", "Options of `replay`, besides those of the first two sections.", "--", trace_workload().parameters});
  sections.push_back({"trace", "An option of `trace`, besides those of `run`.", "--", {&trace_format_parameter()}});
  sections.push_back({"explain",
                      "An option of `explain`, besides those of `run` or `replay`.",
                      "--",
                      {&study::assumptions_parameter()}});
  sections.push_back({"sweep and search",
                      "Their options, besides those of `run` or `replay`; also keys of `[search]` in a study file.",
                      "--", study::study_parameters()});
  sections.push_back({"Platform values", "Keys of `--set KEY=VALUE` and of machine files.", "", machine_parameters()});
  return sections;
}

} // namespace fabricast
