#include "tools/study/notebook.hpp"

#include <set>

#include "tools/worker.hpp"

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
  in_workers(
      waiting.size(), [&](std::size_t turn) { return encode(attempt(trials[waiting[turn]])); },
      [&](std::size_t turn, const Reply& reply) {
        fingerprints_.check_unchanged(trials[waiting[turn]]);
        const std::string& name = names[waiting[turn]];
        const Finding& finding = findings[name] = finding_of(reply);
        if (on_finding) {
          on_finding(name, finding);
        }
        progress(stage, ++done, distinct.size());
      });
  std::vector<Finding> found;
  found.reserve(names.size());
  for (const std::string& name : names) {
    found.push_back(findings.at(name));
  }
  return found;
}

} // namespace fabricast::study
