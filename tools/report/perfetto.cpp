#include <cmath>
#include <set>

#include <fmt/format.h>

#include "sim/collectives/algorithms.hpp"
#include "tools/format/document.hpp"
#include "tools/report/detail.hpp"
#include "tools/report/link_maps.hpp"

namespace fabricast::report {
namespace {

struct Track {
  std::int64_t process = 0, thread = 0;
};

constexpr Track path_track{1, 1};
constexpr std::int64_t first_number = 2; // 0 means the kernel to Perfetto, and 1 is the path's

/// Perfetto counts whole nanoseconds. Rounding both ends of a slice keeps neighbours from overlapping.
double microseconds(Seconds time) {
  return std::round(time * 1e9) / 1e3;
}

std::string_view name_of(Phase phase) {
  return phase_members[static_cast<std::size_t>(phase)].first;
}

/// Writes one event at a time, as a large run has a million.
class EventWriter {
public:
  EventWriter(const Timeline& timeline, const Ending& ending, FILE* stream)
      : timeline_(timeline), ending_(ending), stream_(stream) {}

  void write() {
    fmt::print(stream_, R"({{"displayTimeUnit":"ns","otherData":{{"format_version":1,"rank_stride":{}}},)",
               timeline_.stride());
    fmt::print(stream_, R"("traceEvents":[)");
    name("process", path_track, "Critical path");
    name("thread", path_track, "cause");
    std::set<std::int32_t> named;
    for (const Timeline::Row& row : timeline_.rows()) {
      if (const std::int32_t node = ending_.allocation.endpoint_of(row.rank).node; named.insert(node).second) {
        name("process", track_of(row.rank), node_name(ending_.allocation, node));
      }
      write_row(row);
    }
    for (const Stretch& stretch : ending_.critical_path) {
      write_stretch(stretch);
    }
    fmt::print(stream_, "\n]}}\n");
  }

private:
  Track track_of(Rank rank, int lane = 0) const {
    const std::int64_t nodes = ending_.allocation.nodes; // threads are numbered apart from processes
    return {first_number + ending_.allocation.endpoint_of(rank).node,
            first_number + nodes + std::int64_t{lane} * ending_.allocation.ranks() + rank};
  }

  void event(char kind, Track track, std::string_view rest) {
    fmt::print(stream_, R"({}{{"ph":"{}","pid":{},"tid":{},{}}})", std::exchange(separator_, ",\n"), kind,
               track.process, track.thread, rest);
  }

  void name(std::string_view what, Track track, const std::string& text) {
    const std::string quoted = Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
    event('M', track, fmt::format(R"("name":"{}_name","args":{{"name":{}}})", what, quoted));
  }

  void slice(Track track, std::string_view label, Seconds start, Seconds end, const Json& arguments = {}) {
    event('X', track,
          fmt::format(R"("name":"{}","ts":{:.3f},"dur":{:.3f}{})", label, microseconds(start),
                      microseconds(end) - microseconds(start),
                      arguments.empty() ? "" : R"(,"args":)" + arguments.dump()));
  }

  void write_row(const Timeline::Row& row) {
    const Track track = track_of(row.rank, row.lane);
    name("thread", track, fmt::format("rank {}{}", row.rank, row.lane > 0 ? fmt::format(", lane {}", row.lane) : ""));
    Seconds start = 0;
    for (auto piece = row.pieces.begin(); piece != row.pieces.end(); start = (piece++)->end) {
      const std::optional<CollectiveKind> collective = piece->collective;
      if (collective && (piece == row.pieces.begin() || std::prev(piece)->collective != collective)) {
        const auto after =
            std::find_if(piece, row.pieces.end(), [&](auto& each) { return each.collective != collective; });
        slice(track, name_of(*collective), start, std::prev(after)->end);
      }
      Json mixture;
      for (std::size_t phase = 0; phase < phase_count && piece->is_mixed(); ++phase) {
        mixture[std::string(phase_members[phase].first) + "_s"] = piece->seconds[phase];
      }
      slice(track, name_of(piece->main_phase()), start, piece->end, mixture);
    }
  }

  void write_stretch(const Stretch& stretch) {
    Json arguments{{"from_rank", stretch.from}, {"to_rank", stretch.to}, {"steps", stretch.steps}};
    for (std::size_t cause = 0; cause < cause_names.size(); ++cause) {
      if (stretch.times.seconds[cause] > 0) {
        arguments[std::string(cause_names[cause]) + "_s"] = stretch.times.seconds[cause];
      }
    }
    slice(path_track, name_of(main_cause(stretch)), stretch.start, stretch.end, arguments);
    if (stretch.from != stretch.to && stretch.from % timeline_.stride() == 0 && stretch.to % timeline_.stride() == 0) {
      // An arrow binds to the slices around its ends, so it ends just within the wait that it ends.
      const double sent = microseconds(stretch.start + stretch.times[Cause::overhead]);
      const double arrived = std::max(sent, microseconds(stretch.end) - 1e-3);
      const std::string arrow = fmt::format(R"("name":"critical path","cat":"path","id":{})", ++arrows_);
      event('s', track_of(stretch.from), fmt::format(R"({},"ts":{:.3f})", arrow, sent));
      event('f', track_of(stretch.to), fmt::format(R"({},"bp":"e","ts":{:.3f})", arrow, arrived));
    }
  }

  const Timeline& timeline_;
  const Ending& ending_;
  FILE* stream_;
  std::string_view separator_ = "\n";
  std::int64_t arrows_ = 0;
};

} // namespace

void write_perfetto(const Timeline& timeline, const Ending& ending, FILE* stream) {
  EventWriter(timeline, ending, stream).write();
}

} // namespace fabricast::report
