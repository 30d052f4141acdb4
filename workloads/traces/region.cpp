#include "workloads/traces/region.hpp"

#include "sim/errors.hpp"

namespace fabricast::traces {
namespace {

/// Messages with one envelope, or the collectives of one communicator: the n-th at one end goes with the n-th at the
/// others.
using Series = std::tuple<std::int32_t, Rank, Rank, std::int32_t>;

/// A series, and whether this is its sending end.
using End = std::pair<Series, bool>;

std::optional<End> end_of(const Record& record, Rank rank) {
  if (const auto* send = std::get_if<op::Send>(&record.operation)) {
    return End{{record.communicator, rank, send->to, send->tag}, true};
  }
  if (const auto* receive = std::get_if<op::Receive>(&record.operation)) {
    if (receive->from == any_rank || receive->tag == any_tag || receive->one_by_one) {
      throw InputError("--region cannot cut a trace that does not say which message each receive took");
    }
    return End{{record.communicator, receive->from, rank, receive->tag}, false};
  }
  if (std::holds_alternative<op::Collective>(record.operation)) {
    return End{{record.communicator, any_rank, any_rank, any_tag}, false};
  }
  return std::nullopt;
}

/// Adds what a rank leaves out to `left_out`, and returns by lane and record what any end so far has left out.
std::vector<std::vector<bool>> vote(const Recording& recording, Rank rank,
                                    std::map<Series, std::vector<bool>>& left_out) {
  std::vector<std::vector<bool>> verdicts(recording.ranks[rank].lanes.size());
  std::map<End, std::size_t> seen;
  for (int lane = 0; lane < std::ssize(verdicts); ++lane) {
    for (Records records = recording.records(rank, lane); const Record* record = records.next();) {
      bool verdict = false;
      if (const std::optional<End> end = end_of(*record, rank)) {
        std::vector<bool>& flags = left_out[end->first];
        const std::size_t index = seen[*end]++;
        flags.resize(std::max(flags.size(), index + 1));
        verdict = flags[index] || !record->is_selected;
        flags[index] = verdict;
      }
      verdicts[lane].push_back(verdict);
    }
  }
  return verdicts;
}

} // namespace

Region parse_region(const std::string& text) {
  const std::size_t dots = text.find("..");
  if (dots == std::string::npos) {
    return text == "all" ? Region{} : Region{text};
  }
  const auto time_or = [](const std::string& end, Seconds open) {
    return end.empty() ? open : parse_quantity(end, Dimension::time);
  };
  Region window{std::nullopt, time_or(text.substr(0, dots), 0), time_or(text.substr(dots + 2), unlimited)};
  if (window.from < 0 || window.from >= window.to) {
    throw InputError("the window '{}' is empty; write it as 2s..5s", text);
  }
  return window;
}

void cut_to_selection(Recording& recording) {
  std::map<Series, std::vector<bool>> left_out;
  for (Rank rank = 0; rank < std::ssize(recording.ranks); ++rank) {
    vote(recording, rank, left_out);
  }
  for (Rank rank = 0; rank < std::ssize(recording.ranks); ++rank) {
    std::vector<std::vector<bool>> verdicts = vote(recording, rank, left_out);
    for (std::size_t lane = 0; lane < verdicts.size(); ++lane) {
      recording.ranks[rank].lanes[lane].is_left_out = std::move(verdicts[lane]);
    }
  }
}

} // namespace fabricast::traces
