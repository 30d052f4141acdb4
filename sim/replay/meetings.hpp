#pragma once

#include <unordered_map>

#include "sim/program.hpp"
#include "sim/replay/inboxes.hpp"

namespace fabricast {

/// Where the members of a communicator wait for one another, at no cost: see Step::Then::meet.
class Meetings {
public:
  Meetings(Ledgers& ledgers, Inboxes& inboxes) : ledgers_(ledgers), inboxes_(inboxes) {}

  /// Each inbox hears of the last member's arrival.
  void attend(const Communicator& communicator, InboxId inbox, const Arrival& arrival) {
    Meeting& meeting = meetings_[&communicator];
    inboxes_.await(inbox);
    meeting.inboxes.push_back(inbox);
    if (arrival.time > meeting.last.time) {
      ledgers_.share(arrival.ledger);
      ledgers_.drop(std::exchange(meeting.last, arrival).ledger);
    }
    if (meeting.inboxes.size() == communicator.members.size()) {
      for (const InboxId each : meeting.inboxes) {
        inboxes_.deliver(each, meeting.last);
      }
      meeting.inboxes.clear();
      ledgers_.drop(std::exchange(meeting.last, {}).ledger);
    }
  }

private:
  struct Meeting {
    std::vector<InboxId> inboxes;
    Arrival last;
  };

  Ledgers& ledgers_;
  Inboxes& inboxes_;
  std::unordered_map<const Communicator*, Meeting> meetings_;
};

} // namespace fabricast
