#include "workloads/traces/diagnosis.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <set>

#include <boost/container_hash/hash.hpp>
#include <fmt/format.h>

#include "sim/collectives/algorithms.hpp"
#include "sim/errors.hpp"

namespace fabricast::traces {
namespace {

constexpr std::size_t most_described = 12;

/// The size that every member knows; none where each knows only its own.
std::optional<Bytes> common_bytes(const op::Collective& collective) {
  using enum CollectiveKind;
  if (collective.kind == gatherv || collective.kind == scatterv || collective.kind == alltoallv) {
    return std::nullopt;
  }
  const Blocks& blocks = collective.received;
  const bool all_list_them = collective.kind == allgatherv || collective.kind == reduce_scatter;
  return blocks.counts.empty() || !all_list_them
             ? collective.bytes
             : blocks.unit * std::accumulate(blocks.counts.begin(), blocks.counts.end(), Bytes{0});
}

std::string describe(const op::Collective& collective) {
  const Bytes bytes = common_bytes(collective).value_or(0);
  return fmt::format("{}{}{}{}", name_of(collective.kind), bytes > 0 ? fmt::format(" of {} bytes", bytes) : "",
                     collective.root > 0 ? fmt::format(" with root {}", collective.root) : "",
                     collective.algorithm.empty() ? "" : fmt::format(" by {}", collective.algorithm));
}

Stream<Record> collectives_on(const Recording& recording, std::int32_t communicator, Rank rank) {
  for (int lane = 0; lane < recording.lanes; ++lane) {
    for (Records records = recording.records(rank, lane); const Record* record = records.next();) {
      if (record->communicator == communicator && std::holds_alternative<op::Collective>(record->operation)) {
        co_yield *record;
      }
    }
  }
}

std::string tag_text(std::int32_t tag) {
  return tag == any_tag ? "any tag" : fmt::format("tag {}", tag);
}

class Examiner {
public:
  Examiner(const Recording& recording, const Progress& progress, const Impasse& impasse)
      : recording_(recording), progress_(progress) {
    for (const auto& [from, to, tag, is_send] : impasse.unmatched) {
      unmatched_.emplace(from, to, tag, is_send);
    }
  }

  /// What a lane waits for. One that waits for another lane is left out, unless `tells_all`.
  std::optional<std::string> describe_wait(Rank rank, int lane, bool tells_all) {
    std::map<std::pair<bool, Group>, Loose> loose; // the latest unmatched request of each group
    std::optional<std::string> text;
    for_each_taken(rank, lane, [&](const Record& record, bool is_last) {
      if (const std::optional<Loose> request = loose_end(record, rank)) {
        loose.insert_or_assign({request->one_by_one, request->group}, *request);
      }
      if (!is_last) {
        return;
      }
      const auto* wait = std::get_if<op::Wait>(&record.operation);
      const auto* wait_any = std::get_if<op::WaitAny>(&record.operation);
      std::string what;
      if (const auto* collective = std::get_if<op::Collective>(&record.operation)) {
        what = "for the others in " + describe(*collective);
      } else if (wait != nullptr || wait_any != nullptr) {
        const auto found = loose.find({wait == nullptr, wait != nullptr ? wait->group : wait_any->group});
        what = found == loose.end() ? "for a message that it never asked for" : describe_awaited(found->second, record);
      } else if (tells_all) {
        what = "for a signal that never comes";
      } else {
        return;
      }
      text = fmt::format("{}: rank {} waits {}", recording_.place(rank, record.line), rank, what);
    });
    return text;
  }

  /// Nothing for a message that a wait has named.
  std::optional<std::string> describe_message(const Impasse::Message& message) {
    const Key key{message.from, message.to, message.tag, message.is_send};
    const Rank rank = message.is_send ? message.from : message.to;
    std::optional<std::string> text;
    for (int lane = 0; lane < recording_.lanes && !named_.contains(key); ++lane) {
      for_each_taken(rank, lane, [&](const Record& record, bool /*is_last*/) {
        std::string what;
        if (const std::optional<Loose> request = loose_end(record, rank); request && request->key == key) {
          what = message.is_send ? "sends a " + request->text + ", and nothing receives it"
                                 : "expects a " + request->text + ", and nothing sends it";
        } else if (message.tag == -1 - record.communicator &&
                   std::holds_alternative<op::Collective>(record.operation)) {
          what = fmt::format("and rank {} disagree on the sizes in this collective or an earlier one",
                             message.is_send ? message.to : message.from);
        }
        if (!what.empty()) {
          text = fmt::format("{}: rank {} {}", recording_.place(rank, record.line), rank, what);
        }
      });
    }
    return text;
  }

private:
  using Key = std::tuple<Rank, Rank, std::int32_t, bool>;

  struct Loose {
    Key key;
    Group group = 0;
    bool one_by_one = false;
    std::uint32_t line = 0;
    std::string text;
  };

  template <class Visit>
  void for_each_taken(Rank rank, int lane, Visit visit) const {
    Records records = recording_.records(rank, lane);
    for (std::int64_t left = progress_.records_taken(rank, lane); left > 0; --left) {
      visit(*records.next(), left == 1);
    }
  }

  std::optional<Loose> loose_end(const Record& record, Rank rank) const {
    if (const auto* send = std::get_if<op::Send>(&record.operation)) {
      if (const Key key{rank, send->to, progress_.replayed_tag(record.communicator, send->tag), true};
          unmatched_.contains(key)) {
        return Loose{key, send->group, false, record.line,
                     fmt::format("message to rank {} with {}", send->to, tag_text(send->tag))};
      }
    } else if (const auto* receive = std::get_if<op::Receive>(&record.operation)) {
      if (const Key key{receive->from, rank, progress_.replayed_tag(record.communicator, receive->tag), false};
          unmatched_.contains(key)) {
        const std::string sender = receive->from == any_rank ? "any rank" : fmt::format("rank {}", receive->from);
        return Loose{key, receive->group, receive->one_by_one, record.line,
                     fmt::format("message from {} with {}", sender, tag_text(receive->tag))};
      }
    }
    return std::nullopt;
  }

  std::string describe_awaited(const Loose& request, const Record& wait) {
    named_.insert(request.key);
    return (std::get<bool>(request.key) ? "for the receive of its " : "for a ") + request.text +
           (request.line == wait.line ? "" : fmt::format(" (line {})", request.line));
  }

  const Recording& recording_;
  const Progress& progress_;
  std::set<Key> unmatched_, named_;
};

} // namespace

std::size_t signature_of(const op::Collective& collective) {
  std::size_t hash = std::hash<std::string_view>()(collective.algorithm);
  boost::hash_combine(hash, static_cast<int>(collective.kind));
  boost::hash_combine(hash, collective.root);
  boost::hash_combine(hash, common_bytes(collective).value_or(0));
  boost::hash_combine(hash, collective.chunk_bytes);
  return hash;
}

void refuse_mismatch(const Recording& recording, const Communicator& communicator, Rank first, Rank second) {
  Stream<Record> firsts = collectives_on(recording, communicator.id, first);
  Stream<Record> seconds = collectives_on(recording, communicator.id, second);
  const auto call_of = [](const Record* record) { return std::get<op::Collective>(record->operation); };
  const Record* one = firsts.next();
  const Record* other = seconds.next();
  while (one != nullptr && other != nullptr && signature_of(call_of(one)) == signature_of(call_of(other))) {
    one = firsts.next();
    other = seconds.next();
  }
  const auto side = [&](Rank rank, const Record* record) {
    return record == nullptr
               ? fmt::format("{}: rank {} calls no more on that communicator", recording.ranks[rank].file, rank)
               : fmt::format("{}: rank {} calls {}", recording.place(rank, record->line), rank,
                             describe(call_of(record)));
  };
  throw InputError("mismatched collective\n  {}\n  {}", side(first, one), side(second, other));
}

std::string explain_impasse(const Recording& recording, const Progress& progress, const Impasse& impasse) {
  Examiner examiner(recording, progress, impasse);
  std::string text = impasse.waiting.empty() ? "unmatched message" : "deadlock";
  std::size_t described = 0;
  const auto add = [&](const std::optional<std::string>& line) {
    text += line ? "\n  " + *line : "";
    described += line ? 1 : 0;
  };
  const auto add_waits = [&](bool tells_all) {
    for (std::size_t next = 0; next < impasse.waiting.size(); ++next) {
      if (described == most_described) {
        return add(fmt::format("and {} more wait", impasse.waiting.size() - next));
      }
      add(examiner.describe_wait(impasse.waiting[next].rank, impasse.waiting[next].lane, tells_all));
    }
  };
  add_waits(false);
  if (described == 0) {
    add_waits(true);
  }
  std::size_t examined = 0;
  for (const Impasse::Message& message : impasse.unmatched) {
    // In a deadlock, waits explain the receives and the collectives; a stray send is the usual cause.
    if ((impasse.waiting.empty() || (message.is_send && message.tag >= 0)) && examined++ < most_described) {
      add(examiner.describe_message(message));
    }
  }
  return text;
}

} // namespace fabricast::traces
