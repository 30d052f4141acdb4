#include <otf2/otf2.h>

#include "tests/traces/desk.hpp"

namespace fabricast::test {
namespace {

enum Name : std::uint32_t { init, solve, isend, irecv, wait, iallreduce, put, first_host, second_host, name_count };
constexpr const char* names[name_count] = {"MPI_Init",       "solve",   "MPI_Isend", "MPI_Irecv", "MPI_Wait",
                                           "MPI_Iallreduce", "MPI_Put", "a",         "b"};
constexpr OTF2_CommRef backwards = 0;

/// In milliseconds: start-up to 50, compute to 60, and then the region `solve`.
void write_events(OTF2_EvtWriter* writer, std::uint32_t rank) {
  const auto call = [&](Name name, OTF2_TimeStamp start, OTF2_TimeStamp end, const std::function<void()>& inside) {
    OTF2_EvtWriter_Enter(writer, nullptr, start, name);
    inside();
    OTF2_EvtWriter_Leave(writer, nullptr, end, name);
  };
  call(init, 1, 50, [] {});
  call(solve, 60, 80, [&] {
    if (rank == 0) {
      call(isend, 62, 63, [&] { OTF2_EvtWriter_MpiIsend(writer, nullptr, 62, 0, backwards, 5, 4'000'000, 1); });
      call(wait, 63, 70, [&] { OTF2_EvtWriter_MpiIsendComplete(writer, nullptr, 70, 1); });
    } else {
      call(irecv, 60, 61, [&] { OTF2_EvtWriter_MpiIrecvRequest(writer, nullptr, 60, 1); });
      call(wait, 61, 70, [&] { OTF2_EvtWriter_MpiIrecv(writer, nullptr, 70, 1, backwards, 5, 4'000'000, 1); });
    }
    call(iallreduce, 70, 71, [&] { OTF2_EvtWriter_NonBlockingCollectiveRequest(writer, nullptr, 70, 1); });
    call(put, 71, 74, [] {});
    call(wait, 74, 80, [&] {
      OTF2_EvtWriter_NonBlockingCollectiveComplete(writer, nullptr, 80, OTF2_COLLECTIVE_OP_ALLREDUCE, backwards,
                                                   OTF2_UNDEFINED_UINT32, 16, 16, 1);
    });
  });
}

void write_definitions(OTF2_GlobalDefWriter* writer) {
  OTF2_GlobalDefWriter_WriteClockProperties(writer, 1000, 0, 80, OTF2_UNDEFINED_TIMESTAMP);
  for (std::uint32_t name = 0; name < name_count; ++name) {
    OTF2_GlobalDefWriter_WriteString(writer, name, names[name]);
    OTF2_GlobalDefWriter_WriteRegion(writer, name, name, name, name, OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_UNKNOWN,
                                     OTF2_REGION_FLAG_NONE, name, 0, 0);
  }
  for (std::uint32_t rank = 0; rank < 2; ++rank) {
    OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, rank, first_host + rank, 0, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    OTF2_GlobalDefWriter_WriteLocationGroup(writer, rank, 0, OTF2_LOCATION_GROUP_TYPE_PROCESS, rank,
                                            OTF2_UNDEFINED_LOCATION_GROUP);
    OTF2_GlobalDefWriter_WriteLocation(writer, rank, 0, OTF2_LOCATION_TYPE_CPU_THREAD, 0, rank);
  }
  const std::uint64_t locations[] = {0, 1};
  const std::uint64_t members[] = {1, 0};
  OTF2_GlobalDefWriter_WriteGroup(writer, 0, 0, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, 0, 2, locations);
  OTF2_GlobalDefWriter_WriteGroup(writer, 1, 0, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, 0, 2, members);
  OTF2_GlobalDefWriter_WriteComm(writer, backwards, 0, 1, OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
}

struct Archive : Desk {
  Archive() {
    OTF2_Archive* archive = OTF2_Archive_Open((folder() / "run").c_str(), "traces", OTF2_FILEMODE_WRITE, 1 << 20,
                                              1 << 20, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    const OTF2_FlushCallbacks flush{[](auto...) -> OTF2_FlushType { return OTF2_FLUSH; }};
    OTF2_Archive_SetFlushCallbacks(archive, &flush, nullptr);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_SetMachineName(archive, "not\rtext"); // as any byte of the anchor file may be
    OTF2_Archive_OpenEvtFiles(archive);
    for (std::uint32_t rank = 0; rank < 2; ++rank) {
      write_events(OTF2_Archive_GetEvtWriter(archive, rank), rank);
    }
    write_definitions(OTF2_Archive_GetGlobalDefWriter(archive));
    REQUIRE(OTF2_Archive_Close(archive) == OTF2_SUCCESS);
  }
};

} // namespace

TEST_CASE_FIXTURE(Archive, "OTF2: requests, communicators, regions and hosts") {
  const Replay all = replay("run/traces.otf2 --summary" + on_star);
  CHECK(all.result.time_s == near((10 + 2 + 4 + 3) * 1e-3, 1e-3));
  CHECK(all.trace.recorded_time_s == near(30e-3, 1e-6));
  CHECK(matrix_of(all) == Matrix{{{0, 1}, {2, 4'000'008}}, {{1, 0}, {1, 8}}});
  CHECK(activity(all, "wait").recorded_s == near(14e-3, 1e-6));
  CHECK(all.trace.unsupported.at("MPI_Put") == 2);
  CHECK(replay("run --region solve" + on_star).result.time_s == near(9e-3, 1e-3));
  CHECK(replay("run --placement recorded").result.nodes == 2);
}

TEST_CASE_FIXTURE(Archive, "OTF2: a damaged archive is refused") {
  output_of("truncate -s 60 run/traces/1.evt");
  CHECK_MENTIONS(complaint("replay run"), "1.evt");
  output_of("rm run/traces.def");
  CHECK_MENTIONS(complaint("replay run"), "cannot read the definitions");
}

} // namespace fabricast::test
