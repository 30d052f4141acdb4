#include "tools/study/notebook.hpp"

#include <set>
#include <sstream>

#include "platforms/temporary_file.hpp"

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
  const auto take = [&](std::FILE* stream, std::size_t index, const Reply& reply) {
    fingerprints_.check_unchanged(trials[index]);
    const Finding finding = finding_of(reply);
    if (finding.result) {
      std::fputs((reply.text + '\n').c_str(), stream);
      spooled.push_back(index);
    } else {
      findings[names[index]] = finding;
    }
    if (on_finding) {
      on_finding(names[index], finding);
    }
    progress(stage, ++done, distinct.size());
  };
  spool.fill([&](std::FILE* stream) {
    in_workers(
        waiting.size(), [&](std::size_t turn) { return encode(attempt(trials[waiting[turn]])); },
        [&](std::size_t turn, const Reply& reply) { take(stream, waiting[turn], reply); });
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
