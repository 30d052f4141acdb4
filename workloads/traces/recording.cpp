#include "workloads/traces/recording.hpp"

#include <fmt/core.h>

namespace fabricast::traces {

Stream<Record> Recording::records(Rank rank, int lane) const {
  if (lane >= std::ssize(ranks[rank].lanes)) {
    co_return;
  }
  const RecordedLane& recorded = ranks[rank].lanes[lane];
  auto amendment = recorded.amendments.begin();
  std::uint32_t post = 0;
  std::size_t index = 0;
  for (Stream<Record*> played = tape.play(recorded.track); Record* const* next = played.next();) {
    Record& record = **next;
    if (auto* send = std::get_if<op::Send>(&record.operation)) {
      send->group = recorded.groups[post++];
    } else if (auto* receive = std::get_if<op::Receive>(&record.operation); receive && receive->group == later_group) {
      const Amendment* change =
          amendment != recorded.amendments.end() && amendment->post == post ? &*amendment++ : nullptr;
      receive->group = recorded.groups[post++];
      if (change != nullptr && change->is_cancelled) {
        continue;
      }
      if (change != nullptr) {
        receive->from = change->from;
        receive->tag = change->tag;
      }
    } else if (auto* collective = std::get_if<op::Collective>(&record.operation)) {
      collective->communicator = &communicators[record.communicator];
    }
    if (recorded.is_left_out.empty() || !recorded.is_left_out[index++]) {
      co_yield record;
    }
  }
}

std::string Recording::place(Rank rank, std::uint32_t line) const {
  return fmt::format("{}:{}", ranks[rank].file, line);
}

} // namespace fabricast::traces
