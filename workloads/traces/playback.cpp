#include "workloads/traces/playback.hpp"

#include <bit>
#include <unordered_map>

#include "sim/errors.hpp"
#include "workloads/traces/diagnosis.hpp"

namespace fabricast::traces {
namespace {

/// The replayer matches on one number: here the communicator takes its high bits and the tag the rest.
class TagSpace {
public:
  explicit TagSpace(const Recording& recording)
      : tag_bits_(31 - static_cast<int>(std::bit_width(recording.communicators.size() - 1))),
        renumbers_(recording.largest_tag >> tag_bits_ != 0) {}

  std::int32_t fold(std::int32_t communicator, std::int32_t tag) {
    if (renumbers_ && tag != any_tag) {
      tag = numbers_.try_emplace(tag, static_cast<std::int32_t>(numbers_.size())).first->second;
      if (tag >> tag_bits_ != 0) {
        throw InputError("the trace has too many communicators to tell more than {} tags apart", 1L << tag_bits_);
      }
    }
    return communicator << tag_bits_ | std::max(tag, 0);
  }

  std::int32_t mask_of(std::int32_t tag) const { return tag == any_tag ? -1 << tag_bits_ : -1; }

private:
  int tag_bits_;
  bool renumbers_;
  std::unordered_map<std::int32_t, std::int32_t> numbers_;
};

class Playback final : public Plan {
public:
  Playback(const Trace& trace, const Recording& recording, double compute_scale, std::shared_ptr<const Plan> origin)
      : trace_(trace),
        recording_(recording),
        compute_scale_(compute_scale),
        origin_(std::move(origin)),
        tags_(recording),
        taken_(recording.ranks.size() * recording.lanes) {}

  Rank ranks() const override { return trace_.ranks(); }
  int lanes() const override { return recording_.lanes; }
  bool has_wildcards() const override { return recording_.wildcards > 0; }
  bool runs_in_time_order() const override { return has_wildcards() || recording_.lanes_race; }

  std::int64_t length_hint() const override {
    const std::vector<RecordedLane>& lanes = recording_.ranks.front().lanes;
    return lanes.empty() ? 0 : lanes.front().length;
  }

  Stream<Operation> operations(Rank rank, int lane) const override {
    std::int64_t& taken = taken_[rank * lanes() + lane];
    taken = 0;
    std::int32_t label = last_lap;
    for (Records records = recording_.records(rank, lane); Record* record = records.next();) {
      if (lane == 0 && static_cast<std::int32_t>(record->activity) != label) {
        label = static_cast<std::int32_t>(record->activity);
        co_yield op::Lap{label};
      }
      ++taken;
      co_yield for_replayer(*record);
    }
    if (lane == 0) {
      co_yield op::Lap{last_lap};
    }
  }

  std::string explain(const Impasse& impasse) const override {
    const Progress progress{
        [this](Rank rank, int lane) { return taken_[rank * lanes() + lane]; },
        [this](std::int32_t communicator, std::int32_t tag) { return tags_.fold(communicator, tag); }};
    return explain_impasse(recording_, progress, impasse);
  }

  Options chosen() const override { return origin_ ? origin_->chosen() : Options{}; }
  FigureValues figures(const Outcome& outcome) const override {
    return origin_ ? origin_->figures(outcome) : FigureValues{};
  }
  std::optional<std::string> time_label() const override { return origin_ ? origin_->time_label() : std::nullopt; }
  std::optional<Loop> loop() const override { return trace_.header.loop; }
  bool stages_on_host() const override { return trace_.header.stages_on_host; }

  std::optional<Samples> samples() const override {
    if (!trace_.header.samples_reach) {
      return std::nullopt;
    }
    return Samples{std::make_unique<Playback>(trace_, trace_.parts.front(), compute_scale_, nullptr),
                   std::make_unique<Playback>(trace_, trace_.parts.back(), compute_scale_, nullptr),
                   *trace_.header.samples_reach};
  }

private:
  const Operation& for_replayer(Record& record) const {
    if (auto* send = std::get_if<op::Send>(&record.operation)) {
      send->tag = tags_.fold(record.communicator, send->tag);
    } else if (auto* receive = std::get_if<op::Receive>(&record.operation)) {
      receive->tag_mask = tags_.mask_of(receive->tag);
      receive->tag = tags_.fold(record.communicator, receive->tag);
    } else if (auto* delay = std::get_if<op::Delay>(&record.operation)) {
      delay->duration *= record.activity == Activity::compute ? compute_scale_ : 1;
    }
    return record.operation;
  }

  const Trace& trace_;
  const Recording& recording_;
  double compute_scale_;
  std::shared_ptr<const Plan> origin_;
  mutable TagSpace tags_;
  mutable std::vector<std::int64_t> taken_; // records, by rank and lane, so that a deadlock can be placed
};

} // namespace

std::unique_ptr<Plan> play(const Trace& trace, double compute_scale, std::shared_ptr<const Plan> origin) {
  return std::make_unique<Playback>(trace, trace.parts.back(), compute_scale, std::move(origin));
}

} // namespace fabricast::traces
