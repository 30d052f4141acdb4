#include "sim/simgrid/engine.hpp"

#include <csignal>
#include <string>
#include <vector>

#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/NetZone.hpp>
#include <simgrid/version.h>

namespace fabricast {
namespace {

simgrid::s4u::Engine* start_engine() {
  // A private command line: SimGrid would consume, or abort on, parts of the user's.
  static std::vector<std::string> words = {"fabricast",
                                           "--log=root.thres:warning",
                                           "--log=no_loc",
                                           "--cfg=network/model:CM02",
                                           "--cfg=network/crosstraffic:0",
                                           "--cfg=network/TCP-gamma:1e30",
                                           "--cfg=surf/precision:1e-14",
                                           "--cfg=maxmin/precision:1e-9"};
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) {
    argv.push_back(word.data());
  }
  int argc = static_cast<int>(argv.size());
  argv.push_back(nullptr);
  auto* engine = new simgrid::s4u::Engine(&argc, argv.data()); // never freed: tearing it down only costs time
  std::signal(SIGINT, SIG_DFL);
  return engine;
}

} // namespace

simgrid::s4u::Engine& simgrid_engine() {
  static simgrid::s4u::Engine* const engine = start_engine();
  return *engine;
}

simgrid::s4u::Engine& rooted_engine() {
  simgrid::s4u::Engine& engine = simgrid_engine();
#if SIMGRID_VERSION_MAJOR < 4
  if (engine.get_netzone_root() == nullptr) {
    simgrid::s4u::create_empty_zone("fabricast")->seal();
  }
#else
  engine.get_netzone_root(); // asking makes one
#endif
  return engine;
}

} // namespace fabricast
