#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sim/temporary_file.hpp"
#include "workloads/traces/record.hpp"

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

  /// Reads a track from its start.
  class Player {
  public:
    Player(const Tape& tape, const Track& track) : tape_(&tape), track_(&track) {}

    /// Null at the end. The reader may change the record; it and what it points to last until the next.
    Record* next();

  private:
    /// What few lanes need.
    struct Buffers {
      std::string fetched;            // a block from the file
      std::array<BlockList, 2> lists; // a collective's, filled in turn
    };
    struct Decoder;

    Buffers& buffers();
    bool open_next_block();

    const char* next_ = nullptr;
    const char* end_ = nullptr;
    const Tape* tape_;
    const Track* track_;
    std::size_t blocks_opened_ = 0;
    std::unique_ptr<Buffers> buffers_;
    Record record_;
  };

  void append(Track& track, const Record& record);

private:
  std::size_t bytes_in_memory_ = 0;
  std::unique_ptr<TemporaryFile> file_;
};

} // namespace fabricast::traces
