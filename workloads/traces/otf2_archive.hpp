#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "sim/program.hpp"

struct OTF2_Reader_struct;

namespace fabricast::traces {

/// The events of OTF2 that bear on a replay.
struct Otf2Event {
  /// In this order: regions, blocking calls, starts, completions.
  enum class Kind : std::uint8_t {
    enter,
    leave,
    measurement_on,
    measurement_off,
    send,
    receive,
    collective,
    send_started,
    receive_started,
    collective_started,
    send_completed,
    receive_completed,
    collective_completed,
    cancelled
  };

  Kind kind = Kind::enter;
  std::optional<CollectiveKind> collective; // none if it only makes or frees a handle
  bool is_exclusive_scan = false;
  bool makes_handle = false;
  std::uint32_t reference = 0; // a region, or a communicator
  std::uint32_t peer = 0;      // or the root
  std::uint32_t tag = 0;
  std::uint64_t ticks = 0;
  std::uint64_t number = 0; // within its location
  std::uint64_t sent_bytes = 0, received_bytes = 0;
  std::uint64_t request = 0;
};

/// An OTF2 archive, seen through the OTF2 library. Everything here throws InputError.
class Otf2Archive {
public:
  struct Process {
    std::uint64_t location = 0;
    std::string host;
  };

  struct Group {
    std::vector<Rank> members; // empty for MPI_COMM_SELF
    bool peers_are_global = false;
  };

  explicit Otf2Archive(std::string anchor);

  /// Calls `take` for each event of a rank, in order. It may be called again for the same rank.
  void read_events(Rank rank, const std::function<void(const Otf2Event&)>& take);

  double ticks_per_second = 1;
  std::vector<Process> processes; // by rank
  std::map<std::uint32_t, std::string> region_names;
  std::map<std::uint32_t, Group> communicators; // of MPI, but for those between two groups

private:
  struct Close {
    void operator()(OTF2_Reader_struct* reader) const;
  };

  void require(bool succeeded, std::string_view doing) const;
  void read_definitions();
  void read_local_definitions();

  std::string anchor_;
  std::unique_ptr<OTF2_Reader_struct, Close> reader_;
};

} // namespace fabricast::traces
