#pragma once

#include "platforms/import/sources.hpp"
#include "platforms/platform.hpp"

namespace fabricast {

/// What the user simply knows.
struct ImportWishes {
  std::string output = "machine.toml"; // which names the machine
  std::optional<int> nodes;
  std::vector<std::string> settings; // "KEY=VALUE"
};

/// A value that the files left open.
struct ImportGap {
  std::string key, value, reason;
  std::vector<std::string> classes; // none if it is of the whole machine
  std::string settled_by;           // a command
};

struct ImportedMachine {
  std::string toml;
  PlatformSummary summary; // of that text, read back
  std::vector<std::string> learned, notes;
  std::vector<ImportGap> assumed;
};

/// Makes one machine of the output of a cluster's tools. Throws InputError. hwloc may abort on a damaged XML file, so
/// this belongs in a worker process.
ImportedMachine import_machine(const std::vector<importing::Source>& sources, const ImportWishes& wishes);

} // namespace fabricast
