#include "tests/fuzz/targets.hpp"

#include <fstream>

#include <unistd.h>

#include "platforms/description/description.hpp"
#include "platforms/description/lists.hpp"
#include "platforms/import/import.hpp"
#include "platforms/import/readers/readers.hpp"
#include "platforms/simgrid/xml_file.hpp"
#include "tools/hpl_input.hpp"
#include "tools/lessons/calculator.hpp"
#include "tools/lessons/lesson.hpp"
#include "tools/lessons/prose.hpp"
#include "tools/measurements/log.hpp"
#include "tools/study/journal.hpp"
#include "tools/study/points.hpp"
#include "workloads/traces/trace.hpp"

namespace fabricast::test {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;
using Read = decltype(FuzzTarget::read);

const fs::path tests = FABRICAST_SOURCE_DIR "/tests";

Paths under(const fs::path& folder, Paths names) {
  for (fs::path& name : names) {
    name = tests / folder / name;
  }
  return names;
}

Paths seeds(Paths names) {
  return under("fuzz/seeds", std::move(names));
}

Paths stored(Paths names) {
  return under("stored/0.2", std::move(names));
}

Paths listings(Paths names) {
  return under("platforms/import/fixtures", std::move(names));
}

/// For the readers that take a path. It starts as a copy of the OTF2 archive.
class Folder {
public:
  Folder() { fs::copy(seeds({"otf2"}).front(), path_, fs::copy_options::recursive); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const fs::path& path() const { return path_; }

private:
  fs::path path_ = fs::temp_directory_path() / fmt::format("fabricast-fuzz-{}", getpid());
};

fs::path saved(const std::string& text, const std::string& name = "input") {
  static const Folder folder;
  fs::remove(folder.path() / name); // quicker than to truncate it
  std::ofstream(folder.path() / name) << text;
  return folder.path() / name;
}

void read_quantity(const std::string& text) {
  for (int each = 0; each <= static_cast<int>(Dimension::frequency); ++each) {
    try {
      format_quantity(parse_quantity(text, Dimension{each}), Dimension{each});
    } catch (const InputError&) {
      continue;
    }
  }
}

void read_names(const std::string& text) {
  for (const std::string& pattern : words_in(text)) {
    compress_names(expand_names(pattern));
  }
}

void read_machine(const std::string& text) {
  open_machine_text(text, "machine.toml")->summary({{{"ranks", "1"}}});
}

/// The text is the value of `key`, or without one a setting on each line.
Read reader_of_settings(const std::string& machine, const std::vector<std::string>& fixed, const std::string& key) {
  return [=, start = std::optional<Description>()](const std::string& text) mutable {
    if (!start) {
      start = read_description(machine, fixed);
    }
    std::vector<std::string> settings = {key + "=" + text};
    if (key.empty()) {
      const importing::Views lines = importing::split(text, "\n");
      settings.assign(lines.begin(), lines.end());
    }
    Description described = *start;
    described.assign(parse_settings(settings));
    const std::unique_ptr<Platform> platform = open_machine(std::move(described));
    const Options job{{{"nodes", "4"}, {"ranks-per-node", "1"}}};
    platform->summary(job);
    platform->route(job, "0", "3");
  };
}

void read_hostfile(const std::string& text) {
  static const std::unique_ptr<Platform> platform = open_machine(read_description("sdumont"));
  platform->place({{{"hostfile", saved(text)}}}, {});
}

void read_hpl_dat(const std::string& text) {
  read_hpl_input(saved(text), find_workload("hpl").parameters);
}

void read_text_trace(const std::string& text) {
  traces::read_trace(saved(text));
}

FuzzTarget otf2_target(const std::string& name, const std::string& file) {
  return {name, seeds({"otf2/" + file}), [file](const std::string& text) {
            saved(text, file);
            traces::read_trace(saved("").replace_filename("traces.otf2"));
          }};
}

Read importer(void (*read)(const importing::Document&, importing::Findings&)) {
  return [read](const std::string& text) {
    importing::Findings findings;
    read({"listing", text}, findings);
    if (findings.learned.empty() && findings.tables.empty()) {
      throw InputError("it is of another format");
    }
  };
}

void import_whole(const std::string& text) {
  import_machine({{"listing", {{"listing", text}}}}, {});
}

Read log_reader(void (*read)(measuring::Log&), const measuring::Facts& said = {{"nodes", "2"}}) {
  return [=](const std::string& text) {
    const importing::Document document("log", text);
    measuring::Log log(document, {{.options = {said}}});
    read(log);
    if (log.finish().measurements.empty()) {
      throw InputError("it holds no measurement");
    }
  };
}

void read_log_list(const std::string& text) {
  measuring::LogLists lists;
  lists.read({"list", text});
  lists.apply("logs/latency_inter.out", {});
}

void read_study(const std::string& text) {
  study::points_of(study::parse_study(text, "study.toml"));
}

void read_prose(const std::string& text) {
  lessons::Calculator calculator;
  calculator.define("run", lessons::Record{{"nodes", 4.0}, {"busiest.name", std::string("nic")}});
  lessons::prose_of({text, "lesson.toml"}, calculator);
}

void add_machine_targets(std::vector<FuzzTarget>& all) {
  all.insert(
      all.end(),
      {{"machine", stored({"machine.toml", "fitted.toml"}), read_machine},
       {"pcie", seeds({"pcie.txt"}), reader_of_settings("a100-sxm4", {"nic.count=2"}, "pcie.layout")},
       {"nvlink", seeds({"nvlink.txt"}), reader_of_settings("a100-sxm4", {"nvlink.wiring=listed"}, "nvlink.links")},
       {"graph", seeds({"graph.txt"}), reader_of_settings("generic", {"fabric.topology=graph"}, "")},
       {"settings", seeds({"tree.txt", "torus.txt", "dragonfly.txt"}), reader_of_settings("generic", {}, "")},
       {"hostfile", seeds({"hosts.txt"}), read_hostfile},
       {"simgrid-xml", seeds({"platform.xml"}), [](const std::string& text) { checked_simgrid_text(text, "xml"); }}});
}

void add_importers(std::vector<FuzzTarget>& all) {
  using namespace importing;
  all.insert(
      all.end(),
      {{"gathered", seeds({"gathered.txt"}), importer(read_gathered)},
       {"gpu-matrix", listings({"matrix.txt"}), importer(read_gpu_matrix)},
       {"lstopo-text", listings({"lstopo.txt"}), importer(read_lstopo_text)},
       {"lstopo-xml", listings({"lstopo.xml"}), importer(read_lstopo_xml)},
       {"nccl-xml", listings({"nccl.xml"}), importer(read_nccl_xml)},
       {"lscpu", listings({"lscpu.txt"}), importer(read_lscpu)},
       {"lspci", listings({"lspci.txt"}), importer(read_lspci)},
       {"gpu-list", seeds({"gpu-list.txt"}), importer(read_gpu_list)},
       {"ibstat", listings({"ibstat.txt"}), importer(read_ibstat)},
       {"ibnetdiscover", listings({"ibnetdiscover.txt", "ibnetdiscover-ports.txt"}), importer(read_ibnetdiscover)},
       {"iblinkinfo", listings({"iblinkinfo.txt"}), importer(read_iblinkinfo)},
       {"ibroute", listings({"ibroute.txt"}), importer(read_ibroute)},
       {"slurm", listings({"scontrol.txt", "slurm.conf", "topology.conf"}), importer(read_slurm_records)},
       {"sinfo", listings({"sinfo.txt"}), importer(read_sinfo)},
       {"class-table", listings({"classes.csv", "classes.md"}), importer(read_class_table)},
       {"import", listings({"classes.csv", "ibnetdiscover.txt", "matrix.txt", "slurm.conf"}), import_whole}});
}

void add_log_readers(std::vector<FuzzTarget>& all) {
  using namespace measuring;
  all.insert(
      all.end(),
      {{"run-table", {seeds({"runs.csv"}).front(), stored({"probe.csv"}).front()}, log_reader(read_run_table, {})},
       {"timing-tables", seeds({"regressions.csv", "timings.csv"}),
        log_reader(read_timing_tables, {{"nodes", "2"}, {"ranks-per-node", "1"}})},
       {"log-list", stored({"logs.txt"}), read_log_list},
       {"osu", seeds({"osu.log"}), log_reader(read_osu)},
       {"imb", seeds({"imb.log"}), log_reader(read_imb)},
       {"nccl-tests", seeds({"nccl-tests.log"}), log_reader(read_nccl_tests)},
       {"perftest", seeds({"perftest.log"}), log_reader(read_perftest)},
       {"p2p", seeds({"p2p.log"}), log_reader(read_p2p_test, {})},
       {"nvbandwidth", seeds({"nvbandwidth.log"}), log_reader(read_nvbandwidth, {})},
       {"hpl", seeds({"hpl.log"}), log_reader(read_hpl)},
       {"hpl-mxp", seeds({"hpl-mxp.log"}), log_reader(read_hpl_mxp)},
       {"speed3d", seeds({"speed3d.log"}), log_reader(read_speed3d, {{"nodes", "2"}, {"transform", "c2c"}})}});
}

} // namespace

const std::vector<FuzzTarget>& fuzz_targets() {
  static const std::vector<FuzzTarget> targets = [] {
    std::vector<FuzzTarget> all = {
        {"quantity", seeds({"quantity.txt"}), read_quantity},
        {"list", seeds({"list.txt"}), [](const std::string& text) { study::expand_list("bytes", text); }},
        {"names", seeds({"names.txt"}), read_names},
        {"hpl-dat", under("traces/programs", {"hpccinf.txt"}), read_hpl_dat},
        {"native-trace", seeds({"native.trace", "sampled.trace"}), read_text_trace},
        {"simgrid-trace", seeds({"simgrid.trace"}), read_text_trace},
        {"goal", seeds({"goal.trace"}), read_text_trace},
        otf2_target("otf2-events", "traces/0.evt"),
        otf2_target("otf2-definitions", "traces.def"),
        {"study", stored({"study.toml"}), read_study},
        {"lesson", stored({"lesson.toml"}),
         [](const std::string& text) { lessons::parse_lesson(text, "lesson.toml"); }},
        {"lesson-text", seeds({"prose.txt"}), read_prose},
        {"journal", stored({"study.csv.journal"}), [](const std::string& text) { study::read_journal(saved(text)); }}};
    add_machine_targets(all);
    add_importers(all);
    add_log_readers(all);
    return all;
  }();
  return targets;
}

} // namespace fabricast::test
