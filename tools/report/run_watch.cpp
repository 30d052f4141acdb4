#include "tools/report/run_watch.hpp"

namespace fabricast::report {
namespace {

constexpr std::size_t most_perfetto_slices = 1'000'000; // 80 MB, which a browser tab still holds

} // namespace

RunWatch::RunWatch(const Job& job, Wanted wanted) : options_(job.options), wanted_(wanted) {}

ReplayObservers RunWatch::added_to(ReplayObservers observers) {
  observers.watcher_for = [this](const Program& program, const Allocation& allocation,
                                 const Options& options) -> Watcher* {
    if (options.integer(seed_parameter()) != options_.integer(seed_parameter())) {
      return nullptr;
    }
    allocation_ = &allocation;
    detail_ = wanted_.detail ? std::make_unique<Detail>(allocation) : nullptr;
    all_lanes_ =
        wanted_.perfetto ? std::make_unique<Timeline>(program.ranks(), program.lanes(), most_perfetto_slices) : nullptr;
    return this;
  };
  return observers;
}

void RunWatch::span(const Span& span) {
  if (detail_) {
    detail_->timeline.add(span);
    detail_->profile.add(span);
  }
  if (all_lanes_) {
    all_lanes_->add(span);
  }
}

void RunWatch::message(Rank from, Rank to, Bytes bytes, int count) {
  if (detail_) {
    detail_->traffic.add(from, to, bytes, count);
  }
}

void RunWatch::finish(const Outcome& outcome, std::vector<Stretch> critical_path) {
  const Ending ending{*allocation_, outcome, critical_path};
  if (const std::unique_ptr<Detail> detail = std::move(detail_)) {
    detail_file_.fill_with(as_json(*detail, ending));
  }
  if (const std::unique_ptr<Timeline> timeline = std::move(all_lanes_)) {
    perfetto_file_.fill([&](FILE* stream) { write_perfetto(*timeline, ending, stream); });
  }
}

} // namespace fabricast::report
