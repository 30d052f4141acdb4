// The frame of our own format: the header, the parts, the ranks' sections and the closing line.

#include <filesystem>

#include "workloads/traces/native_calls.hpp"
#include "workloads/traces/readers.hpp"

namespace fabricast::traces {
namespace {

constexpr std::int64_t most_loop_count = 1'000'000;
constexpr double most_reach = 1e6;

class NativeReader {
public:
  explicit NativeReader(const Region& region) : region_(region) {}

  Rank ranks() const { return ranks_; }

  void read(Lines& lines) {
    stage_ = Stage::start;
    lines.for_each([&] {
      Arguments arguments(lines.words());
      read_line(arguments, lines);
      arguments.finish();
    });
    calls_.reset();
    if (stage_ != Stage::ended) {
      throw lines.error("the trace is cut off here; a whole one closes with 'end'");
    }
    if (!builder_) {
      throw lines.error("the trace has no rank");
    }
  }

  Trace finish(const Lines& last) {
    try {
      check_all_ranks_read();
      if (trace_.header.samples_reach && trace_.parts.empty()) {
        throw InputError("a sampled trace needs a second part, after 'longer-sample'");
      }
    } catch (const InputError& cause) {
      throw last.error(cause.what());
    }
    trace_.parts.push_back(builder_->finish());
    return std::move(trace_);
  }

private:
  enum class Stage { start, header, body, ended };

  void read_line(Arguments& arguments, const Lines& lines) {
    const std::string_view action = arguments.action();
    if (stage_ == Stage::start || action == native_magic) { // files may be joined with cat
      read_version(arguments);
    } else if (stage_ == Stage::ended) {
      throw InputError("unexpected '{}' after 'end'", shown(action));
    } else if (action == "rank") {
      open_rank(arguments, lines.path());
    } else if (action == "end") {
      stage_ = Stage::ended;
    } else if (action == "buffers") { // a recorder learns of GPU buffers only as it meets them
      const auto device = parse_name<Device>(arguments.take("host or gpu"), "memory", memory_names);
      trace_.header.buffers = std::max(device, trace_.header.buffers.value_or(device));
    } else if (stage_ == Stage::header) {
      read_header(arguments);
    } else if (action == "longer-sample") {
      open_longer_sample();
    } else {
      calls_->read(arguments, lines.number());
    }
  }

  void read_version(Arguments& arguments) {
    if (arguments.action() != native_magic) {
      throw InputError("a trace starts with '{} {}'", native_magic, native_version);
    }
    if (stage_ != Stage::start && stage_ != Stage::ended) {
      throw InputError("a new file starts here, so the one before it is cut off");
    }
    if (const std::string_view version = arguments.take("a version"); version != std::to_string(native_version)) {
      throw InputError("the trace has version {}, and this program reads version {}", shown(version), native_version);
    }
    stage_ = Stage::header;
  }

  void read_header(Arguments& arguments) {
    static const std::vector<std::string> names = {"ranks", "workload", "option", "staged", "loop", "sampled"};
    enum class Entry { ranks, workload, option, staged, loop, sampled };
    Header& header = trace_.header;
    switch (parse_name<Entry>(arguments.action(), "line before the first 'rank':", names)) {
      case Entry::ranks:
        return read_ranks(static_cast<Rank>(arguments.take_whole("the number of ranks", 1, most_ranks)));
      case Entry::workload:
        header.workload = find_workload(shown(arguments.take("a name"))).name;
        return;
      case Entry::option: {
        const std::string name = shown(arguments.take("a name"));
        header.options.values[name] = arguments.has_more() ? arguments.take("a value") : "";
        return;
      }
      case Entry::staged:
        header.stages_on_host = true;
        return;
      case Entry::loop:
        header.loop = {arguments.whole_or("runs", 1, 1, most_loop_count),
                       arguments.whole_or("operations", 1, 1, most_tag), arguments.whole_or("together", 0, 0, 1) == 1};
        return;
      case Entry::sampled:
        header.samples_reach = arguments.real_or_zero("reach", most_reach);
        return;
    }
  }

  void read_ranks(Rank ranks) {
    if (ranks_ != 0 && ranks != ranks_) {
      throw InputError("this says {} ranks, but the trace began with {}; are two runs mixed up?", ranks, ranks_);
    }
    ranks_ = ranks;
  }

  void open_rank(Arguments& arguments, const std::string& path) {
    if (ranks_ == 0) {
      throw InputError("'ranks' must come before the first 'rank'");
    }
    if (!builder_) {
      builder_.emplace(ranks_, region_);
    }
    const auto rank = static_cast<Rank>(arguments.take_whole("the rank", 0, ranks_ - 1));
    RecordedRank& recorded = builder_->recording().ranks[rank];
    if (!recorded.file.empty()) {
      throw InputError("rank {} has had its section, in {}", rank, recorded.file);
    }
    recorded.file = path;
    recorded.host = arguments.find("host").value_or("");
    calls_.emplace(*builder_, rosters_, rank);
    stage_ = Stage::body;
  }

  void open_longer_sample() {
    if (!trace_.header.samples_reach || !trace_.parts.empty()) {
      throw InputError("'longer-sample' comes once, in a trace whose header says 'sampled'");
    }
    check_all_ranks_read();
    calls_.reset();
    trace_.parts.push_back(builder_->finish());
    builder_.emplace(ranks_, region_);
    rosters_.clear();
    stage_ = Stage::header;
  }

  void check_all_ranks_read() {
    const std::vector<RecordedRank>& ranks = builder_->recording().ranks;
    if (const auto missing = std::ranges::find(ranks, "", &RecordedRank::file); missing != ranks.end()) {
      throw InputError("rank {} of {} has no section; if each rank has a file, replay their folder",
                       missing - ranks.begin(), ranks_);
    }
  }

  const Region& region_;
  Trace trace_{"native"};
  Stage stage_ = Stage::start;
  Rank ranks_ = 0;
  std::optional<Builder> builder_;
  RostersByText rosters_;
  std::optional<NativeCalls> calls_;
};

} // namespace

std::string native_rank_file(const std::string& folder, Rank rank) {
  const std::string plain = std::filesystem::path(folder) / fmt::format("{}.trace", rank);
  std::error_code error;
  return !std::filesystem::exists(plain, error) && std::filesystem::exists(plain + ".gz", error) ? plain + ".gz"
                                                                                                 : plain;
}

Trace read_native(Lines& lines, const Region& region) {
  NativeReader reader(region);
  reader.read(lines);
  return reader.finish(lines);
}

Trace read_native_folder(const std::string& folder, const Region& region) {
  NativeReader reader(region);
  for (Rank rank = 0;; ++rank) {
    Lines lines(native_rank_file(folder, rank));
    reader.read(lines);
    if (rank + 1 == reader.ranks()) {
      return reader.finish(lines);
    }
  }
}

} // namespace fabricast::traces
