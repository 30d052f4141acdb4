#pragma once

#include <memory>
#include <string>
#include <vector>

#include "workloads/traces/record.hpp"
#include "workloads/traces/scratch_file.hpp"

namespace fabricast::traces {

/// Holds the records of many lanes at about a dozen bytes each, in memory up to a budget and then in one temporary
/// file. So a trace is read once, in whatever order its ranks come, and its replay needs one descriptor.
class Tape {
public:
  /// One lane's records.
  class Track {
    friend Tape;
    struct Block {
      std::string bytes; // empty if they are in the file
      std::int64_t offset = 0;
      std::size_t size_bytes = 0;
    };
    std::vector<Block> blocks_;
    std::string tail_;
  };

  void append(Track& track, const Record& record);
  /// The reader may change each record. What one points to lasts until the next.
  Stream<Record*> play(const Track& track) const;

private:
  std::size_t bytes_in_memory_ = 0;
  std::unique_ptr<ScratchFile> file_;
};

} // namespace fabricast::traces
