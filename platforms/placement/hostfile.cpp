#include "platforms/placement/hostfile.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include "platforms/input.hpp"
#include "platforms/options.hpp"

namespace fabricast {
namespace {

constexpr std::size_t most_file_bytes = 128'000'000;

struct Line {
  Address address;
  std::optional<int> slots;
};

int parse_slots(std::string_view text) {
  const int slots = parse_index(text).value_or(0);
  if (slots < 1 || slots > most_ranks) {
    throw InputError("'{}' is not a count of ranks from 1 to {}", text, most_ranks);
  }
  return slots;
}

/// "host", "host:4" or "host slots=4 max_slots=8"; nothing for a blank line or a comment.
std::optional<Line> parse_line(std::string text, const HostFinder& find_host) {
  text.erase(std::min(text.find('#'), text.size()));
  std::ranges::replace(text, '=', ' ');
  std::ranges::replace(text, ':', ' ');
  std::istringstream words(text);
  std::string word;
  if (!(words >> word)) {
    return std::nullopt;
  }
  Line line{find_host(word)};
  while (words >> word) {
    std::string count = word;
    const bool is_ceiling = same_name(word, "max-slots");
    if (is_ceiling || same_name(word, "slots") || same_name(word, "cpu")) {
      words >> count;
    } else if (line.slots || !parse_index(word)) {
      throw InputError("unexpected '{}'; write one host on a line, as 'host', 'host:4' or 'host slots=4'", word);
    }
    const int slots = parse_slots(count);
    line.slots = is_ceiling ? line.slots.value_or(slots) : slots;
  }
  return line;
}

std::vector<Line> read_lines(const std::string& path, const HostFinder& find_host) {
  std::string whole = read_text_file(path, "hostfile", most_file_bytes);
  for (std::size_t at = whole.find('\r'); at != std::string::npos; at = whole.find('\r', at + 1)) {
    whole[at] = whole[at + 1] == '\n' ? ' ' : '\n'; // CR alone ends a line too
  }
  std::istringstream file(whole);
  std::vector<Line> lines;
  std::string text;
  for (int number = 1; std::getline(file, text); ++number) {
    if (const auto line = located(fmt::format("{}:{}", path, number), [&] { return parse_line(text, find_host); })) {
      lines.push_back(*line);
    }
  }
  if (lines.empty()) {
    throw InputError("{}: the hostfile names no host; write one on each line", path);
  }
  return lines;
}

/// The ranks that the lines spell out, as far as `asked` allows.
Layout follow(const std::vector<Line>& lines, const AskedSize& asked) {
  Layout layout;
  std::map<NodeRef, std::int32_t> numbers;
  std::vector<std::int64_t> seated;
  for (const auto& [address, slots] : lines) {
    const std::int64_t missing = asked.ranks.value_or(most_ranks + 1) - std::ssize(layout.ranks);
    if (missing == 0 || (!numbers.contains(address.node) && std::ssize(layout.nodes) == asked.nodes)) {
      continue;
    }
    const auto [entry, is_new] = numbers.try_emplace(address.node, static_cast<std::int32_t>(layout.nodes.size()));
    if (is_new) {
      layout.nodes.push_back(address.node);
      seated.push_back(0);
    }
    const std::int64_t room = asked.ranks_per_node.value_or(most_ranks + 1) - seated[entry->second];
    const std::int64_t taken = std::min({std::int64_t{slots.value_or(1)}, room, missing});
    layout.ranks.insert(layout.ranks.end(), taken, {entry->second, address.host});
    seated[entry->second] += taken;
  }
  return layout;
}

bool is_plain_list(const std::vector<Line>& lines) {
  std::vector<NodeRef> nodes;
  for (const Line& line : lines) {
    if (line.slots) {
      return false;
    }
    nodes.push_back(line.address.node);
  }
  std::sort(nodes.begin(), nodes.end());
  return std::ranges::adjacent_find(nodes) == nodes.end();
}

/// Places a job on a plain list of hosts as on a class of nodes.
Layout fill(const std::vector<Line>& lines, Options options, const RankWish& wish, const std::string& path) {
  const AskedSize asked(options, wish);
  if (!asked.nodes && !(asked.ranks && asked.ranks_per_node)) {
    options.values[option().nodes.name] =
        std::to_string(std::min<std::int64_t>(std::ssize(lines), asked.ranks.value_or(most_ranks)));
  }
  Layout layout = lay_out(options, wish, {{{0, static_cast<int>(lines.size())}}, 1, path, "list more hosts"});
  for (Layout::Spot& spot : layout.ranks) {
    spot.host = lines[layout.nodes[spot.node].index].address.host;
  }
  for (NodeRef& node : layout.nodes) {
    node = lines[node.index].address.node;
  }
  return layout;
}

Layout follow_exactly(const std::vector<Line>& lines, const Options& options, const RankWish& wish,
                      const std::string& path) {
  if (options.choice_index(option().placement) != 0) {
    throw InputError("{} fixes the order of the ranks; leave out --placement, or list each host once with no count",
                     path);
  }
  const AskedSize asked(options, wish);
  Layout layout = follow(lines, asked);
  const std::int64_t ranks = std::ssize(layout.ranks);
  const std::int64_t nodes = std::ssize(layout.nodes);
  if (ranks > most_ranks) {
    throw InputError("{} lists more than {} ranks; take a part with --ranks", path, most_ranks);
  }
  if (ranks < asked.ranks.value_or(0) || nodes < asked.nodes.value_or(0)) {
    throw InputError(
        "{} gives {} ranks on {} nodes within the job's options, but they ask for {}; list more, or "
        "leave out --nodes, --ranks and --ranks-per-node",
        path, ranks, nodes,
        ranks < asked.ranks.value_or(0) ? fmt::format("{} ranks", asked.ranks.value_or(0))
                                        : fmt::format("{} nodes", asked.nodes.value_or(0)));
  }
  return layout;
}

} // namespace

Layout lay_out_hostfile(const Options& options, const RankWish& wish, const HostFinder& find_host) {
  const std::string path = options.text(option().hostfile).value_or("");
  const std::vector<Line> lines = read_lines(path, find_host);
  Layout layout = is_plain_list(lines) ? fill(lines, options, wish, path) : follow_exactly(lines, options, wish, path);
  layout.policy = "hostfile";
  return layout;
}

} // namespace fabricast
