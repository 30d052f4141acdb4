#include <cmath>
#include <numeric>

#include "sim/collectives/algorithms.hpp"
#include "tools/format/document.hpp"
#include "tools/report/detail.hpp"
#include "tools/report/link_maps.hpp"

namespace fabricast::report {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Load, name, bytes, bandwidth_bytes_per_s, utilisation, links, mean_utilisation)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Wire, from, to, kind, forward, backward)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Box, name, kind, level, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LinkMap, name, boxes, wires)

namespace {

constexpr double ticks_in_run = 1e9; // whole numbers are shorter to write, and quicker to read
constexpr std::size_t most_stretches = 4000;

/// In thousandths of their sum.
template <class Numbers>
Json shares_of(const Numbers& parts) {
  const double sum = std::reduce(parts.begin(), parts.end(), 0.0);
  return array_of(parts, [&](double part) { return sum > 0 ? std::lround(1000 * part / sum) : 0; });
}

Json describe_row(const Timeline::Row& row, Seconds tick) {
  std::int64_t start = 0;
  const auto length_of = [&](const Timeline::Piece& piece) {
    const std::int64_t end = std::llround(piece.end / tick);
    return end - std::exchange(start, end);
  };
  const auto phase_of = [](const Timeline::Piece& piece) {
    return piece.is_mixed() ? shares_of(piece.seconds) : Json(piece.main_phase());
  };
  const auto collective_of = [](const Timeline::Piece& piece) {
    return piece.collective ? 1 + static_cast<int>(*piece.collective) : 0;
  };
  return {{"rank", row.rank},
          {"ticks", array_of(row.pieces, length_of)},
          {"phases", array_of(row.pieces, phase_of)},
          {"collectives", array_of(row.pieces, collective_of)}};
}

Json describe_stretch(const Stretch& stretch, Seconds tick) {
  Json causes = Json::object();
  for (std::size_t cause = 0; cause < cause_names.size(); ++cause) {
    if (const std::int64_t ticks = std::llround(stretch.times.seconds[cause] / tick); ticks > 0) {
      causes[std::string(cause_names[cause])] = ticks;
    }
  }
  return {{"from", stretch.from},
          {"to", stretch.to},
          {"end", std::llround(stretch.end / tick)},
          {"steps", stretch.steps},
          {"causes", causes}};
}

Json describe_timeline(const Detail& detail, const Ending& ending) {
  const Seconds tick = ending.outcome.time / ticks_in_run;
  return {{"tick_s", tick},
          {"stride", detail.timeline.stride()},
          {"collectives", collective_names},
          {"rows", array_of(detail.timeline.rows(), [&](const auto& row) { return describe_row(row, tick); })},
          {"bin_s", detail.profile.width()},
          {"bins", array_of(detail.profile.bins(), shares_of<ByPhase<Seconds>>)},
          {"path", array_of(shortened(ending.critical_path, most_stretches),
                            [&](const Stretch& stretch) { return describe_stretch(stretch, tick); })}};
}

Json describe_traffic(const TrafficMatrix& traffic) {
  using Cell = TrafficMatrix::Cell;
  return {{"ranks_per_group", traffic.ranks_per_group()},
          {"groups", traffic.groups()},
          {"messages", array_of(traffic.cells(), [](const Cell& cell) { return cell.messages; })},
          {"bytes", array_of(traffic.cells(), [](const Cell& cell) { return cell.bytes; })}};
}

/// The links of each kind that carried data.
Json describe_kinds(const std::vector<LinkLoad>& loads) {
  std::map<Cause, Load> kinds;
  for (const LinkLoad& load : loads) {
    kinds[load.kind].add({load.name, load.bytes, load.bandwidth, load.utilisation, 1, load.utilisation});
  }
  return array_of(kinds, [](const auto& kind) { return Json{{"kind", name_of(kind.first)}, {"load", kind.second}}; });
}

} // namespace

std::string as_json(const Detail& detail, const Ending& ending) {
  const LinkMaps maps = map_links(ending.allocation, ending.outcome.links);
  return Json{{"time_s", ending.outcome.time},
              {"ranks", ending.allocation.ranks()},
              {"timeline", ending.outcome.time > 0 ? describe_timeline(detail, ending) : Json()},
              {"traffic", describe_traffic(detail.traffic)},
              {"kinds", describe_kinds(ending.outcome.links)},
              {"nodes", maps.nodes},
              {"fabric", maps.fabric}}
      .dump(-1, ' ', false, Json::error_handler_t::replace);
}

} // namespace fabricast::report
