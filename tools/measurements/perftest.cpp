// perftest: ib_write_bw, ib_read_lat and their kin, which use verbs with no MPI above them.

#include <algorithm>
#include <set>

#include "tools/measurements/log.hpp"

namespace fabricast::measuring {
namespace {

using namespace importing;

constexpr double least_streaming_bytes = 65536; // perftest's default size
constexpr double usual_depth = 128;
constexpr double largest_window = 4096;

/// One side's output, or both sides' as they come interleaved.
class Test {
public:
  explicit Test(Log& log) : log_(log) {}

  void read_line(std::size_t line) {
    const std::string_view text = log_.lines()[line];
    if (text.ends_with(" BW Test") || text.ends_with(" Latency Test")) {
      read_title(lower(text));
    } else if (contains(text, "GPU buffer") || contains(text, "cuMemAlloc") || contains(text, "Using ROCm Device")) {
      gpu_is_next_ = gpu_is_next_ || !contains(text, "deallocating");
    } else if (verb_.empty()) {
      return;
    } else if (text.starts_with("#bytes")) {
      heading_ = text;
    } else if (const std::vector<double> numbers = leading_numbers(text); !numbers.empty() && !heading_.empty()) {
      read_row(line, numbers);
    } else {
      read_setting(text);
    }
  }

private:
  Log& log_;
  std::string verb_;
  bool is_latency_ = false, both_ways_ = false, on_gpus_ = false, gpu_is_next_ = false;
  double depth_ = usual_depth;
  std::string_view heading_;
  std::string local_, remote_;
  std::string* address_ = nullptr;
  std::set<std::vector<double>> rows_; // the server repeats the client's last

  void read_title(const std::string& title) {
    const Views words = split(title, " \t_");
    const std::string_view verb = words[words.front() == "rdma" ? 1 : 0];
    verb_ = is_one_of(verb, {"write", "read", "send", "atomic"}) ? verb : "";
    if (verb_.empty()) {
      return;
    }
    is_latency_ = contains(title, "latency");
    both_ways_ = contains(title, "bidirectional");
    on_gpus_ = gpu_is_next_ || (on_gpus_ && heading_.empty() && address_ == nullptr);
    gpu_is_next_ = false;
    heading_ = {};
    address_ = nullptr;
    log_.recognise(fmt::format("ib_{}_{}", verb_, is_latency_ ? "lat" : "bw"));
  }

  void read_setting(std::string_view text) {
    if (Scanner scanner(text); scanner.pass("address: LID")) {
      address_ = text.starts_with("local") ? &local_ : &remote_;
      *address_ = scanner.word();
    } else if (text.starts_with("GID:") && address_ != nullptr) { // Ethernet has no LIDs
      *address_ = text;
    } else if (text.starts_with("TX depth")) {
      depth_ = number_after(text, "TX depth").value_or(usual_depth);
    }
  }

  Job job(double bytes) const {
    const auto& given = log_.given().job.options.values;
    if (!local_.empty() && local_ == remote_ && (!given.contains("nodes") || given.at("nodes") != "2")) {
      throw Question("is a loopback through one port, which crosses PCIe and the NIC but no cable",
                     "--nodes 2 to take it for a run between two nodes", "nodes=2");
    }
    // Verbs have no eager copies, no handshake, one port and no staging. A read first sends its request.
    std::vector<std::string> settings = {"mpi.eager-limit=0", "mpi.rails=1", "mpi.handshake-overhead=0",
                                         verb_ == "read" ? "mpi.handshake-latencies=1" : "mpi.handshake-latencies=0"};
    if (on_gpus_) {
      settings.insert(settings.end(), {"mpi.gpu-aware=yes", "mpi.gpudirect-limit=SYS", "mpi.gpu-latency=0"});
    }
    Facts facts{{"nodes", "2"},          {"ranks", "2"},
                {"ranks-per-node", "1"}, {"device", on_gpus_ ? "gpu" : "cpu"},
                {"bytes", whole(bytes)}, {"library", "openmpi"}};
    if (!is_latency_) {
      facts.insert({{"window", whole(std::min(depth_, largest_window))}, {"ways", both_ways_ ? "both" : "one"}});
    }
    return log_.job(is_latency_ ? "pingpong" : "bandwidth", facts, settings);
  }

  void read_row(std::size_t line, const std::vector<double>& numbers) {
    const bool has_typical = contains(heading_, "t_typical"); // else the test ran for a duration, and has only t_avg
    const std::size_t column = is_latency_ ? (has_typical ? 4 : 2) : 3;
    if (!rows_.insert(numbers).second) {
      return;
    }
    if (verb_ == "atomic") {
      log_.leave_out(line, "atomic operations are not modelled");
    } else if (numbers.size() <= column + (log_.is_cut(line) ? 1 : 0)) {
      log_.leave_out(line, "the row is cut off, or broken by other output");
    } else if (is_latency_) {
      log_.add(line, job(numbers[0]), numbers[column] * microsecond);
    } else if (numbers[0] < least_streaming_bytes) {
      log_.leave_out(line, "below 64 KiB the rate is that of perftest's own loop, not of the links");
    } else {
      const double unit = contains(heading_, "Gb/sec") ? gigabit_per_s : 1 << 20; // its MB is binary
      log_.add(line, job(numbers[0]), numbers[0] * (both_ways_ ? 2 : 1) / (numbers[column] * unit));
    }
  }
};

} // namespace

void read_perftest(Log& log) {
  Test test(log);
  for (std::size_t line = 0; line < log.lines().size(); ++line) {
    test.read_line(line);
  }
}

} // namespace fabricast::measuring
