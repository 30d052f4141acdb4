#include "tools/study/notebook.hpp"

#include <set>
#include <sstream>

#include "platforms/temporary_file.hpp"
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
  TemporaryFile spool;
  std::vector<std::size_t> spooled;
  spool.fill([&](std::FILE* stream) {
    attempt_all(trials, waiting, [&](std::size_t index, const std::string& text) {
      fingerprints_.check_unchanged(trials[index]);
      const Finding finding = decode_finding(text);
      if (finding.result) {
        std::fputs((text + '\n').c_str(), stream);
        spooled.push_back(index);
      } else {
        findings[names[index]] = finding;
      }
      if (on_finding) {
        on_finding(names[index], finding);
      }
      progress(stage, ++done, distinct.size());
    });
  });
  std::istringstream lines(spool.read());
  std::string line;
  for (const std::size_t index : spooled) {
    std::getline(lines, line);
    findings[names[index]] = decode_finding(line);
  }
  std::vector<Finding> found;
  found.reserve(names.size());
  for (const std::string& name : names) {
    found.push_back(findings.at(name));
  }
  return found;
}

} // namespace fabricast::study
