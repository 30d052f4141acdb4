/* Writes the stencil of trace_inputs.py as Score-P would record it: stencil_otf2 FOLDER RANKS STEPS */

#include <otf2/otf2.h>
#include <stdlib.h>

enum Name { solve, irecv, isend, waitall, allreduce, name_count };
static const char* const names[name_count] = {"solve", "MPI_Irecv", "MPI_Isend", "MPI_Waitall", "MPI_Allreduce"};

enum { world = 0, faces = 6, face_bytes = 20000, compute_ns = 200000, call_ns = 500 };
static const int offsets[faces] = {1, -1, 10, -10, 100, -100};

static void write_step(OTF2_EvtWriter* writer, int rank, int ranks, OTF2_TimeStamp* now) {
  OTF2_EvtWriter_Enter(writer, NULL, *now, solve);
  OTF2_EvtWriter_Leave(writer, NULL, *now += compute_ns, solve);
  for (int face = 0; face < faces; ++face) {
    OTF2_EvtWriter_Enter(writer, NULL, *now += call_ns, irecv);
    OTF2_EvtWriter_MpiIrecvRequest(writer, NULL, *now, face);
    OTF2_EvtWriter_Leave(writer, NULL, *now += call_ns, irecv);
  }
  for (int face = 0; face < faces; ++face) {
    const int to = (rank + ranks + offsets[face]) % ranks;
    OTF2_EvtWriter_Enter(writer, NULL, *now += call_ns, isend);
    OTF2_EvtWriter_MpiIsend(writer, NULL, *now, to, world, face, face_bytes, faces + face);
    OTF2_EvtWriter_Leave(writer, NULL, *now += call_ns, isend);
  }
  OTF2_EvtWriter_Enter(writer, NULL, *now += call_ns, waitall);
  for (int face = 0; face < faces; ++face) {
    const int from = (rank + ranks - offsets[face]) % ranks;
    OTF2_EvtWriter_MpiIrecv(writer, NULL, *now, from, world, face, face_bytes, face);
    OTF2_EvtWriter_MpiIsendComplete(writer, NULL, *now, faces + face);
  }
  OTF2_EvtWriter_Leave(writer, NULL, *now += call_ns, waitall);
  OTF2_EvtWriter_Enter(writer, NULL, *now += call_ns, allreduce);
  OTF2_EvtWriter_MpiCollectiveBegin(writer, NULL, *now);
  OTF2_EvtWriter_MpiCollectiveEnd(writer, NULL, *now, OTF2_COLLECTIVE_OP_ALLREDUCE, world, OTF2_UNDEFINED_UINT32,
                                  8UL * ranks, 8UL * ranks);
  OTF2_EvtWriter_Leave(writer, NULL, *now += call_ns, allreduce);
}

static void write_definitions(OTF2_GlobalDefWriter* writer, int ranks, OTF2_TimeStamp length) {
  OTF2_GlobalDefWriter_WriteClockProperties(writer, 1000000000, 0, length, OTF2_UNDEFINED_TIMESTAMP);
  for (int name = 0; name < name_count; ++name) {
    OTF2_GlobalDefWriter_WriteString(writer, name, names[name]);
    OTF2_GlobalDefWriter_WriteRegion(writer, name, name, name, name, OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_UNKNOWN,
                                     OTF2_REGION_FLAG_NONE, name, 0, 0);
  }
  OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, 0, 0, 0, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
  uint64_t* members = malloc(ranks * sizeof *members);
  for (int rank = 0; rank < ranks; ++rank) {
    OTF2_GlobalDefWriter_WriteLocationGroup(writer, rank, 0, OTF2_LOCATION_GROUP_TYPE_PROCESS, 0,
                                            OTF2_UNDEFINED_LOCATION_GROUP);
    OTF2_GlobalDefWriter_WriteLocation(writer, rank, 0, OTF2_LOCATION_TYPE_CPU_THREAD, 0, rank);
    members[rank] = rank;
  }
  OTF2_GlobalDefWriter_WriteGroup(writer, 0, 0, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, 0, ranks, members);
  OTF2_GlobalDefWriter_WriteGroup(writer, 1, 0, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, 0, ranks, members);
  OTF2_GlobalDefWriter_WriteComm(writer, world, 0, 1, OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
  free(members);
}

static OTF2_FlushType always_flush(void* data, OTF2_FileType type, OTF2_LocationRef location, void* caller, bool last) {
  (void)data, (void)type, (void)location, (void)caller, (void)last;
  return OTF2_FLUSH;
}

int main(int count, char** words) {
  if (count != 4) {
    return EXIT_FAILURE;
  }
  const int ranks = (int)strtol(words[2], NULL, 10);
  const int steps = (int)strtol(words[3], NULL, 10);
  OTF2_Archive* archive = OTF2_Archive_Open(words[1], "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_EVENTS_DEFAULT,
                                            OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
  const OTF2_FlushCallbacks flush = {always_flush, NULL};
  OTF2_Archive_SetFlushCallbacks(archive, &flush, NULL);
  OTF2_Archive_SetSerialCollectiveCallbacks(archive);
  OTF2_Archive_OpenEvtFiles(archive);
  OTF2_Archive_OpenDefFiles(archive);
  OTF2_TimeStamp now = 0;
  for (int rank = 0; rank < ranks; ++rank) {
    OTF2_EvtWriter* writer = OTF2_Archive_GetEvtWriter(archive, rank);
    now = 0;
    for (int step = 0; step < steps; ++step) {
      write_step(writer, rank, ranks, &now);
    }
    OTF2_Archive_CloseEvtWriter(archive, writer);
    OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, rank));
  }
  OTF2_Archive_CloseEvtFiles(archive);
  OTF2_Archive_CloseDefFiles(archive);
  write_definitions(OTF2_Archive_GetGlobalDefWriter(archive), ranks, now);
  return OTF2_Archive_Close(archive) == OTF2_SUCCESS ? EXIT_SUCCESS : EXIT_FAILURE;
}
