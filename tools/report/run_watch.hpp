#pragma once

#include <memory>

#include "sim/replay.hpp"
#include "sim/temporary_file.hpp"
#include "tools/job.hpp"
#include "tools/report/detail.hpp"

namespace fabricast::report {

/// Follows one prediction, in this process or in a worker forked from it, and keeps what it finds in files that both
/// share. Of the replays that make up a prediction it keeps the last under the job's own seed: the first run of a loop,
/// or the longer of two samples.
class RunWatch final : Watcher {
public:
  struct Wanted {
    bool detail = true;
    bool perfetto = false;
  };

  RunWatch(const Job& job, Wanted wanted);

  /// It must outlive the prediction that gets these.
  ReplayObservers added_to(ReplayObservers observers);

  /// After the prediction: the JSON of `Detail` in web/documents.d.ts.
  std::string detail() const { return detail_file_.read(); }
  const TemporaryFile& perfetto() const { return perfetto_file_; }

private:
  void span(const Span& span) override;
  void message(Rank from, Rank to, Bytes bytes, int count) override;
  void finish(const Outcome& outcome, std::vector<Stretch> critical_path) override;

  Options options_;
  Wanted wanted_;
  TemporaryFile detail_file_, perfetto_file_;
  const Allocation* allocation_ = nullptr;
  std::unique_ptr<Detail> detail_;
  std::unique_ptr<Timeline> all_lanes_; // for Perfetto, which can take far more than a page
};

} // namespace fabricast::report
