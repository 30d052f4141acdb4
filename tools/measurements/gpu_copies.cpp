// p2pBandwidthLatencyTest of the CUDA samples, and nvbandwidth. Both print matrices of copies within one node.

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "tools/measurements/log.hpp"

namespace fabricast::measuring {
namespace {

using namespace importing;

constexpr double gigabyte = 1e9;
// Neither prints its size. These are the defaults, at which only the rate matters.
constexpr double p2p_bytes = 160e6;
constexpr double p2p_latency_bytes = 16;
constexpr double nvbandwidth_bytes = 512 << 20;

struct Cell {
  std::size_t line = 0;
  int row = 0, column = 0;
  double value = 0;
};

/// The matrix under a title: a line of column numbers, then rows that start with their own. N/A is no cell.
std::vector<Cell> read_matrix(Log& log, std::size_t title) {
  constexpr std::size_t most_gpus = 1024;
  const Views& lines = log.lines();
  Views columns = title + 1 < lines.size() ? split(lines[title + 1]) : Views{};
  std::erase_if(columns, [](std::string_view word) { return !Scanner(word).integer(); });
  std::vector<Cell> cells;
  for (std::size_t line = title + 2; line < lines.size() && columns.size() <= most_gpus; ++line) {
    const Views words = split(lines[line]);
    if (words.empty() || !number_in(words.front())) {
      break;
    }
    if (words.size() != columns.size() + 1 || log.is_cut(line)) {
      log.leave_out(line, "the row is cut off, or its numbers run together");
      continue;
    }
    for (std::size_t index = 0; index < columns.size(); ++index) {
      if (const std::optional<double> value = number_in(words[index + 1])) {
        cells.push_back(
            {line, Scanner(words[0]).integer().value_or(0), Scanner(columns[index]).integer().value_or(0), *value});
      } else if (words[index + 1] != "N/A") {
        log.leave_out(line, "a cell is not a plain number");
      }
    }
  }
  return cells;
}

Facts on_gpus(const std::vector<int>& gpus, double bytes) {
  const std::string ranks = std::to_string(gpus.size());
  return {{"nodes", "1"},        {"ranks", ranks},        {"ranks-per-node", ranks},
          {"device", "gpu"},     {"bytes", whole(bytes)}, {"gpus", fmt::to_string(fmt::join(gpus, ","))},
          {"library", "openmpi"}};
}

/// cudaMemcpyPeer writes to its peer at any distance if it has access, and else passes through host memory.
Job peer_copy(const Log& log, int from, int to, double bytes, bool both_ways, bool has_access) {
  Facts facts = on_gpus({from, to}, bytes);
  facts.insert({{"window", "1"}, {"ways", both_ways ? "both" : "one"}});
  return log.job("bandwidth", facts, {"mpi.gpu-aware=yes", has_access ? "mpi.peer-limit=SYS" : "mpi.peer-limit=none"});
}

void read_p2p_bandwidths(Log& log, std::size_t title, const std::set<std::pair<int, int>>& without_access) {
  const bool both_ways = log.lines()[title].starts_with("Bidirectional");
  const bool is_enabled = contains(log.lines()[title], "Enabled");
  for (const auto& [line, row, column, value] : read_matrix(log, title)) {
    const Seconds once = p2p_bytes / (value * gigabyte);
    if (row != column) {
      const bool has_access = is_enabled && !without_access.contains({row, column});
      log.add(line, peer_copy(log, row, column, p2p_bytes, both_ways, has_access), (both_ways ? 2 : 1) * once);
    } else if (is_enabled && !both_ways) { // all four diagonals are this copy, counted as read plus written
      log.add(line, log.job("memcpy", on_gpus({row}, p2p_bytes)), 2 * once);
    }
  }
}

void read_p2p_latencies(Log& log, std::size_t title) {
  log.leave_out(title, "a latency between two GPUs is the time to queue and start a copy, not that of their path");
  for (const auto& [line, row, column, value] : read_matrix(log, title)) {
    if (row == column && contains(log.lines()[title], "Enabled")) {
      log.add(line, log.job("memcpy", on_gpus({row}, p2p_latency_bytes)), value * microsecond);
    }
  }
}

void read_host_copies(Log& log, std::string_view test, const std::vector<Cell>& cells) {
  const bool to_gpu = test.starts_with("host_to_");
  const bool all_at_once = test.starts_with("host_to_all") || test.starts_with("all_to_host");
  const auto add = [&](const Cell& cell, const std::vector<int>& gpus) {
    Facts facts = on_gpus(gpus, nvbandwidth_bytes);
    facts.insert({{"to", to_gpu ? "gpu" : "cpu"}, {"ways", contains(test, "bidirectional") ? "both" : "one"}});
    log.add(cell.line, log.job("memcpy", facts), nvbandwidth_bytes / (cell.value * gigabyte));
  };
  std::vector<int> gpus;
  std::optional<Cell> slowest;
  for (const Cell& cell : cells) {
    if (cell.row > 0) {
      log.leave_out(cell.line, "only the first row is from the CPU nearest to each GPU");
    } else if (all_at_once) {
      gpus.push_back(cell.column);
      slowest = slowest && slowest->value < cell.value ? slowest : cell;
    } else {
      add(cell, {cell.column});
    }
  }
  if (slowest) {
    add(*slowest, gpus);
  }
}

/// A bidirectional test prints the rate of one way while the other runs, and since version 0.6 their total too.
void read_nvbandwidth_matrix(Log& log, std::string_view test, std::size_t title) {
  const std::string_view heading = log.lines()[title];
  const bool between_gpus = test.starts_with("device_to_device");
  if (!contains(heading, "(GB/s)")) {
    log.leave_out(title, "the latency of a load from another memory is not modelled");
  } else if (!test.ends_with("_ce")) {
    log.leave_out(title, "copies by kernels reach other rates than those by the copy engines, which are modelled");
  } else if (!between_gpus && contains(heading, "CPU(row)")) {
    read_host_copies(log, test, read_matrix(log, title));
  } else if (!between_gpus) {
    log.leave_out(title, fmt::format("no workload does what {} times", test.substr(0, 80)));
  } else if (!contains(heading, "Total") && !contains(heading, "2 bandwidth")) {
    const bool to_row = contains(heading, " <- ");
    for (const auto& [line, row, column, value] : read_matrix(log, title)) {
      if (row != column) {
        log.add(line,
                peer_copy(log, to_row ? column : row, to_row ? row : column, nvbandwidth_bytes,
                          contains(heading, "<->"), true),
                nvbandwidth_bytes / (value * gigabyte));
      }
    }
  }
}

} // namespace

void read_p2p_test(Log& log) {
  std::set<std::pair<int, int>> without_access;
  for (std::size_t line = 0; line < log.lines().size(); ++line) {
    const std::string_view text = log.lines()[line];
    if (contains(text, "GPU Bandwidth Latency Test]")) {
      log.recognise("p2pBandwidthLatencyTest");
      without_access.clear();
    } else if (Scanner pair(text); contains(text, " CANNOT Access Peer") && pair.take("Device=")) {
      const int from = pair.integer().value_or(0);
      pair.pass("Device=");
      without_access.insert({from, pair.integer().value_or(0)});
    } else if (contains(text, "P2P=") && contains(text, "Matrix (")) {
      log.recognise("p2pBandwidthLatencyTest");
      contains(text, "Latency") ? read_p2p_latencies(log, line) : read_p2p_bandwidths(log, line, without_access);
    }
  }
}

void read_nvbandwidth(Log& log) {
  std::string_view test;
  for (std::size_t line = 0; line < log.lines().size(); ++line) {
    const std::string_view text = log.lines()[line];
    if (Scanner running(text); running.take("Running ")) {
      test = trimmed(running.word(), ".");
    } else if (text.starts_with("nvbandwidth Version")) {
      log.recognise("nvbandwidth");
    } else if (!test.empty() && contains(text, "(column)")) {
      log.recognise("nvbandwidth");
      read_nvbandwidth_matrix(log, test, line);
    }
  }
}

} // namespace fabricast::measuring
