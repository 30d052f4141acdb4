#pragma once

#include "platforms/fabric/fabric.hpp"

namespace fabricast {

inline constexpr std::size_t most_links = 1 << 25;

/// The part of a fabric that joins some NICs, as links of an allocation.
class FabricLinks {
public:
  /// Appends to `links` those that routes among `plugs` may take.
  FabricLinks(std::shared_ptr<const Fabric> fabric, const std::vector<Fabric::Plug>& plugs, std::vector<Link>& links);

  /// From the switch of one NIC to that of another.
  void append_route(const Fabric::Plug& from, const Fabric::Plug& to, std::vector<LinkId>& route) const;
  std::string link_name(LinkId link) const { return fabric_->channel_name(channels_[link - first_link_]); }
  const std::shared_ptr<const Fabric>& fabric() const { return fabric_; }

private:
  std::shared_ptr<const Fabric> fabric_;
  LinkId first_link_ = 0;
  std::vector<Fabric::ChannelId> channels_;     // by link
  std::vector<std::array<LinkId, 2>> links_of_; // by way; -1 for none
  mutable std::vector<WayId> ways_;             // of the latest route
};

/// The fabric as a job on `nodes` finds it: large enough for them, and loaded by the background job.
std::shared_ptr<const Fabric> fabric_around(const Machine& machine, const std::vector<NodeRef>& nodes,
                                            const Options& options);

/// Appends a block of links and returns the first's id. Throws InputError beyond `most_links`.
LinkId append_links(const std::vector<Link>& block, std::vector<Link>& links);

} // namespace fabricast
