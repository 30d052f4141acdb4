#include "platforms/import/listings.hpp"

#include <algorithm>

#include "platforms/import/text.hpp"
#include "sim/errors.hpp"

namespace fabricast::importing {
namespace {

class Spread {
public:
  Spread(std::vector<Group>& groups, const std::vector<Listing>& listings) : groups_(groups) {
    for (const Listing& listing : listings) {
      samples_.push_back({&listing});
    }
    for (Sample& sample : samples_) {
      for (const Group& group : groups) {
        sample.has_kin |= stem_of(group) == stem_of(sample.listing->host);
        sample.fits_inventory |= !contradiction(group.facts, sample.listing->facts);
      }
      find_home(sample);
    }
    for (Group& group : groups) {
      const Group before = group;
      const auto is_kin = [&](const Sample& each) {
        return !each.listing->host.empty() && stem_of(each.listing->host) == stem_of(before);
      };
      const auto is_twin = [&](const Sample& each) { return each.home && are_alike(each.home->facts, before.facts); };
      const auto is_stray = [](const Sample& each) {
        return !each.home && !each.has_kin && !each.listing->host.empty();
      };
      if (!take(group, [&](const Sample& each) { return is_kin(each) && is_twin(each); }) && !take(group, is_kin) &&
          !(before.facts.cores && take(group, is_twin))) {
        take(group, is_stray);
      }
      const auto is_nameless = [](const Sample& each) { return each.listing->host.empty(); };
      if (const auto first = std::ranges::find_if(samples_, is_nameless);
          !take(group, is_nameless) && first != samples_.end()) {
        misfits_.push_back(fmt::format("{} is not applied to {}, since {}", first->listing->place,
                                       group.hosts.empty() ? group.name : some_of(group.hosts),
                                       contradiction(group.facts, first->listing->facts).value_or("")));
      }
    }
  }

  /// Throws InputError if one fits no node.
  void check_all_used(Findings& findings) const {
    for (const Sample& sample : samples_) {
      if (sample.is_used) {
        continue;
      }
      if (NodeFacts facts = groups_.front().facts; sample.listing->host.empty() || !sample.fits_inventory) {
        merge(facts, sample.listing->facts, "a node");
      }
      findings.note(sample.listing->place + " is not used, since no node is left for it to describe");
    }
    constexpr std::size_t most_misfits_noted = 3;
    for (std::size_t i = 0; i < std::min(misfits_.size(), most_misfits_noted); ++i) {
      findings.note(misfits_[i]);
    }
  }

private:
  struct Sample {
    const Listing* listing = nullptr;
    std::optional<Group> home; // its host, as the inventory has it
    bool has_kin = false;      // some host is named like its own
    bool fits_inventory = false;
    bool is_used = false;
  };
  std::vector<Group>& groups_;
  std::vector<Sample> samples_;
  std::vector<std::string> misfits_;

  void find_home(Sample& sample) {
    for (Group& group : groups_) {
      const auto host =
          std::ranges::find_if(group.hosts, [&](const auto& name) { return same_name(name, sample.listing->host); });
      if (host == group.hosts.end()) {
        continue;
      }
      sample.home = Group{group.name, group.place, {*host}, 1, group.facts};
      sample.is_used = true;
      Group own = *sample.home;
      add(own, *sample.listing);
      group.hosts.erase(host);
      --group.count;
      std::erase_if(groups_, [](const Group& each) { return each.count == 0; });
      groups_.push_back(std::move(own));
      return;
    }
  }

  /// The node's own word on its processors comes before Slurm's.
  static void add(Group& group, const Listing& listing) {
    merge(group.facts, listing.facts, group.hosts.empty() ? "a node" : group.hosts.front());
    if (listing.facts.sockets.is_firm()) {
      group.facts.sockets = listing.facts.sockets;
    }
  }

  template <class Wanted>
  bool take(Group& group, Wanted wanted) {
    for (Sample& sample : samples_) {
      if (wanted(sample) && !contradiction(group.facts, sample.listing->facts)) {
        add(group, *sample.listing);
        return sample.is_used = true;
      }
    }
    return false;
  }
};

} // namespace

std::vector<Listing> merge_listings(const std::vector<Listing>& listings) {
  std::vector<Listing> merged;
  for (const Listing& listing : listings) {
    const auto same = std::ranges::find_if(merged, [&](const Listing& other) {
      return same_name(other.host, listing.host) && (!other.host.empty() || !contradiction(other.facts, listing.facts));
    });
    if (same == merged.end()) {
      merged.push_back(listing);
    } else {
      merge(same->facts, listing.facts, listing.host.empty() ? "a node" : listing.host);
    }
  }
  return merged;
}

void spread_listings(const std::vector<Listing>& listings, std::vector<Group>& groups, Findings& findings) {
  Spread(groups, listings).check_all_used(findings);
}

} // namespace fabricast::importing
