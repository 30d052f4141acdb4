#include "workloads/traces/recording.hpp"

#include <fmt/core.h>

namespace fabricast::traces {
namespace {

const RecordedLane& lane_or_empty(const RecordedRank& rank, int lane) {
  static const RecordedLane empty;
  return lane < std::ssize(rank.lanes) ? rank.lanes[lane] : empty;
}

} // namespace

Records::Records(const Recording& recording, Rank rank, int lane)
    : recording_(&recording),
      lane_(&lane_or_empty(recording.ranks[rank], lane)),
      player_(recording.tape, lane_->track) {}

Record* Records::next() {
  while (Record* record = player_.next()) {
    if (complete(*record) && (lane_->is_left_out.empty() || !lane_->is_left_out[index_++])) {
      return record;
    }
  }
  return nullptr;
}

bool Records::complete(Record& record) {
  if (auto* send = std::get_if<op::Send>(&record.operation)) {
    send->group = lane_->groups[posts_++];
  } else if (auto* receive = std::get_if<op::Receive>(&record.operation); receive && receive->group == later_group) {
    const std::uint32_t post = posts_++;
    receive->group = lane_->groups[post];
    if (amendments_ < lane_->amendments.size() && lane_->amendments[amendments_].post == post) {
      const Amendment& change = lane_->amendments[amendments_++];
      receive->from = change.from;
      receive->tag = change.tag;
      return !change.is_cancelled;
    }
  } else if (auto* collective = std::get_if<op::Collective>(&record.operation)) {
    collective->communicator = &recording_->communicators[record.communicator];
  }
  return true;
}

std::string Recording::place(Rank rank, std::uint32_t line) const {
  return fmt::format("{}:{}", ranks[rank].file, line);
}

} // namespace fabricast::traces
