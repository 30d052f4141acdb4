#pragma once

#include <functional>

#include "platforms/hardware.hpp"
#include "sim/replay.hpp"
#include "tools/result.hpp"
#include "tools/study/inputs.hpp"
#include "tools/worker.hpp"

namespace fabricast::study {

/// One prediction to make: of a workload, or of a trace.
struct Trial {
  Job job;
  std::string trace; // its path; the job then names no workload
};

/// What came of it.
struct Finding {
  std::optional<Result> result; // none if it could not run
  std::string error;            // then, why not
  bool may_pass_later = false;  // the fault was not in the input: the worker was killed, say
  std::optional<Hardware> hardware;
  std::vector<Assumption> assumed;                 // all that the job uses, even where they do not limit it
  std::map<std::string, std::int64_t> unsupported; // the calls of a trace that are not simulated, by name
};

const Workload& workload_of(const Trial& trial);

/// The name of its workload, or the path of its trace.
inline const std::string& subject_of(const Trial& trial) {
  return trial.trace.empty() ? trial.job.workload : trial.trace;
}

/// The same trial with other values for some options or platform values.
Trial with_inputs(Trial trial, const Inputs& inputs);

/// All that was given: the workload or trace, the options, and the settings.
Inputs inputs_of(const Trial& trial);

/// Refuses what `run` or `replay` would refuse before it starts.
void check_trial(const Trial& trial);

/// Is given the allocation once the job is placed, and may change it.
using Alteration = std::function<void(Allocation&)>;

/// For a worker process. Throws InputError.
Finding attempt(const Trial& trial, const Alteration& alter = {}, const ReplayObservers& observers = {});

/// On one line, to pass between processes or to store.
std::string encode(const Finding& finding);
Finding decode_finding(const std::string& text);

/// From a worker that answers with `encode(attempt(...))`.
Finding finding_of(const Reply& reply);

} // namespace fabricast::study
