#include <algorithm>

#include "platforms/import/text.hpp"
#include "platforms/input.hpp"
#include "tests/platforms/import/fixtures.hpp"

// Real files, where a copy of them lies beside the source tree, against the counts in their index.

namespace fabricast::test {
namespace {

using namespace importing;

const std::filesystem::path samples = FABRICAST_SOURCE_DIR "/../shared/samples";

/// The number after "NAME=" in a sample's counts, or -1.
int expected(const std::string& counts, const std::string& name) {
  const std::string text = "; " + counts;
  Scanner scanner(text);
  return scanner.pass(name + "=") ? scanner.integer().value_or(-1) : -1;
}

void check_prints_back(const ImportedMachine& machine, const std::string& text) {
  const Document document("", text);
  std::size_t row = 0;
  for (const std::string_view line : document.lines()) {
    const Views words = split(line);
    if (std::ranges::count(words, "X") == 1 && !contains(line, "Self")) {
      const std::vector<std::string>& paths = machine.summary.matrix.paths.at(row++);
      for (std::size_t i = 1; i < words.size() && i <= paths.size() && std::isupper(words[i][0]) != 0; ++i) {
        CHECK(paths[i - 1] == (words[i] == "SOC" ? "SYS" : words[i]));
      }
    }
  }
  CHECK(row > 0);
}

void check_counts(const PlatformSummary& summary, const std::string& counts) {
  const ClassSummary& first = summary.classes.front();
  int gpus = 0;
  for (const ClassSummary& each : summary.classes) {
    gpus += each.gpus * each.count.value_or(1);
  }
  const bool packages_are_whole = expected(counts, "cores") % std::max(1, expected(counts, "packages")) == 0;
  for (const auto& [name, found] :
       std::vector<std::pair<std::string, int>>{{"gpus", gpus},
                                                {"gpus_total", gpus},
                                                {"nvidia_gpu_pci", gpus},
                                                {"nvidia_or_3D_pci_lines", gpus},
                                                {"nic_rows", first.nics},
                                                {"openfabrics_osdev", first.nics},
                                                {"cores", first.cores},
                                                {packages_are_whole ? "packages" : "numa", first.sockets},
                                                {"hosts", summary.nodes},
                                                {"distinct_hosts", summary.nodes},
                                                {"ca_ports", summary.nodes},
                                                {"switches", summary.switches},
                                                {"switch_records", summary.switches}}) {
    // A node always has a NIC, and a block stands as a switch.
    if (const int count = expected(counts, " " + name); count > 0 || (count == 0 && contains(name, "gpu"))) {
      const std::string what = name;
      CHECK_MESSAGE(found == count, what);
    }
  }
}

} // namespace

TEST_CASE("every real sample has its expected counts" * doctest::skip(!std::filesystem::exists(samples))) {
  const Document index("", read_text_file(samples / "SOURCES.tsv", "index", 1 << 20));
  int checked = 0;
  for (const std::string_view line : index.lines()) {
    const Views cells = split(line, "\t");
    const std::string name(cells.empty() ? "" : cells.front());
    if (!is_one_of(name.substr(0, name.find_first_of("/-")),
                   {"nvidia", "lstopo", "nccl", "ibstat", "ibnetdiscover", "iblinkinfo", "slurm"})) {
      continue;
    }
    CAPTURE(name);
    const Source source = read_source(samples / name);
    const std::string counts(cells[cells.size() - 2]);
    if (contains(name, "/not-") || contains(counts, "cables=0") || contains(counts, "pci_by_class=none")) {
      CHECK_THROWS_AS(import_machine({source}, {}), InputError);
      continue;
    }
    const ImportedMachine machine = import_machine({source}, {});
    check_counts(machine.summary, counts);
    if (name.starts_with("nvidia")) {
      check_prints_back(machine, source.files.front().text);
    }
    CHECK_FALSE(open_machine_text(machine.toml, "m.toml")->place({}, {}).allocation->seats.empty());
    ++checked;
  }
  CHECK(checked > 70);
}

TEST_CASE("real forwarding tables lead to every host" * doctest::skip(!std::filesystem::exists(samples))) {
  const ImportedMachine machine =
      import_machine({read_source(samples / "ibnetdiscover/avakas.txt"), read_source(samples / "ibroute/avakas")}, {});
  CHECK_MENTIONS(machine.summary.fabrics.at(0), "288 cables, with forwarding tables");
  const auto platform = open_machine_text(machine.toml, "m.toml");
  const PlacedJob job = platform->place({{{"nodes", "280"}, {"ranks", "280"}}}, {});
  for (const auto& seat : job.allocation->seats) {
    std::vector<LinkId> links;
    job.allocation->append_route(job.allocation->seats.front().endpoint, seat.endpoint, links);
    const auto is_cable = [&](LinkId link) { return job.allocation->links[link].kind == Cause::fabric; };
    CHECK(std::ranges::count_if(links, is_cable) <= 2);
  }
}

} // namespace fabricast::test
