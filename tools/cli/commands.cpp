#include "tools/cli/command.hpp"

namespace fabricast::cli {

// Each stands in the file of its area.
Command run_command();
Command replay_command();
Command trace_command();
Command explain_command();
Command sweep_command();
Command search_command();
Command merge_command();
Command platform_command();
Command import_command();
Command calibrate_command();
Command validate_command();
Command lesson_command();
Command kit_command();
Command reference_command();
Command manual_command();
Command complete_command();

std::vector<Command> commands() {
  return {
      run_command(),       //
      replay_command(),    //
      trace_command(),     //
      explain_command(),   //
      sweep_command(),     //
      search_command(),    //
      merge_command(),     //
      platform_command(),  //
      import_command(),    //
      calibrate_command(), //
      validate_command(),  //
      lesson_command(),    //
      kit_command(),       //
      reference_command(), //
      manual_command(),    //
      complete_command(),  //
  };
}

} // namespace fabricast::cli
