#pragma once

// The C++ API; docs/libraries.md describes it. Bad input throws InputError.

#include "sim/errors.hpp"
#include "tools/calibration/calibration.hpp"
#include "tools/explain/explain.hpp"
#include "tools/format/command_text.hpp"
#include "tools/format/json.hpp"
#include "tools/format/result_text.hpp"
#include "tools/import_command.hpp"
#include "tools/report/page.hpp"
#include "tools/report/run_report.hpp"
#include "tools/run.hpp"
#include "tools/series.hpp"
#include "tools/study/campaign.hpp"
#include "tools/trace_replay.hpp"
#include "workloads/workload.hpp"
