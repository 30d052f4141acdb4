// What every rank does by itself, all at once, so that they share a node's memory and links.

#include <fmt/format.h>

#include "workloads/fft/fft.hpp"
#include "workloads/grid.hpp"
#include "workloads/limits.hpp"
#include "workloads/linpack/schedule.hpp"
#include "workloads/micro/microbenchmark.hpp"

namespace fabricast::micro {
namespace {

constexpr std::int64_t longest_side = 10'000'000;

enum class Target { same, gpu, cpu };

const Parameter to_option =
    one_of("to", "Within the rank's memory, from its host to its GPU, or from there back", {"same", "gpu", "cpu"});
const Parameter sides_option{"size", "N for a square product, or MxNxK for an MxK matrix times a KxN one", "2048"};
const Parameter precision_option =
    one_of("precision", "Of the factors; half adds into single", {"double", "single", "half"});

const Figure gflops_figure{"gflops", "rate of one rank", Dimension::speed, 1e9};

/// A copy as programs pack their messages, and cudaMemcpy within a GPU or between it and pinned host memory.
class Copy final : public Microbenchmark {
public:
  Copy(const Options& options, const Resources& resources)
      : Microbenchmark(options, resources, Demand{1, 1, 2}.times(resources.ranks)),
        target_(read_choice<Target>(options, to_option)),
        both_ways_(read_choice<bool>(options, ways_parameter())),
        passes_(resources.device == Device::cpu ? 3 : 2),
        cause_(resources.device == Device::cpu ? Cause::packing : Cause::compute) {
    if (target_ != Target::same && resources.device != Device::gpu) {
      throw InputError("--to gpu and --to cpu need ranks on GPUs; use --device gpu on a class that has them");
    }
    if (target_ == Target::same && both_ways_) {
      throw InputError("--ways both needs two memories; add --to gpu or --to cpu");
    }
  }

  int lanes() const override { return both_ways_ ? 2 : 1; }
  std::optional<Loop> loop() const override { return Loop{.operations = iterations(), .starts_together = true}; }

  Options chosen() const override {
    Options options = Microbenchmark::chosen();
    options.values.insert({as_option(to_option, target_), as_option(ways_parameter(), both_ways_)});
    return options;
  }

  Stream<Operation> operations(Rank /*rank*/, int lane) const override {
    for (std::int64_t done = 0; done < iterations(); ++done) {
      if (target_ == Target::same) {
        co_yield op::Compute{{.memory_bytes = passes_ * bytes(), .footprint_bytes = 2.0 * bytes()}, cause_};
      } else {
        co_yield op::Copy{bytes(), (target_ == Target::cpu) == (lane == 0) ? Device::cpu : Device::gpu};
      }
    }
  }

private:
  Target target_;
  bool both_ways_;
  double passes_; // over memory; a CPU reads a line before it overwrites it
  Cause cause_;   // on a GPU packing has a stride, and is slower than a plain copy
};

/// C = C - A B, as Linpack's update charges it.
class Product final : public Microbenchmark {
public:
  Product(const Options& options, const Resources& resources)
      : Microbenchmark(options, resources, {}),
        sides_(read_sides(options, sides_option, longest_side)),
        precision_(read_choice<Precision>(options, precision_option)) {
    if (sides_.size() == 2 || sides_.size() > 3) {
      throw InputError("--size: give one side or three, like 2048 or 8192x8192x256");
    }
    sides_.resize(3, sides_.front());
    const double m = sides_[0];
    const double n = sides_[1];
    const double k = sides_[2];
    const Bytes factor_bytes = Bytes{8} >> static_cast<int>(precision_);
    const Bytes sum_bytes = std::max<Bytes>(4, factor_bytes);
    kernel_ = linpack::product(m, n, k, precision_, sum_bytes, factor_bytes);
    if (const double held = m * n * sum_bytes + (m + n) * k * factor_bytes; held > resources.memory_bytes) {
      throw out_of_memory("--size " + size_text(), held, resources.memory_bytes, "");
    }
  }

  std::optional<Loop> loop() const override { return Loop{.operations = iterations(), .starts_together = true}; }

  Options chosen() const override {
    Options options = Microbenchmark::chosen();
    options.values.insert({{sides_option.name, size_text()}, as_option(precision_option, precision_)});
    return options;
  }

  FigureValues figures(const Outcome& outcome) const override {
    FigureValues values = Microbenchmark::figures(outcome);
    values[gflops_figure.name] = per_second(kernel_.flops, outcome) / gflops_figure.unit;
    return values;
  }

  Stream<Operation> operations(Rank /*rank*/, int /*lane*/) const override {
    for (std::int64_t done = 0; done < iterations(); ++done) {
      co_yield op::Compute{kernel_};
    }
  }

private:
  std::string size_text() const { return fmt::to_string(fmt::join(sides_, "x")); }

  std::vector<std::int64_t> sides_;
  Precision precision_;
  Kernel kernel_;
};

/// The options of `fft` that describe a transform, and not how it is shared out.
const Parameters& transform_parameters() {
  static const Parameters all = [] {
    Parameters found = fft::workload().parameters;
    std::erase_if(found, [](const Parameter* each) {
      return each->name != "size" && each->name != "transform" && each->name != "precision";
    });
    return found;
  }();
  return all;
}

/// Each rank does what `fft` does on one rank, so that a rate measured here carries over to it.
class LocalTransform final : public Microbenchmark {
public:
  LocalTransform(const Options& options, const Resources& resources) : Microbenchmark(options, resources, {}) {
    Options forward = options;
    forward.values["direction"] = "forward";
    Resources of_one = resources;
    of_one.ranks = 1;
    alone_ = fft::workload().plan(forward, of_one);
  }

  std::optional<Loop> loop() const override { return Loop{.operations = iterations(), .starts_together = true}; }

  Options chosen() const override {
    Options options = Microbenchmark::chosen();
    for (const Parameter* parameter : transform_parameters()) {
      options.values[parameter->name] = alone_->chosen().text(*parameter).value_or("");
    }
    return options;
  }

  FigureValues figures(const Outcome& outcome) const override {
    FigureValues values = Microbenchmark::figures(outcome);
    values[gflops_figure.name] = alone_->figures(outcome).at(gflops_figure.name);
    return values;
  }

  Stream<Operation> operations(Rank /*rank*/, int /*lane*/) const override {
    for (std::int64_t done = 0; done < iterations(); ++done) {
      for (Stream<Operation> passes = alone_->operations(0, 0); const Operation* pass = passes.next();) {
        if (std::holds_alternative<op::Compute>(*pass)) {
          co_yield *pass;
        }
      }
    }
  }

private:
  std::unique_ptr<Plan> alone_;
};

template <class Kind>
std::unique_ptr<Plan> plan(const Options& options, const Resources& resources) {
  return std::make_unique<Kind>(options, resources);
}

} // namespace

std::vector<Workload> local_workloads() {
  std::vector<Workload> all = {
      {.name = "memcpy",
       .summary = "Every rank copies a buffer, within its memory or between its host and its GPU",
       .time_label = "one copy",
       .parameters = {&to_option, &ways_parameter()},
       .plan = plan<Copy>},
      {.name = "gemm",
       .summary = "Every rank multiplies two matrices of its own",
       .time_label = "one product",
       .parameters = {&sides_option, &precision_option},
       .figures = {gflops_figure},
       .plan = plan<Product>,
       .kernels = {KernelKind::gemm}},
      {.name = "local-fft",
       .summary = "Every rank transforms a 3D array of its own",
       .time_label = "one forward transform",
       .parameters = transform_parameters(),
       .figures = {gflops_figure},
       .plan = plan<LocalTransform>,
       .kernels = {KernelKind::fft}}};
  for (Workload& workload : all) {
    workload.lone_ranks = 1;
    workload = Microbenchmark::declare(workload, workload.kernels.empty());
  }
  return all;
}

} // namespace fabricast::micro
