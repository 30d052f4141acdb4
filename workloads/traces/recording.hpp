#pragma once

#include <deque>
#include <map>

#include "workloads/traces/tape.hpp"

namespace fabricast::traces {

/// In place of a group: which one the request joins is known only once its wait has been read.
inline constexpr Group later_group = -1;

/// What a trace says about a receive after it has posted it.
struct Amendment {
  std::uint32_t post = 0; // which of the lane's posts
  Rank from = 0;
  std::int32_t tag = 0;
  bool is_cancelled = false;
};

struct RecordedLane {
  Tape::Track track;
  std::vector<Group> groups;         // by post, for those with `later_group`
  std::vector<Amendment> amendments; // in the order of their posts
  std::vector<bool> is_left_out;     // by record, when a region is selected
  std::int64_t length = 0;           // in records
};

struct RecordedRank {
  std::vector<RecordedLane> lanes;
  std::string file;
  std::string host; // empty if unknown
};

struct Recording;

/// A lane's records, with all that was learned later applied, and without those cancelled or left out.
class Records {
public:
  Records(const Recording& recording, Rank rank, int lane);

  /// Null at the end. The reader may change the record; it lasts until the next.
  Record* next();

private:
  /// False for a receive that was cancelled.
  bool complete(Record& record);

  const Recording* recording_;
  const RecordedLane* lane_;
  std::uint32_t posts_ = 0, amendments_ = 0; // so far
  std::size_t index_ = 0;
  Tape::Player player_;
};

/// What the ranks of one run did. Every reader makes one, through a Builder.
struct Recording {
  Tape tape;
  std::vector<RecordedRank> ranks;
  std::deque<Communicator> communicators;          // by id; the first is the world
  std::map<std::string, std::int64_t> unsupported; // calls that stand in it only as their measured time, by name
  int lanes = 1;
  std::int32_t largest_tag = 0;
  std::int64_t wildcards = 0;
  bool lanes_race = false; // a rank's lanes compete for messages or cores
  bool has_times = false;

  Records records(Rank rank, int lane) const { return {*this, rank, lane}; }
  /// "file:line"
  std::string place(Rank rank, std::uint32_t line) const;
};

} // namespace fabricast::traces
