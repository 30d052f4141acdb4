// Turns the MPI events of an OTF2 archive into calls. The time between them is measured compute.

#include <unordered_map>

#include "workloads/traces/builder.hpp"
#include "workloads/traces/otf2_archive.hpp"
#include "workloads/traces/readers.hpp"

namespace fabricast::traces {
namespace {

using Kind = Otf2Event::Kind;

constexpr std::size_t most_events_kept = 1 << 14; // of a rank; the library clears megabytes for each pass over them

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [name](std::string_view prefix) { return name.starts_with(prefix); });
}

bool is_unsupported(std::string_view call) {
  return starts_with_any(call, {"MPI_Win_", "MPI_File_", "MPI_Neighbor", "MPI_Ineighbor", "MPI_Put", "MPI_Rput",
                                "MPI_Rget", "MPI_Accumulate", "MPI_Raccumulate", "MPI_Get_accumulate", "MPI_Fetch",
                                "MPI_Compare_and_swap", "MPI_Comm_spawn"}) ||
         call == "MPI_Get";
}

/// One that is too large stays so, for the builder to refuse.
Bytes as_size(std::uint64_t bytes) {
  return static_cast<Bytes>(std::min<std::uint64_t>(bytes, most_message_bytes + 1));
}

/// One member's block, or the buffer, from Score-P's totals, which count a block once for each rank that it goes to or
/// comes from. A buffer used in place leaves out the rank's own.
Bytes block_bytes(const Otf2Event& event, const Membership& within) {
  const auto share = [](std::uint64_t total, std::uint64_t parts) {
    return total / std::max<std::uint64_t>(1, total % parts == 0 ? parts : parts - 1);
  };
  const std::uint64_t size = within.size();
  using enum CollectiveKind;
  std::uint64_t bytes = share(event.received_bytes, size);
  if (event.collective == bcast || event.collective == scatter || event.collective == scatterv) {
    bytes = event.received_bytes > 0 ? event.received_bytes : share(event.sent_bytes, size);
  } else if (event.collective == reduce || event.collective == gather || event.collective == gatherv) {
    bytes = event.sent_bytes > 0 ? event.sent_bytes : bytes;
  } else if (event.collective == scan) {
    bytes =
        share(event.sent_bytes + event.received_bytes, event.is_exclusive_scan ? std::max(size - 1, 1UL) : size + 1);
  } else if (event.collective == alltoallv) {
    bytes = std::max(event.sent_bytes / size, 1UL);
  }
  return as_size(bytes);
}

/// What the ranks read so far have shown.
struct Shared {
  std::map<std::uint32_t, Roster*> rosters; // by the archive's communicator
  /// The size of each collective as its first member saw it. The others follow, since totals round.
  std::map<const Communicator*, std::vector<Bytes>> sizes;
};

class RankReader {
public:
  RankReader(Otf2Archive& archive, Builder& builder, Shared& shared, Rank rank)
      : archive_(archive), builder_(builder), calls_(builder.rank(rank)), shared_(shared), rank_(rank) {}

  void read() {
    const auto take_in_place = [this](const Otf2Event& event) {
      line_ = static_cast<std::uint32_t>(event.number);
      try {
        take(event);
      } catch (const InputError& cause) {
        throw InputError("{}: {}", builder_.recording().place(rank_, line_), cause.what());
      }
    };
    if (const std::vector<Otf2Event> kept = find_completions(); kept.size() < most_events_kept) {
      std::ranges::for_each(kept, take_in_place);
    } else {
      archive_.read_events(rank_, take_in_place);
    }
    end_compute();
  }

private:
  /// What a non-blocking receive or collective was is told only when it completes. Returns the first events.
  std::vector<Otf2Event> find_completions() {
    std::vector<Otf2Event> kept;
    kept.reserve(most_events_kept);
    std::unordered_map<std::uint64_t, std::size_t> open;
    archive_.read_events(rank_, [&](const Otf2Event& event) {
      if (kept.size() < most_events_kept) {
        kept.push_back(event);
      }
      if (starts_late_request(event)) {
        open[event.request] = completions_.size();
        completions_.push_back({Kind::cancelled});
      } else if (const auto found = open.find(event.request);
                 found != open.end() && event.kind > Kind::send_completed) {
        completions_[found->second] = event;
        open.erase(found);
      }
    });
    return kept;
  }

  void take(const Otf2Event& event) {
    const Seconds passed = is_measuring_ && event.ticks > ticks_
                               ? static_cast<double>(event.ticks - ticks_) / archive_.ticks_per_second
                               : 0;
    if (passed > longest_time) {
      throw InputError("the clock jumps by {:g} s", passed);
    }
    ticks_ = event.ticks;
    (mpi_depth_ > 0 ? call_time_ : compute_time_) += passed;
    if (event.kind == Kind::measurement_on || event.kind == Kind::measurement_off) {
      is_measuring_ = event.kind == Kind::measurement_on;
    } else if (event.kind == Kind::enter || event.kind == Kind::leave) {
      cross(archive_.region_names[event.reference], event.kind == Kind::enter);
    } else {
      events_.push_back(event);
      if (mpi_depth_ == 0) {
        end_call("MPI");
      }
    }
  }

  void cross(const std::string& region, bool enters) {
    if (region.starts_with("MPI_")) {
      mpi_depth_ = std::max(0, mpi_depth_ + (enters ? 1 : -1));
      if (mpi_depth_ == 0) {
        end_call(region);
      }
    } else if (region == builder_.region().phase) {
      end_compute();
      enters ? calls_.enter_phase(region) : calls_.leave_phase(region);
    } else if (enters) {
      calls_.enter_phase(region);
    }
  }

  void end_compute() {
    if (const Seconds time = std::exchange(compute_time_, 0); time > 0 && !has_finalized_) {
      calls_.measured(line_, time);
    }
  }

  void end_call(std::string_view name) {
    const Seconds took = std::exchange(call_time_, 0);
    if (name == "MPI_Init" || name == "MPI_Init_thread") {
      compute_time_ = 0;
    } else if (name == "MPI_Finalize") {
      end_compute();
      has_finalized_ = true;
    } else if (is_unsupported(name) || !std::ranges::all_of(events_, [this](auto& each) { return is_known(each); })) {
      end_compute();
      calls_.unsupported(line_, shown(name), took);
      completions_.erase(completions_.begin(),
                         completions_.begin() + std::ranges::count_if(events_, starts_late_request));
    } else if (events_.empty() && !starts_with_any(name, {"MPI_Wait", "MPI_Test", "MPI_Probe", "MPI_Iprobe"})) {
      compute_time_ += took;
    } else {
      end_compute();
      add_call(name, took);
    }
    events_.clear();
  }

  static bool starts_late_request(const Otf2Event& event) {
    return event.kind == Kind::receive_started || event.kind == Kind::collective_started;
  }

  bool is_known(const Otf2Event& event) const {
    return event.kind > Kind::send_started || archive_.communicators.contains(event.reference);
  }

  Activity activity_of_call() const {
    const Otf2Event* first = events_.empty() ? nullptr : &events_.front();
    first = first != nullptr && starts_late_request(*first) ? &completions_.front() : first;
    if (first == nullptr || (first == events_.data() && first->kind >= Kind::send_completed)) {
      return Activity::wait;
    }
    if (first->collective || first->makes_handle) {
      return activity_of(first->collective.value_or(CollectiveKind::barrier));
    }
    return first->kind == Kind::send || first->kind == Kind::send_started ? Activity::send : Activity::receive;
  }

  void add_call(std::string_view name, Seconds took) {
    calls_.begin(line_, activity_of_call(), took);
    awaited_.clear();
    bool leaves_request = false;
    for (const Otf2Event& event : events_) {
      std::optional<Ticket> ticket;
      if (starts_late_request(event)) {
        ticket = start(completions_.front(), name);
        completions_.pop_front();
      } else if (event.kind <= Kind::send_started) {
        ticket = start(event, name);
      } else if (const auto started = requests_.extract(event.request)) {
        awaited_.push_back(started.mapped());
      }
      if (ticket && event.kind >= Kind::send_started) {
        requests_[event.request] = *ticket;
        leaves_request = true;
      } else if (ticket) {
        awaited_.push_back(*ticket);
      }
    }
    if (!awaited_.empty() || !leaves_request) { // an empty wait carries the time of a call that did nothing
      calls_.wait(awaited_);
    }
  }

  /// Returns what there is to wait for.
  std::optional<Ticket> start(const Otf2Event& event, std::string_view name) {
    if (event.kind == Kind::cancelled || !archive_.communicators.contains(event.reference)) {
      return std::nullopt;
    }
    if (event.kind == Kind::collective || event.kind == Kind::collective_completed) {
      return start_collective(event);
    }
    const Membership& within = membership(event.reference);
    const auto tag = static_cast<std::int32_t>(event.tag & most_tag);
    if (event.kind == Kind::receive || event.kind == Kind::receive_completed) {
      return calls_.receive({peer_of(event), tag}, within);
    }
    const op::Send send{
        peer_of(event), as_size(event.sent_bytes), tag, 0, 1, name == "MPI_Ssend" || name == "MPI_Issend"};
    const Ticket ticket = calls_.send(send, within);
    return name == "MPI_Bsend" || name == "MPI_Ibsend" ? std::nullopt : std::optional(ticket);
  }

  std::optional<Ticket> start_collective(const Otf2Event& event) {
    if (!event.collective && !event.makes_handle) {
      return std::nullopt;
    }
    const Membership& within = membership(event.reference);
    op::Collective call{event.collective.value_or(CollectiveKind::barrier)};
    using enum CollectiveKind;
    const bool is_rooted = call.kind == bcast || call.kind == reduce || (call.kind >= gather && call.kind <= scatterv);
    call.root = is_rooted ? peer_of(event) : 0;
    std::vector<Bytes>& sizes = shared_.sizes[within.communicator];
    const std::size_t index = collectives_seen_[within.communicator]++;
    if (index == sizes.size()) {
      sizes.push_back(block_bytes(event, within));
    }
    call.bytes = call.kind == gatherv ? block_bytes(event, within) : sizes[index];
    BlockList even;
    if (call.kind == alltoallv || call.kind == scatterv) { // only totals are known
      even.counts.assign(within.size(), call.kind == alltoallv ? block_bytes(event, within)
                                                               : as_size(event.sent_bytes / within.size()));
      call.sent = even.view();
      call.received = call.kind == alltoallv ? even.view() : Blocks{};
    }
    if (event.kind == Kind::collective_completed) {
      return calls_.start_collective(call, within);
    }
    calls_.collective(call, within);
    return std::nullopt;
  }

  Roster& roster(std::uint32_t reference) {
    const std::vector<Rank>& members = archive_.communicators.at(reference).members;
    if (members.empty()) {
      return builder_.roster({rank_});
    }
    Roster*& known = shared_.rosters[reference];
    known = known != nullptr ? known : &builder_.roster(members);
    return *known;
  }

  const Membership& membership(std::uint32_t reference) {
    Membership& known = memberships_[reference];
    if (known.communicator == nullptr) {
      known = builder_.membership(roster(reference), reference, rank_);
    }
    return known;
  }

  std::int32_t peer_of(const Otf2Event& event) {
    const auto peer = static_cast<Rank>(std::min<std::uint32_t>(event.peer, most_ranks));
    return archive_.communicators.at(event.reference).peers_are_global ? roster(event.reference).position_of(peer)
                                                                       : peer;
  }

  Otf2Archive& archive_;
  Builder& builder_;
  RankBuilder& calls_;
  Shared& shared_;
  Rank rank_;
  std::uint32_t line_ = 0;
  std::uint64_t ticks_ = std::numeric_limits<std::uint64_t>::max(); // no time passes before the first event
  Seconds compute_time_ = 0, call_time_ = 0;                        // not yet written
  int mpi_depth_ = 0;
  bool is_measuring_ = true;
  bool has_finalized_ = false;
  std::vector<Otf2Event> events_;     // of the call in progress
  std::deque<Otf2Event> completions_; // of the requests yet to start
  std::vector<Ticket> awaited_;       // by the call in progress
  std::unordered_map<std::uint64_t, Ticket> requests_;
  std::map<std::uint32_t, Membership> memberships_;
  std::map<const Communicator*, std::size_t> collectives_seen_;
};

} // namespace

Recording read_otf2(const std::string& anchor, const Region& region) {
  Otf2Archive archive(anchor);
  Builder builder(static_cast<Rank>(archive.processes.size()), region);
  builder.recording().has_times = true;
  Shared shared;
  const std::string folder = anchor.substr(0, anchor.rfind(".otf2"));
  for (Rank rank = 0; rank < builder.ranks(); ++rank) {
    builder.recording().ranks[rank].file = fmt::format("{}/{}.evt", folder, archive.processes[rank].location);
    builder.recording().ranks[rank].host = archive.processes[rank].host;
    RankReader(archive, builder, shared, rank).read();
  }
  return builder.finish();
}

} // namespace fabricast::traces
