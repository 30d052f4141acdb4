// SimGrid's time-independent traces, as its 3.32 replayer reads them.

#include <algorithm>
#include <filesystem>

#include <boost/algorithm/string/trim.hpp>

#include "workloads/traces/builder.hpp"
#include "workloads/traces/readers.hpp"
#include "workloads/traces/simgrid_fields.hpp"

namespace fabricast::traces {
namespace {

namespace fs = std::filesystem;

constexpr Rank simgrid_any_source = -555;
constexpr std::int32_t simgrid_any_tag = -444;
constexpr Rank simgrid_no_process = -666;
constexpr Bytes detached_below_bytes = 65536; // SMPI never makes the sender of a smaller message wait

class SimgridReader {
public:
  SimgridReader(Rank ranks, const Region& region) : builder_(ranks, region), states_(ranks) {}

  /// `only` is the rank to which the file belongs, if it is not shared.
  void read(Lines& lines, std::optional<Rank> only) {
    lines.for_each([&] {
      const Words words = lines.words();
      rank_ = static_cast<Rank>(
          parse_whole(words.front(), "the rank", only.value_or(0), only.value_or(builder_.ranks() - 1)));
      if (words.size() < 2) {
        throw InputError("the line has no action; is the file cut off?");
      }
      if (std::string& file = builder_.recording().ranks[rank_].file; file.empty()) {
        file = lines.path();
      }
      line_ = lines.number();
      SimgridFields fields(words.subspan(1), state().default_type_bytes);
      act(fields);
    });
    for (Rank rank = only.value_or(0); rank <= only.value_or(builder_.ranks() - 1); ++rank) {
      if (states_[rank].is_running || builder_.recording().ranks[rank].file.empty()) {
        throw lines.error(fmt::format("the trace is cut off here: rank {} has not reached 'finalize'", rank));
      }
    }
  }

  Recording finish() { return builder_.finish(); }

private:
  struct Pending {
    Rank from = 0, to = 0;
    std::int32_t tag = 0;
    std::optional<Ticket> ticket; // none if it is complete at once
  };

  struct State {
    std::vector<Pending> pending;
    Bytes default_type_bytes = 1;
    bool is_running = false;
  };

  State& state() { return states_[rank_]; }
  RankBuilder& calls() { return builder_.rank(rank_); }

  void act(SimgridFields& fields) {
    const std::string_view action = fields.action();
    if (action == "isend" || action == "send") {
      send(fields);
    } else if (action == "irecv" || action == "recv") {
      receive(fields);
    } else if (action == "compute") {
      compute(fields.flops());
    } else if (action == "waitall" || action == "finalize") {
      wait_for(state().pending);
      state().pending = std::vector<Pending>();
      state().is_running &= action != "finalize";
    } else if (action == "wait") {
      wait(fields);
    } else if (action == "sendRecv") {
      send_and_receive(fields);
    } else if (action == "sleep") {
      calls().measured(line_, parse_real(fields.take("a time"), "the time", 0, longest_time));
    } else if (action == "init") {
      state().default_type_bytes = fields.left() > 0 ? sizeof(double) : 1;
      state().is_running = true;
    } else if (std::ranges::count(simgrid_actions_without_effect, action) == 0) {
      collective(fields);
    }
  }

  void compute(double flops) {
    calls().begin(line_, Activity::compute);
    calls().add(op::Compute{{.flops = flops}});
  }

  void collective(SimgridFields& fields) {
    const SimgridCollective call = fields.collective(builder_.ranks(), sent_, received_);
    calls().begin(line_, activity_of(call.operation.kind));
    calls().collective(call.operation, builder_.world(rank_));
    if (call.flops > 0) {
      compute(call.flops);
    }
  }

  static std::int32_t signed_number(SimgridFields& fields, std::string_view what) {
    return static_cast<std::int32_t>(parse_whole(fields.take(what), what, -most_tag, most_tag));
  }

  static void check_not_negative(std::int32_t number, std::string_view what) {
    if (number < 0) {
      throw InputError("{} cannot be {}", what, number);
    }
  }

  Pending start_send(Rank to, std::int32_t tag, Bytes bytes) {
    calls().begin(line_, Activity::send);
    if (to == simgrid_no_process) {
      return {rank_, to, tag};
    }
    check_not_negative(tag, "the tag of a send");
    const Ticket ticket = calls().send({to, bytes, tag}, builder_.world(rank_));
    return {rank_, to, tag, bytes < detached_below_bytes ? std::nullopt : std::optional(ticket)};
  }

  Pending start_receive(Rank from, std::int32_t tag) {
    calls().begin(line_, Activity::receive);
    if (from == simgrid_no_process) {
      return {from, rank_, tag};
    }
    check_not_negative(from == simgrid_any_source ? 0 : from, "a source");
    check_not_negative(tag == simgrid_any_tag ? 0 : tag, "a tag");
    const op::Receive receive{from == simgrid_any_source ? any_rank : from, tag == simgrid_any_tag ? any_tag : tag};
    return {from, rank_, tag, calls().receive(receive, builder_.world(rank_))};
  }

  void settle(const Pending& request, bool blocks) {
    if (!blocks) {
      state().pending.push_back(request);
    } else if (request.ticket) {
      calls().wait(*request.ticket);
    }
  }

  void send(SimgridFields& fields) {
    const Rank to = signed_number(fields, "a destination");
    const std::int32_t tag = signed_number(fields, "a tag");
    const std::int64_t count = fields.count();
    settle(start_send(to, tag, count * fields.type_bytes()), fields.action() == "send");
  }

  /// The sender's size counts, so a receive may give a negative one.
  void receive(SimgridFields& fields) {
    const Rank from = signed_number(fields, "a source");
    const std::int32_t tag = signed_number(fields, "a tag");
    parse_real(fields.take("a count"), "the count", -most_message_bytes, most_message_bytes);
    settle(start_receive(from, tag), fields.action() == "recv");
  }

  void send_and_receive(SimgridFields& fields) {
    const std::int64_t count = fields.count();
    const Rank to = signed_number(fields, "a destination");
    fields.count();
    const Rank from = signed_number(fields, "a source");
    const std::array both = {start_receive(from, 0), start_send(to, 0, count * fields.type_bytes())};
    wait_for(both);
  }

  /// As in SMPI, a wait that finds no request does nothing: a `test` may have completed it.
  void wait(SimgridFields& fields) {
    const Rank from = signed_number(fields, "a source");
    const Rank to = signed_number(fields, "a destination");
    const std::int32_t tag = signed_number(fields, "a tag");
    std::vector<Pending>& pending = state().pending;
    const auto oldest = std::ranges::find_if(
        pending, [&](const Pending& each) { return each.from == from && each.to == to && each.tag == tag; });
    if (oldest != pending.end()) {
      wait_for({&*oldest, 1});
      pending.erase(oldest);
    }
  }

  void wait_for(std::span<const Pending> requests) {
    tickets_.clear();
    for (const Pending& request : requests) {
      if (request.ticket) {
        tickets_.push_back(*request.ticket);
      }
    }
    if (!tickets_.empty()) {
      calls().begin(line_, Activity::wait);
      calls().wait(tickets_);
    }
  }

  Builder builder_;
  std::vector<State> states_;
  Rank rank_ = 0;
  std::uint32_t line_ = 0;
  std::vector<Ticket> tickets_;
  BlockList sent_, received_;
};

} // namespace

bool is_simgrid_action(Words words) {
  return words.size() > 1 && std::ranges::all_of(words.front(), [](char each) { return each >= '0' && each <= '9'; });
}

Recording read_simgrid_actions(Lines& lines, const Region& region) {
  if (std::error_code error; !fs::is_regular_file(lines.path(), error)) {
    throw InputError("{}: a SimGrid trace of all ranks is read twice, so it cannot come through a pipe", lines.path());
  }
  std::int64_t last_rank = 0; // the lists in collectives cannot be read without it
  lines.for_each(
      [&] { last_rank = std::max(last_rank, parse_whole(lines.words()[0], "the rank", 0, most_ranks - 1)); });
  Lines again(lines.path());
  SimgridReader reader(static_cast<Rank>(last_rank + 1), region);
  reader.read(again, std::nullopt);
  return reader.finish();
}

/// SimGrid takes a path from the folder in which it ran. The index's own is tried first, and its last parts too, since
/// traces get moved.
std::string find_listed_file(const fs::path& index, const fs::path& listed) {
  const fs::path folder = index.parent_path();
  for (const fs::path& path : {folder / listed, listed, folder / listed.parent_path().filename() / listed.filename(),
                               folder / listed.filename()}) {
    if (std::error_code error; fs::is_regular_file(path, error)) {
      return path;
    }
  }
  return {};
}

Recording read_simgrid_index(Lines& lines, const Region& region) {
  std::vector<std::string> files;
  lines.for_each([&] {
    const std::string listed = boost::trim_copy(std::string(lines.text()));
    files.push_back(find_listed_file(lines.path(), listed));
    if (files.back().empty()) {
      throw InputError(files.size() > 1 ? fmt::format("cannot find the trace file '{}'", shown(listed))
                                        : fmt::format("'{}' starts no trace (ours, SimGrid's, GOAL or OTF2), and is no "
                                                      "file that a SimGrid index could list",
                                                      shown(listed)));
    }
    if (files.size() > most_ranks) {
      throw InputError("the index lists more than {} ranks", most_ranks);
    }
  });
  if (files.size() == 1) {
    Lines shared(files.front());
    return read_simgrid_actions(shared, region);
  }
  SimgridReader reader(static_cast<Rank>(files.size()), region);
  for (Rank rank = 0; rank < std::ssize(files); ++rank) {
    Lines own(files[rank]);
    reader.read(own, rank);
  }
  return reader.finish();
}

} // namespace fabricast::traces
