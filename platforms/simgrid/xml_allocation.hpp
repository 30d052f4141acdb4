#pragma once

#include <unordered_map>

#include <simgrid/forward.h>

#include "sim/allocation.hpp"

namespace fabricast {

/// Some hosts of the platform in SimGrid's engine, each one endpoint. SimGrid finds the routes.
class XmlAllocation final : public Allocation {
public:
  struct Member {
    simgrid::s4u::Host* host = nullptr;
    std::int32_t node = 0; // counted within the job
  };

  XmlAllocation(std::string path, const std::vector<Member>& members);

  /// Throws InputError if the platform has no such route.
  void append_route(EndpointId from, EndpointId to, std::vector<LinkId>& route) const override;
  PathClass path_class(EndpointId from, EndpointId to) const override;
  std::string link_name(LinkId link) const override;

private:
  std::string path_;
  std::vector<simgrid::s4u::Host*> hosts_;
  std::vector<const simgrid::s4u::Link*> originals_; // by LinkId
  std::unordered_map<const simgrid::s4u::Link*, LinkId> ids_;

  std::vector<simgrid::s4u::Link*> simgrid_route(EndpointId from, EndpointId to) const;
  void add_link(const simgrid::s4u::Link* original, Cause kind);
};

} // namespace fabricast
