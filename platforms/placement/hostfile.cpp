#include "platforms/placement/hostfile.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <sstream>

#include <boost/algorithm/string/replace.hpp>

#include "platforms/description/lists.hpp"
#include "platforms/input.hpp"
#include "platforms/options.hpp"

namespace fabricast {
namespace {

constexpr std::size_t most_file_bytes = 128'000'000;
constexpr std::int64_t most_lines = std::int64_t{2} * most_ranks; // so that each may have a comment

struct Line {
  Address address;
  std::optional<int> slots;
};

int parse_slots(std::string_view text) {
  const int slots = parse_index(text).value_or(-1);
  if (slots < 0 || slots > most_ranks) {
    throw InputError("'{}' is not a count of ranks from 0 to {}", text, most_ranks);
  }
  return slots;
}

/// Hosts with one count: a name, or a range of them.
struct Listed {
  std::string pattern;
  std::optional<int> slots;
};

/// Of a spreadsheet's two columns: "host,slots".
bool is_header(const Words& words) {
  const auto is_title = [](const std::string& word) {
    constexpr std::array titles = {"host", "hostname", "node", "name", "slots", "ranks", "count", "cores", "cpus"};
    return std::ranges::any_of(titles, [&](const char* title) { return same_name(word, title); });
  };
  return words.size() > 1 && std::ranges::all_of(words, is_title);
}

/// "host", "host:4", "host*4", "host slots=4 max_slots=8", or several in a row.
std::vector<Listed> parse_line(std::string text) {
  text.erase(std::min(text.find('#'), text.size()));
  std::ranges::replace_if(
      text, [](char letter) { return std::string_view("=:;*\"'").find(letter) != std::string_view::npos; }, ' ');
  const Words words = words_in(text);
  if (is_header(words)) {
    return {};
  }
  if (words.size() > 2 && words[0] == "rank" && parse_index(words[1])) {
    throw InputError("this is a rankfile; list a host for each rank instead, like cn01 or cn01.cpu1");
  }
  std::vector<Listed> listed;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const auto is_among = [&](std::initializer_list<std::string_view> names) {
      return !listed.empty() && std::ranges::any_of(names, [&](auto name) { return same_name(*word, name); });
    };
    const auto take_value = [&] { return word + 1 == words.end() ? *word : *++word; };
    if (is_among({"slots", "cpu", "count"})) {
      listed.back().slots = parse_slots(take_value());
    } else if (is_among({"max-slots"})) {
      listed.back().slots = listed.back().slots.value_or(parse_slots(take_value()));
    } else if (is_among({"ifhn", "port", "user", "username"})) { // how the launcher reaches the host
      take_value();
    } else if (!listed.empty() && !listed.back().slots && parse_index(*word)) {
      listed.back().slots = parse_slots(*word);
    } else if (word - words.begin() == 2 && listed.back().slots && word->find('@') != std::string::npos) {
      break; // Grid Engine's queue and processors
    } else {
      listed.push_back({word->substr(word->find('@') + 1)});
    }
  }
  return listed;
}

void add_hosts(const std::string& text, const HostFinder& find_host, std::vector<Line>& lines) {
  for (const auto& [pattern, slots] : parse_line(text)) {
    if (slots == 0) { // as a head node is listed
      continue;
    }
    const std::vector<std::string> names = expand_names(pattern);
    if (std::ssize(lines) + std::ssize(names) > most_ranks) {
      throw InputError("a hostfile may list at most {} hosts", most_ranks);
    }
    for (const std::string& name : names) {
      lines.push_back({find_host(name), slots});
    }
  }
}

std::vector<Line> read_lines(const std::string& path, const HostFinder& find_host) {
  const std::string whole = boost::replace_all_copy(read_text_file(path, "hostfile", most_file_bytes), "\u00a0", " ");
  if (std::ranges::count(whole, '\n') > most_lines) {
    throw InputError("{}: a hostfile may have at most {} lines", path, most_lines);
  }
  std::istringstream file(whole);
  std::vector<Line> lines;
  std::string text;
  for (int number = 1; std::getline(file, text); ++number) {
    located(fmt::format("{}:{}", path, number), [&] { add_hosts(text, find_host, lines); });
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
