#pragma once

#include <filesystem>
#include <set>

#include "tools/study/request.hpp"
#include "tools/study/trial.hpp"

namespace fabricast::study {

/// What a journal holds.
struct JournalContents {
  std::optional<StudyRequest> request;     // that was last asked of it
  std::map<std::string, Finding> findings; // by fingerprint
  std::set<std::string> points;            // the fingerprints that are rows of the study, not repeats
  std::set<std::string> outputs;           // the digests of what has been written from it
  bool is_finished = false;                // nothing was found after the last of those
};

/// "results.csv.journal"
std::filesystem::path journal_beside(const std::filesystem::path& output);

/// Empty if there is no such file. A line that a kill cut short is skipped. Throws InputError if it is no journal.
JournalContents read_journal(const std::filesystem::path& path);

/// A file of JSON lines that only grows, so that whatever ends the program, the findings before it are safe.
class Journal {
public:
  /// Throws InputError if it cannot be written, or another process is writing it.
  explicit Journal(std::filesystem::path path);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  /// Removes the file if it is empty.
  ~Journal();

  const std::filesystem::path& path() const { return path_; }
  void clear();
  void add_request(const StudyRequest& request);
  void add_finding(const std::string& fingerprint, const Finding& finding, bool is_point);
  void add_output(const std::string& digest);

private:
  std::filesystem::path path_;
  int descriptor_;

  void append(const std::string& text);
};

} // namespace fabricast::study
