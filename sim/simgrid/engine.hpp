#pragma once

namespace simgrid::s4u {
class Engine;
}

namespace fabricast {

/// The process's one SimGrid engine, made on first use, with plain max-min sharing and no TCP corrections. SimGrid
/// takes over signals and aborts on some input, so only worker processes call this.
simgrid::s4u::Engine& simgrid_engine();

/// The same, ready to run: it gets an empty root zone if no XML platform was loaded.
simgrid::s4u::Engine& rooted_engine();

} // namespace fabricast
