#pragma once

#include "platforms/machine_allocation.hpp"

namespace fabricast {

/// The whole machine as the job finds it, or only the job's hosts where that is too large or faults have cut it up.
SimgridExport export_job(const std::shared_ptr<const Machine>& machine, const Options& options);

} // namespace fabricast
