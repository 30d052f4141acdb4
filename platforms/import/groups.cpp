#include "platforms/import/groups.hpp"

#include <algorithm>

#include "platforms/description/lists.hpp"
#include "platforms/import/listings.hpp"
#include "platforms/import/text.hpp"
#include "sim/errors.hpp"

namespace fabricast::importing {
namespace {

constexpr std::size_t most_hosts = 1 << 17;
constexpr std::size_t most_classes = 1000;

/// A group for each host that the inventory or the fabric names.
class Hosts {
public:
  std::vector<Group> groups;

  Hosts(Findings& findings, const Cabling& cabling) {
    for (const HostRecord& record : findings.records) {
      for (const std::string& name : record.hosts) {
        merge(find(name, record.place).facts, record.facts, name);
      }
    }
    const std::size_t in_slurm = groups.size();
    const std::size_t in_both = std::ranges::count_if(
        cabling.hosts, [&](const Cabling::Host& host) { return index_.contains(lower(host.name)); });
    if (in_slurm > 0 && !cabling.hosts.empty() && in_both == 0) {
      throw InputError("{} and {} have no host in common (as {} and {}); import them apart", groups.front().place,
                       cabling.place, groups.front().hosts.front(), cabling.hosts.front().name);
    }
    // Hosts that Slurm does not know are servers and logins, unless it was asked about just a few.
    const bool slurm_is_whole = 2 * in_both > cabling.hosts.size();
    std::vector<std::string> left_out;
    for (const Cabling::Host& host : cabling.hosts) {
      if (slurm_is_whole && !index_.contains(lower(host.name))) {
        left_out.push_back(host.name);
        continue;
      }
      NodeFacts facts = host.facts;
      Group& group = find(host.name, host.place);
      merge(facts, group.facts, host.name);
      group.facts = std::move(facts);
    }
    if (!left_out.empty()) {
      findings.note("Left out, being on the fabric but not among Slurm's nodes: " + some_of(left_out));
    }
  }

private:
  std::map<std::string, std::size_t> index_;

  Group& find(const std::string& name, const std::string& place) {
    const auto [entry, is_new] = index_.try_emplace(lower(name), groups.size());
    if (is_new) {
      if (groups.size() == most_hosts) {
        throw InputError("{}: an import may have at most {} hosts", place, most_hosts);
      }
      groups.push_back({"", place, {name}, 1});
    }
    return groups[entry->second];
  }
};

/// Each host takes the first row of the table that fits it and has room.
void deal_rows(std::vector<Group>& hosts, Findings& findings) {
  std::vector<int> taken(findings.rows.size());
  for (Group& host : hosts) {
    std::size_t i = 0;
    while (i < taken.size() &&
           (taken[i] == findings.rows[i].count || contradiction(host.facts, findings.rows[i].facts))) {
      ++i;
    }
    if (i < taken.size()) {
      ++taken[i];
      host.name = findings.rows[i].name;
      merge(host.facts, findings.rows[i].facts, host.hosts.front());
    }
  }
  for (std::size_t i = 0; i < taken.size(); ++i) {
    const TableRow& row = findings.rows[i];
    if (taken[i] == 0) {
      merge(hosts.back().facts, row.facts, "class " + row.name);
      throw InputError("{} has class {}, but {} has no hosts left for it", row.place, row.name, hosts.front().place);
    }
    if (taken[i] < row.count) {
      findings.note(fmt::format("{}: only {} of the {} nodes of {} are among the hosts", row.place, taken[i], row.count,
                                row.name));
    }
  }
  findings.note("The table names no hosts, so each host is put in the first class that fits it");
}

template <class Kind>
std::vector<Group> join_alike(std::vector<Group> groups, Kind kind_of) {
  std::vector<Group> joined;
  std::map<std::string, std::vector<std::size_t>> by_kind;
  for (Group& group : groups) {
    std::vector<std::size_t>& candidates = by_kind[kind_of(group)];
    const auto alike =
        std::ranges::find_if(candidates, [&](std::size_t i) { return are_alike(joined[i].facts, group.facts); });
    if (alike != candidates.end()) {
      joined[*alike].hosts.insert(joined[*alike].hosts.end(), group.hosts.begin(), group.hosts.end());
      joined[*alike].count += group.count;
      continue;
    }
    if (candidates.size() == most_classes) {
      throw InputError("{}: the nodes are of more than {} kinds", group.place, most_classes);
    }
    candidates.push_back(joined.size());
    joined.push_back(std::move(group));
  }
  return joined;
}

/// After the table, or else the hosts' names.
void name_groups(std::vector<Group>& groups) {
  std::set<std::string> taken;
  for (Group& group : groups) {
    std::ranges::sort(group.hosts, naturally_before);
    std::map<std::string, std::size_t> stems;
    for (const std::string& host : group.hosts) {
      ++stems[stem_of(host)];
    }
    const auto commonest = std::ranges::max_element(stems, {}, [](const auto& stem) { return stem.second; });
    if (group.name.empty()) {
      const bool is_typical =
          commonest != stems.end() && !commonest->first.empty() && 2 * commonest->second > group.hosts.size();
      group.name = is_typical ? commonest->first : (group.facts.gpus.value > 0 ? "gpu" : "node");
    }
    const auto as_prefix = [](std::string name) {
      std::ranges::replace(name, '_', '-');
      return lower(plain_name(name));
    };
    const std::string base = group.name.substr(0, 100);
    for (int copy = 2; !taken.insert(as_prefix(group.name)).second; ++copy) {
      group.name = fmt::format("{}-{}", base, copy);
    }
  }
}

} // namespace

std::string stem_of(const std::string& host) {
  return std::string(trimmed(host.substr(0, host.find_last_not_of("0123456789") + 1), "-_"));
}

std::string stem_of(const Group& group) {
  return group.hosts.empty() ? "" : stem_of(group.hosts.front());
}

std::vector<Group> group_nodes(Findings& findings, const Cabling& cabling) {
  std::vector<Group> groups = Hosts(findings, cabling).groups;
  const std::vector<Listing> listings = merge_listings(findings.listings);
  if (!groups.empty() && !findings.rows.empty()) {
    deal_rows(groups, findings);
  } else {
    for (const TableRow& row : findings.rows) {
      groups.push_back({row.name, row.place, {}, row.count, row.facts});
    }
  }
  const bool has_inventory = !groups.empty();
  for (const Listing& listing : listings) {
    if (!has_inventory && !listing.host.empty()) {
      groups.push_back({"", listing.place, {listing.host}, 1});
    }
  }
  if (groups.empty() && listings.empty()) {
    throw InputError("the files name no node; add the output of sinfo, scontrol show nodes or lstopo");
  }
  groups.resize(std::max<std::size_t>(groups.size(), 1));
  groups = join_alike(std::move(groups), [](const Group& group) { return group.name + " " + stem_of(group); });
  spread_listings(listings, groups, findings);
  groups = join_alike(std::move(groups), [](const Group& group) { return group.name; });
  if (findings.rows.empty()) {
    std::ranges::stable_sort(groups, std::greater(), &Group::count);
  }
  name_groups(groups);
  for (Group& group : groups) {
    if (!has_inventory) { // the hosts were only samples
      group.hosts.clear();
      group.count = 0;
    }
  }
  return groups;
}

} // namespace fabricast::importing
