#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/outcome.hpp"
#include "sim/parameter.hpp"
#include "sim/program.hpp"

namespace fabricast {

/// All that a workload knows about where it runs.
struct Resources {
  Rank ranks = 1;
  Device device = Device::cpu;
  double memory_bytes = unlimited;      // of the rank that has least
  const Processor* processor = nullptr; // of that rank, for codes that balance a GPU against its host
  bool has_nvlink = false;              // from the first rank to every other on its node
};

/// How a microbenchmark's simulated time becomes the time of one operation.
struct Loop {
  std::int64_t runs = 1;       // of the program, each from an idle machine
  std::int64_t operations = 1; // in one run
  bool starts_together = false;
};

/// Two shortened runs of a program whose cost grows evenly with its steps. Their difference is free of start-up and
/// drain, and the whole run is `longer` and `reach` times that difference.
struct Samples {
  std::unique_ptr<Program> shorter, longer;
  double reach = 0;
};

/// A number that a workload reports beside its time.
struct Figure {
  std::string name; // in JSON
  std::string label;
  Dimension dimension = Dimension::number;
  double unit = 1; // of the JSON value, in base units: 1e9 for `gflops`
};

using FigureValues = std::map<std::string, double>;

/// A workload with every choice made. Its own streams are the whole run.
class Plan : public Program {
public:
  /// The options that give this same plan, defaults included.
  virtual Options chosen() const = 0;
  /// A value for each of the workload's figures. With a loop, `outcome` describes one operation.
  virtual FigureValues figures(const Outcome& outcome) const = 0;
  virtual std::optional<Loop> loop() const { return std::nullopt; }
  /// What to simulate in its place, if it is long.
  virtual std::optional<Samples> samples() const { return std::nullopt; }
  /// Whether it copies each message to the host and back, as around an MPI that does not know GPUs.
  virtual bool stages_on_host() const { return false; }
  /// What `time_s` covers, if that depends on the options.
  virtual std::optional<std::string> time_label() const { return std::nullopt; }
};

/// How many operations lane 0 of rank 0 yields.
std::int64_t count_operations(const Program& program);

struct Workload {
  std::string name;
  std::string summary;
  std::string time_label; // what `time_s` covers
  Parameters parameters;
  std::vector<Figure> figures;
  /// Throws InputError on bad options, and on a job that is too large for the memory or for the simulator.
  std::function<std::unique_ptr<Plan>(const Options&, const Resources&)> plan;
  std::vector<KernelKind> kernels;  // that it runs, besides streams
  const Parameter* grid = nullptr;  // the option that fixes the number of ranks, if there is one
  std::optional<Rank> lone_ranks;   // when no option sizes the job: this many ranks, on a node each
  const Parameter* input = nullptr; // the option that names an HPL.dat, if it reads one
  const Parameter* sizes = nullptr; // the option that may hold a range or a list, if there is one
};

/// Every workload, in the order of the help page.
const std::vector<Workload>& workloads();

/// Lets jobs name a workload of your own. It may move the others, so keep no reference to one across it.
void add_workload(Workload workload);

/// Throws InputError with the nearest name.
const Workload& find_workload(std::string_view name);

/// An option whose default is its first choice.
Parameter one_of(const std::string& name, const std::string& help, const std::vector<std::string>& choices);

/// The value of an option whose default is its first choice, as an enumeration that follows `parameter.choices`.
template <class Enum>
Enum read_choice(const Options& options, const Parameter& parameter) {
  return options.choice<Enum>(parameter).value_or(Enum{});
}

/// How an enumeration that follows `parameter.choices` is typed, as an entry of `Options::values`.
template <class Enum>
std::pair<std::string, std::string> as_option(const Parameter& parameter, Enum value) {
  return {parameter.name, parameter.choices[static_cast<std::size_t>(value)]};
}

} // namespace fabricast
