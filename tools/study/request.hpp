#pragma once

#include "tools/job.hpp"
#include "tools/study/study.hpp"

namespace fabricast::study {

/// A study as the user typed it. It is all text, so another machine can be asked the same.
struct StudyRequest {
  std::string subject;           // a study file, a built-in study or a trace; empty if the job names a workload
  Job job;                       // its options may include `study_parameters()`; they override the file's
  std::vector<std::string> vary; // each "NAME=A,B,C", or "NAME" for every value that suits
  bool searches = false;         // with nothing varied, it then tunes the job
};

/// Throws InputError.
Study study_of(const StudyRequest& request);

/// The command that asks for it, after the program's name.
std::vector<std::string> words_of(const StudyRequest& request);

std::vector<std::string> shipped_study_names();

/// A line on each.
std::string shipped_studies_text();

/// Its TOML, for a user to copy. Throws InputError.
std::string shipped_study_text(const std::string& name);

} // namespace fabricast::study
