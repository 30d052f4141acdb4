#include "tools/trace_writing.hpp"

#include "sim/temporary_file.hpp"
#include "tools/format/text.hpp"
#include "tools/output_files.hpp"
#include "tools/run.hpp"
#include "tools/worker.hpp"
#include "workloads/forecast.hpp"
#include "workloads/traces/writers.hpp"

namespace fabricast {
namespace {

enum class TraceFormat { native, simgrid };

/// Returns the number of ranks.
Rank write_text(const Job& job, TraceFormat format, traces::TextOutput&& output) {
  const Workload& workload = find_workload(job.workload);
  const std::unique_ptr<Platform> platform = open_platform(job);
  const PlacedJob placed = platform->place(job.options, wish_of(workload, job.options));
  Allocation& allocation = *placed.allocation;
  const std::unique_ptr<Plan> plan = workload.plan(job.options, resources_of(allocation));
  check_forecast(*plan, allocation, job.options);
  if (format == TraceFormat::native) {
    traces::write_native(*plan, workload.name, allocation.device, output);
  } else {
    traces::write_simgrid(*plan, allocation, prepare_library(job.options, *plan, allocation), output);
  }
  output.close();
  return plan->ranks();
}

} // namespace

const Parameter& trace_format_parameter() {
  static const Parameter format =
      one_of("format", "Our own format, or SimGrid's time-independent one", {"native", "simgrid"});
  return format;
}

WrittenTrace write_trace(Job job, const std::string& path) {
  const auto format = read_choice<TraceFormat>(job.options, trace_format_parameter());
  job.options.values.erase(trace_format_parameter().name);
  check_single_job(job);
  if (path.empty()) {
    throw InputError("trace needs -o FILE");
  }
  const bool compress = path.ends_with(".gz");
  if (compress && format == TraceFormat::simgrid) {
    throw InputError("SimGrid cannot read a compressed trace; leave '.gz' off the name");
  }
  const TemporaryFile text;
  const int ranks = std::stoi(in_worker([&] {
    return std::to_string(write_text(job, format, {text.descriptor(), compress}));
  }));
  WrittenTrace written{as_option(trace_format_parameter(), format).second, {path}, ranks};
  if (format == TraceFormat::native) {
    write_files({{path, "", text.descriptor()}});
    return written;
  }
  // smpirun takes an index, and looks for what it lists from the folder in which it runs.
  written.files.push_back(path + ".actions");
  const std::string index = std::filesystem::absolute(written.files.back()).lexically_normal().string() + "\n";
  write_files({{written.files.back(), "", text.descriptor()}, {path, index}});
  written.smpirun =
      fmt::format("smpirun -np {} -platform PLATFORM.xml -hostfile PLATFORM.hosts -replay {}", ranks, shell_word(path));
  return written;
}

} // namespace fabricast
