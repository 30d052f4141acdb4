#include <algorithm>
#include <numeric>

#include "platforms/import/readers/readers.hpp"
#include "sim/allocation.hpp"

namespace fabricast::importing {
namespace {

constexpr int most_cpu_numbers = 8192;

struct Cell {
  PathClass path = PathClass::self;
  int nvlinks = 0;

  bool operator==(const Cell&) const = default;
};

struct MatrixRow {
  std::size_t line = 0;
  std::string name;
  std::vector<Cell> cells;
  std::vector<int> cpus;

  bool is_gpu() const { return name.starts_with("GPU"); }
};

std::optional<Cell> parse_cell(std::string_view word) {
  if (const std::optional<int> links = word.starts_with("NV") ? parse_index(word.substr(2)) : std::nullopt) {
    return *links > 0 && *links <= 256 ? std::optional(Cell{PathClass::nvlink, *links}) : std::nullopt;
  }
  using enum PathClass;
  for (const PathClass path : {self, pix, pxb, phb, node, sys}) {
    if (name_of(path) == (word == "SOC" ? "SYS" : word)) {
      return Cell{path};
    }
  }
  return std::nullopt;
}

/// "0-11,24-35"; nothing for "N/A".
std::vector<int> parse_cpus(std::string_view list) {
  std::set<int> cpus;
  for (const std::string_view range : split(list, ",")) {
    Scanner scanner(range);
    const int first = scanner.integer().value_or(most_cpu_numbers);
    const int last = scanner.take("-") ? scanner.integer().value_or(first) : first;
    for (int cpu = first; cpu <= last && cpu < most_cpu_numbers; ++cpu) {
      cpus.insert(cpu);
    }
  }
  return {cpus.begin(), cpus.end()};
}

/// Without the first few, which a log or pdsh puts before every line.
Views words_of(std::string_view line, std::size_t prefix = 0) {
  Views words = split(line, " \t|");
  words.erase(words.begin(), words.begin() + std::min(static_cast<std::ptrdiff_t>(prefix), std::ssize(words)));
  return words;
}

/// Rows name themselves, so the header, which pasting mangles most, is not needed.
std::optional<MatrixRow> parse_row(const Document& document, std::size_t line, std::size_t prefix) {
  const Views words = words_of(document.lines()[line], prefix);
  MatrixRow row{line, words.empty() ? "" : std::string(words.front())};
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::optional<Cell> cell = parse_cell(words[i]);
    if (!cell) {
      if (row.is_gpu() && i == 2 && is_one_of(words[i], {"OK", "NS", "CNS", "GNS", "TNS", "U"})) {
        throw InputError("{}: this is the matrix of nvidia-smi topo -p2p, which has no paths; run nvidia-smi topo -m",
                         document.place(line));
      }
      row.cpus = parse_cpus(words[i]);
      break;
    }
    row.cells.push_back(*cell);
  }
  return row.cells.empty() ? std::nullopt : std::optional(row);
}

/// Finds the tree whose paths a matrix shows. An NVLink hides the PCIe path between its GPUs.
class Matrix {
public:
  Matrix(const Document& document, std::size_t& line, std::size_t prefix)
      : document_(document), place_(document.place(line)) {
    for (; line < document.lines().size() && (rows_.empty() || rows_.size() < size()); ++line) {
      if (std::optional<MatrixRow> row = parse_row(document, line, prefix)) {
        rows_.push_back(std::move(*row));
      } else if (!words_of(document.lines()[line], prefix).empty()) {
        break;
      }
    }
    gpus_ = std::ranges::count_if(rows_, &MatrixRow::is_gpu);
    restore_nic_rows();
    check();
    read_legend(line--);
  }

  void report(Findings& findings) const {
    NodeFacts facts;
    facts.gpus = {static_cast<int>(gpus_), place_};
    if (rows_.size() > gpus_) {
      facts.rdma_devices = {static_cast<int>(rows_.size() - gpus_), place_};
    }
    facts.nvlinks.place = place_;
    std::vector<std::vector<int>> affinities;
    for (std::size_t gpu = 0; gpu < gpus_; ++gpu) {
      affinities.push_back(rows_[gpu].cpus);
      std::vector<int>& links = facts.nvlinks.value.between.emplace_back();
      for (std::size_t peer = 0; peer < gpus_; ++peer) {
        links.push_back(rows_[gpu].cells[peer].nvlinks);
      }
    }
    std::vector<double> positions = read_affinities(affinities, place_, facts);
    if (const std::vector<int> domains = groups_within(PathClass::node);
        facts.cores && std::ranges::count(positions, 0.5) == std::ssize(positions) &&
        std::set(domains.begin(), domains.end()).size() == 2) {
      // The affinities show one NUMA domain, but the paths show two.
      const std::string doubt = "some paths cross to a second socket";
      const bool gpus_share_one =
          std::count(domains.begin(), domains.begin() + std::ssize(positions), 0) == std::ssize(positions);
      facts.sockets = {2, place_, doubt};
      facts.cores = {facts.cores.value * (gpus_share_one ? 2 : 1), place_, doubt};
      positions.clear();
    }
    facts.layout = {{lay_out(positions, findings), true}, place_};
    findings.add_listing({place_, facts}, "nvidia-smi topo -m");
  }

private:
  const Document& document_;
  const std::string place_;
  std::vector<MatrixRow> rows_;
  std::size_t gpus_ = 0;

  std::size_t size() const { return rows_.front().cells.size(); }
  PathClass path(std::size_t from, std::size_t to) const { return rows_[from].cells[to].path; }

  /// People often cut a listing after the GPUs. If the header shows that only NICs are missing, their columns say
  /// enough; the paths among them are hidden, as an NVLink would hide them.
  void restore_nic_rows() {
    const std::size_t first = rows_.front().line;
    const std::string_view header = first > 0 ? document_.lines()[first - 1] : "";
    const auto is_whole = [&](const MatrixRow& row) { return row.cells.size() == size(); };
    if (!contains(header, "GPU0") || contains(header, fmt::format("GPU{}", gpus_)) ||
        !std::ranges::all_of(rows_, is_whole) || size() > std::size_t{2} * most_devices) {
      return;
    }
    for (std::size_t nic = rows_.size(); nic < size(); ++nic) {
      MatrixRow row{first, fmt::format("NIC{}", nic - gpus_), std::vector(size(), Cell{PathClass::nvlink})};
      for (std::size_t other = 0; other < nic; ++other) {
        row.cells[other] = rows_[other].cells[nic];
      }
      row.cells[nic] = {};
      rows_.push_back(std::move(row));
    }
  }

  void check() const {
    if (size() > std::size_t{2} * most_devices) {
      throw InputError("{}: a node may have {} GPUs and as many NICs", place_, most_devices);
    }
    for (const MatrixRow& row : rows_) {
      if (row.cells.size() != rows_.size()) {
        throw InputError("{}: row {} has {} paths, but the matrix has {} rows; paste all of it, with unbroken lines",
                         document_.place(row.line), row.name, row.cells.size(), rows_.size());
      }
    }
    for (std::size_t i = 0; i < size(); ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        if (rows_[i].cells[j] != rows_[j].cells[i] || (path(i, j) == PathClass::self) != (i == j) ||
            rows_[i].is_gpu() != (i < gpus_)) {
          throw InputError("{} and {} contradict each other about the path from {} to {}; run nvidia-smi topo -m again",
                           document_.place(rows_[j].line), document_.place(rows_[i].line), rows_[j].name,
                           rows_[i].name);
        }
      }
    }
  }

  /// "NIC0: mlx5_0"
  void read_legend(std::size_t line) {
    for (; line < document_.lines().size() && !contains(document_.lines()[line], "GPU0"); ++line) {
      const Views words = split(document_.lines()[line], " \t:");
      for (MatrixRow& row : rows_) {
        if (words.size() >= 2 && row.name.starts_with("NIC") && row.name == words[words.size() - 2]) {
          row.name = words.back();
        }
      }
    }
  }

  /// For each device, the first of those that it reaches by paths no farther than `reach`.
  std::vector<int> groups_within(PathClass reach) const {
    std::vector<int> group(size());
    std::iota(group.begin(), group.end(), 0);
    const auto join = [&](std::size_t one, std::size_t other) {
      const auto [kept, dropped] = std::minmax({group[one], group[other]});
      std::ranges::replace(group, dropped, kept);
    };
    for (std::size_t i = 0; i < size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        if (path(i, j) > PathClass::nvlink && path(i, j) <= reach) {
          join(i, j);
        }
      }
    }
    for (std::size_t i = 0; reach == PathClass::node && i < gpus_; ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        if (group[i] != group[j] && rows_[i].cpus == rows_[j].cpus && !are_remote(group, group[i], group[j])) {
          join(i, j);
        }
      }
    }
    return group;
  }

  bool are_remote(const std::vector<int>& group, int one, int other) const {
    for (std::size_t i = 0; i < size(); ++i) {
      for (std::size_t j = 0; group[i] == one && j < size(); ++j) {
        if (group[j] == other && path(i, j) == PathClass::sys) {
          return true;
        }
      }
    }
    return false;
  }

  std::vector<PlacedDevice> lay_out(std::vector<double> positions, Findings& findings) const {
    std::vector<PlacedDevice> devices;
    devices.reserve(size());
    for (const MatrixRow& row : rows_) {
      devices.push_back({row.is_gpu(), row.is_gpu() || row.name.starts_with("NIC") ? "" : row.name});
    }
    for (const PathClass reach : {PathClass::node, PathClass::phb, PathClass::pxb, PathClass::pix}) {
      const std::vector<int> group = groups_within(reach);
      for (std::size_t i = 0; i < size(); ++i) {
        devices[i].path.push_back(group[i]);
        for (std::size_t j = 0; j < i; ++j) {
          if (group[i] == group[j] && path(i, j) > reach) {
            findings.note(place_ + ": no PCIe tree has all these paths; some are taken to be nearer than shown");
          }
        }
      }
    }
    std::set<int> domains;
    for (const PlacedDevice& device : devices) {
      domains.insert(device.path.front());
    }
    // A domain without a GPU has no affinity, and is put across the node from the first GPU.
    const double across = positions.empty() ? 0 : 1 - positions.front();
    for (PlacedDevice& device : devices) {
      const int first = device.path.front();
      const double by_order = (std::distance(domains.begin(), domains.find(first)) + 0.5) / domains.size();
      device.position = positions.empty() ? by_order : (first < std::ssize(positions) ? positions[first] : across);
    }
    return devices;
  }
};

} // namespace

void read_gpu_matrix(const Document& document, Findings& findings) {
  for (std::size_t line = 0; line < document.lines().size(); ++line) {
    if (!contains(document.lines()[line], "GPU0")) {
      continue;
    }
    const Views words = words_of(document.lines()[line]);
    const Views start = {"GPU0", "X"};
    const std::size_t prefix = std::search(words.begin(), words.end(), start.begin(), start.end()) - words.begin();
    if (prefix < words.size()) {
      Matrix(document, line, prefix).report(findings);
    }
  }
}

} // namespace fabricast::importing
