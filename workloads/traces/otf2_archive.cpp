#include "workloads/traces/otf2_archive.hpp"

#include <otf2/otf2.h>

#include "sim/errors.hpp"

namespace fabricast::traces {
namespace {

using Kind = Otf2Event::Kind;
using Events = std::vector<Otf2Event>;

constexpr std::uint64_t events_at_a_time = 4096;

std::string first_error; // the library reports a failure once for each of its own calls that it passes through

OTF2_ErrorCode keep_error(void* /*data*/, const char* /*file*/, std::uint64_t /*line*/, const char* /*function*/,
                          OTF2_ErrorCode code, const char* format, va_list arguments) {
  if (first_error.empty() && code > OTF2_SUCCESS) {
    std::array<char, 512> text{};
    std::vsnprintf(text.data(), text.size(), format != nullptr ? format : "", arguments);
    first_error = fmt::format("{}: {}", OTF2_Error_GetDescription(code), text.data());
  }
  return code;
}

/// The global definitions, by their references.
struct Definitions {
  struct Group {
    OTF2_GroupType type;
    OTF2_GroupFlag flags;
    std::vector<std::uint64_t> members;
  };

  std::uint64_t ticks_per_second = 0;
  std::vector<std::uint64_t> mpi_locations;
  std::map<std::uint32_t, std::string> strings;
  std::map<std::uint32_t, Group> mpi_groups;
  std::map<std::uint64_t, std::uint32_t> region_names, comm_groups, location_groups, group_nodes, node_names;
};

/// Keeps one reference of a definition, the argument at `place` after its own.
template <auto table, std::size_t place, class Self, class... Fields>
OTF2_CallbackCode keep_field(void* data, Self self, Fields... fields) {
  (static_cast<Definitions*>(data)->*table)[self] = std::get<place>(std::tuple(fields...));
  return OTF2_CALLBACK_SUCCESS;
}

OTF2_CallbackCode keep_group(void* data, OTF2_GroupRef self, OTF2_StringRef /*name*/, OTF2_GroupType type,
                             OTF2_Paradigm paradigm, OTF2_GroupFlag flags, std::uint32_t size,
                             const std::uint64_t* members) {
  auto& all = *static_cast<Definitions*>(data);
  if (paradigm == OTF2_PARADIGM_MPI && type == OTF2_GROUP_TYPE_COMM_LOCATIONS) {
    all.mpi_locations.assign(members, members + size);
  } else if (paradigm == OTF2_PARADIGM_MPI) {
    all.mpi_groups[self] = {type, flags, {members, members + size}};
  }
  return OTF2_CALLBACK_SUCCESS;
}

auto definition_callbacks() {
  using Callbacks = OTF2_GlobalDefReaderCallbacks;
  std::unique_ptr<Callbacks, void (*)(Callbacks*)> owner(OTF2_GlobalDefReaderCallbacks_New(),
                                                         OTF2_GlobalDefReaderCallbacks_Delete);
  Callbacks* all = owner.get();
  OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(all, [](void* data, auto resolution, auto, auto, auto) {
    static_cast<Definitions*>(data)->ticks_per_second = resolution;
    return OTF2_CALLBACK_SUCCESS;
  });
  OTF2_GlobalDefReaderCallbacks_SetStringCallback(all, keep_field<&Definitions::strings, 0>);
  OTF2_GlobalDefReaderCallbacks_SetRegionCallback(all, keep_field<&Definitions::region_names, 0>);
  OTF2_GlobalDefReaderCallbacks_SetCommCallback(all, keep_field<&Definitions::comm_groups, 1>);
  OTF2_GlobalDefReaderCallbacks_SetLocationCallback(all, keep_field<&Definitions::location_groups, 3>);
  OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(all, keep_field<&Definitions::group_nodes, 2>);
  OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeCallback(all, keep_field<&Definitions::node_names, 0>);
  OTF2_GlobalDefReaderCallbacks_SetGroupCallback(all, keep_group);
  return owner;
}

void set_operation(Otf2Event& event, OTF2_CollectiveOp operation) {
  using enum CollectiveKind;
  static constexpr std::array by_operation = {barrier,   bcast,          gather,   gatherv,   scatter,       scatterv,
                                              allgather, allgatherv,     alltoall, alltoallv, alltoallv,     allreduce,
                                              reduce,    reduce_scatter, scan,     scan,      reduce_scatter};
  if (operation < by_operation.size()) {
    event.collective = by_operation[operation];
  }
  event.is_exclusive_scan = operation == OTF2_COLLECTIVE_OP_EXSCAN;
  event.makes_handle = operation == OTF2_COLLECTIVE_OP_CREATE_HANDLE;
}

// The fields of each shape of event.
void fill(Otf2Event& event, std::uint32_t region) {
  event.reference = region;
}
void fill(Otf2Event& event, std::uint64_t request) {
  event.request = request;
}
void fill(Otf2Event& event, OTF2_MeasurementMode mode) {
  event.kind = mode == OTF2_MEASUREMENT_ON ? Kind::measurement_on : Kind::measurement_off;
}
void fill(Otf2Event& event, std::uint32_t peer, OTF2_CommRef communicator, std::uint32_t tag, std::uint64_t bytes,
          std::uint64_t request = 0) {
  event.peer = peer;
  event.reference = communicator;
  event.tag = tag;
  event.sent_bytes = bytes;
  event.request = request;
}
void fill(Otf2Event& event, OTF2_CollectiveOp operation, OTF2_CommRef communicator, std::uint32_t root,
          std::uint64_t sent_bytes, std::uint64_t received_bytes, std::uint64_t request = 0) {
  fill(event, root, communicator, std::uint32_t{0}, sent_bytes, request);
  event.received_bytes = received_bytes;
  set_operation(event, operation);
}

/// Only collects, so that no exception has to cross the library.
template <Kind kind, class... Fields>
OTF2_CallbackCode keep_event(OTF2_LocationRef /*location*/, OTF2_TimeStamp time, std::uint64_t number, void* data,
                             OTF2_AttributeList* /*attributes*/, Fields... fields) {
  Events& events = *static_cast<Events*>(data);
  events.push_back({.kind = kind, .ticks = time, .number = number});
  fill(events.back(), fields...);
  return OTF2_CALLBACK_SUCCESS;
}

auto event_callbacks() {
  using Callbacks = OTF2_EvtReaderCallbacks;
  std::unique_ptr<Callbacks, void (*)(Callbacks*)> owner(OTF2_EvtReaderCallbacks_New(), OTF2_EvtReaderCallbacks_Delete);
  Callbacks* all = owner.get();
  OTF2_EvtReaderCallbacks_SetEnterCallback(all, keep_event<Kind::enter>);
  OTF2_EvtReaderCallbacks_SetLeaveCallback(all, keep_event<Kind::leave>);
  OTF2_EvtReaderCallbacks_SetMeasurementOnOffCallback(all, keep_event<Kind::measurement_on>);
  OTF2_EvtReaderCallbacks_SetMpiSendCallback(all, keep_event<Kind::send>);
  OTF2_EvtReaderCallbacks_SetMpiRecvCallback(all, keep_event<Kind::receive>);
  OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(all, keep_event<Kind::collective>);
  OTF2_EvtReaderCallbacks_SetMpiIsendCallback(all, keep_event<Kind::send_started>);
  OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback(all, keep_event<Kind::receive_started>);
  OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveRequestCallback(all, keep_event<Kind::collective_started>);
  OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback(all, keep_event<Kind::send_completed>);
  OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(all, keep_event<Kind::receive_completed>);
  OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback(all, keep_event<Kind::collective_completed>);
  OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback(all, keep_event<Kind::cancelled>);
  return owner;
}

} // namespace

void Otf2Archive::Close::operator()(OTF2_Reader* reader) const {
  OTF2_Reader_Close(reader);
}

void Otf2Archive::require(bool succeeded, std::string_view doing) const {
  const std::string reason = std::exchange(first_error, "");
  if (!succeeded) {
    throw InputError("{}: cannot read {}{}", anchor_, doing, reason.empty() ? "" : " (" + reason + ")");
  }
}

Otf2Archive::Otf2Archive(std::string anchor) : anchor_(std::move(anchor)) {
  OTF2_Error_RegisterCallback(keep_error, nullptr);
  reader_.reset(OTF2_Reader_Open(anchor_.c_str()));
  require(reader_ && OTF2_Reader_SetSerialCollectiveCallbacks(reader_.get()) == OTF2_SUCCESS, "the anchor file");
  read_definitions();
  for (const Process& process : processes) {
    OTF2_Reader_SelectLocation(reader_.get(), process.location);
  }
  read_local_definitions();
  require(OTF2_Reader_OpenEvtFiles(reader_.get()) == OTF2_SUCCESS, "the event files");
}

void Otf2Archive::read_definitions() {
  Definitions all;
  OTF2_Reader* reader = reader_.get();
  OTF2_GlobalDefReader* definitions = OTF2_Reader_GetGlobalDefReader(reader);
  std::uint64_t count = 0;
  require(definitions != nullptr &&
              OTF2_Reader_RegisterGlobalDefCallbacks(reader, definitions, definition_callbacks().get(), &all) ==
                  OTF2_SUCCESS &&
              OTF2_Reader_ReadAllGlobalDefinitions(reader, definitions, &count) == OTF2_SUCCESS,
          "the definitions");
  require(all.ticks_per_second > 0, "the clock's rate");
  if (all.mpi_locations.empty() || all.mpi_locations.size() > most_ranks) {
    throw InputError("{}: the archive has {} MPI ranks; 1 to {} can be replayed", anchor_, all.mpi_locations.size(),
                     most_ranks);
  }
  ticks_per_second = static_cast<double>(all.ticks_per_second);
  for (const std::uint64_t location : all.mpi_locations) {
    processes.push_back({location, all.strings[all.node_names[all.group_nodes[all.location_groups[location]]]]});
  }
  for (const auto& [region, name] : all.region_names) {
    region_names[region] = all.strings[name];
  }
  for (const auto& [communicator, reference] : all.comm_groups) {
    if (const auto found = all.mpi_groups.find(reference); found != all.mpi_groups.end()) {
      const Definitions::Group& group = found->second;
      communicators[communicator] = {{group.members.begin(), group.members.end()},
                                     (group.flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS) != 0};
    }
  }
}

/// They map each location's references and clock to the global ones. An archive need not have them.
void Otf2Archive::read_local_definitions() {
  OTF2_Reader* reader = reader_.get();
  if (OTF2_Reader_OpenDefFiles(reader) == OTF2_SUCCESS) {
    for (const Process& process : processes) {
      if (OTF2_DefReader* definitions = OTF2_Reader_GetDefReader(reader, process.location)) {
        std::uint64_t count = 0;
        require(OTF2_Reader_ReadAllLocalDefinitions(reader, definitions, &count) == OTF2_SUCCESS,
                fmt::format("the definitions of location {}", process.location));
        OTF2_Reader_CloseDefReader(reader, definitions);
      }
    }
    OTF2_Reader_CloseDefFiles(reader);
  }
  first_error.clear();
}

void Otf2Archive::read_events(Rank rank, const std::function<void(const Otf2Event&)>& take) {
  const std::string doing = fmt::format("the events of rank {}, in {}.evt", rank, processes[rank].location);
  OTF2_Reader* reader = reader_.get();
  OTF2_EvtReader* source = OTF2_Reader_GetEvtReader(reader, processes[rank].location);
  Events events;
  events.reserve(events_at_a_time);
  require(source != nullptr &&
              OTF2_Reader_RegisterEvtCallbacks(reader, source, event_callbacks().get(), &events) == OTF2_SUCCESS,
          doing);
  for (std::uint64_t count = events_at_a_time; count == events_at_a_time; events.clear()) {
    require(OTF2_Reader_ReadLocalEvents(reader, source, events_at_a_time, &count) == OTF2_SUCCESS, doing);
    std::ranges::for_each(events, take);
  }
  OTF2_Reader_CloseEvtReader(reader, source);
}

} // namespace fabricast::traces
