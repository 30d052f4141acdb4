#include "tools/study/notebook.hpp"

#include <set>

#include "sim/temporary_file.hpp"
#include "tools/study/batches.hpp"

namespace fabricast::study {

std::vector<Finding> Notebook::run(std::string_view stage, const std::vector<Trial>& trials, const Progress& progress) {
  std::vector<std::string> names;
  std::set<std::string> distinct;
  std::vector<std::size_t> waiting;
  for (const Trial& trial : trials) {
    const std::string& name = names.emplace_back(fingerprint(trial));
    if (distinct.insert(name).second && !findings.contains(name)) {
      waiting.push_back(names.size() - 1);
    }
  }
  std::size_t done = distinct.size() - waiting.size();
  progress(stage, done, distinct.size());
  // Results wait on disk until all have run: the larger this process grows, the longer each worker takes to fork.
  struct Spooled {
    std::size_t trial = 0;
    std::int64_t offset = 0;
    std::size_t bytes = 0;
  };
  TemporaryFile spool;
  std::vector<Spooled> spooled;
  attempt_all(trials, waiting, [&](std::size_t index, const std::string& text) {
    fingerprints_.check_unchanged(trials[index]);
    const Finding finding = decode_finding(text);
    if (finding.result) {
      spooled.push_back({index, spool.append(text), text.size()});
    } else {
      findings[names[index]] = finding;
    }
    if (on_finding) {
      on_finding(names[index], finding);
    }
    progress(stage, ++done, distinct.size());
  });
  for (const auto& [index, offset, bytes] : spooled) {
    std::string text(bytes, '\0');
    spool.read(offset, text);
    findings[names[index]] = decode_finding(text);
  }
  std::vector<Finding> found;
  found.reserve(names.size());
  for (const std::string& name : names) {
    found.push_back(findings.at(name));
  }
  return found;
}

} // namespace fabricast::study
