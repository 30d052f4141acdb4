#pragma once

#include "platforms/import/findings.hpp"

namespace fabricast::importing {

/// A node's values under slurm.conf's names, in lower case.
using SlurmFields = std::map<std::string, std::string>;

/// Throws InputError at a count that is not one.
NodeFacts slurm_facts(const SlurmFields& fields, const std::string& place, Findings& findings);

/// Keeps the records of one output. If any has GPUs, Slurm counts them, and so the others have none.
void add_records(std::vector<HostRecord> records, std::string_view format, Findings& findings);

} // namespace fabricast::importing
