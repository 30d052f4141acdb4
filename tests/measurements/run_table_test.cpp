#include "tests/measurements/shelf.hpp"

namespace fabricast::test {
namespace {

const std::string clean = "workload,n,nb,bcast,ranks-per-node,time_s\nhpl,50000,128,2,32,1250.5\nhpl,2000,64,,8,0.25\n";

} // namespace

TEST_CASE("a run table's columns are options, settings, the measurement and times to carry") {
  const MeasurementFile file = read_text(
      "workload,n,grid,nic.bandwidth,lu_time_s,other_s,note,#job\n"
      "hpl-ai,4096,2x2,200Gb/s,1.5,1.25,\"a, b\",77\n"
      "hpl-ai,8192,,,72 ms,,,\n"
      "hpl-ai,16384,,,,,planned,\n");
  CHECK(file.is_run_table);
  REQUIRE(file.measurements.size() == 2);
  const Measurement& first = file.measurements[0];
  CHECK(job_text(first) == "hpl-ai grid=2x2 n=4096 nic.bandwidth=200Gb/s ");
  CHECK(first.field == "lu_time_s");
  CHECK(first.measured_s == 1.5);
  CHECK(first.line == 2);
  CHECK(first.carried == std::map<std::string, Seconds>{{"other_s", 1.25}});
  CHECK(file.measurements[1].measured_s == near(0.072));
  CHECK(left_out(file) == "line 4: the row has no measured time");
}

TEST_CASE("a run table reads the same however a spreadsheet saves it") {
  for (const char* text :
       {"\xEF\xBB\xBFWorkload;N;NB;Bcast;Ranks per node;Time_s\r\nHPL;50.000;128;2;32;1.250,5\r\nhpl;2.000;64;;8;0,25",
        "Our runs, March\n\nsep=,\nworkload,n,nb,bcast,ranks_per_node,time_s,\n,,,,,,\n"
        "hpl,\"50,000\",128,2.0,32,\"1,250.50\",\n# hpl,1,1,1,1,1\nhpl, 2000 ,64,NA,8,2.5E-01,\nTotal,,,,,1250.75\n",
        "\tworkload\t--n\t--nb\t--bcast\t--ranks-per-node\ttime_s\n0\thpl\t50 000\t128\t2\t32\t1 250,5\n"
        "1\thpl\t2000\t64\t\t8\t0,25\n",
        "| workload | n | nb | bcast | ranks-per-node | time_s |\n|---|--:|--:|--:|--:|--:|\n"
        "| hpl | 5e4 | 128 | 2 | 32 | 1250.5 |\n| hpl | 2000 | 64 | | 8 | 250ms |\n"}) {
    INFO(std::string(text));
    const std::vector<Measurement> rows = read_text(text).measurements;
    REQUIRE(rows.size() == 2);
    CHECK(changed(job_text(rows[0]), rows[0].job.options.values.at("n"), "50000") ==
          "hpl bcast=2 n=50000 nb=128 ranks-per-node=32 ");
    CHECK(std::stod(rows[0].job.options.values.at("n")) == 50000);
    CHECK(rows[0].measured_s == 1250.5);
    CHECK(job_text(rows[1]) == "hpl n=2000 nb=64 ranks-per-node=8 ");
    CHECK(rows[1].measured_s == 0.25);
  }
}

TEST_CASE("a letter of another encoding takes no separator or line end with it") {
  const std::vector<Measurement> rows =
      read_text("workload;note;time_s;comment\nbarrier;lanc\xe9;0,5;d\xe9j\xe0\nbarrier;;2;\n").measurements;
  REQUIRE(rows.size() == 2);
  CHECK(rows[0].measured_s == 0.5);
}

TEST_CASE("a table's header may be its thousandth line") {
  CHECK(read_text(std::string(999, '\n') + clean).measurements.size() == 2);
}

TEST_CASE("a comma is a decimal mark only where the table shows it") {
  CHECK_MENTIONS(refusal_of("workload,time_s\nbarrier,\"1,250\"\n"), "decimals or thousands");
  CHECK(read_text("workload;time_s\nbarrier;1,250\n").measurements.at(0).measured_s == 1.25);
  CHECK(read_text("workload;time_s\nbarrier;1.250\n").measurements.at(0).measured_s == 1.25);
  CHECK_MENTIONS(refusal_of("workload,time_s\nbarrier,1,25\n"), "file:2: this row has 3 cells");
  CHECK(job_text(read_text("workload;gpus;time_s\nbarrier;0,1;0,5\n").measurements.at(0)) == "barrier gpus=0,1 ");
}

TEST_CASE("a fault in a run table is placed and named") {
  CHECK_MENTIONS(refusal_of(changed(clean, "ranks-per-node", "ranks-per-nod")), "did you mean 'ranks-per-node'");
  CHECK_MENTIONS(refusal_of(changed(clean, "nb", "N")), "stands twice");
  CHECK_MENTIONS(refusal_of(changed(clean, "time_s", "wall_s")), "file:1: a run table needs a column time_s");
  CHECK_MENTIONS(refusal_of(changed(clean, "0.25", "fast")), "file:3: column time_s: 'fast' is not a number");
  CHECK_MENTIONS(refusal_of(changed(clean, "0.25", "-1")), "above zero");
  CHECK_MENTIONS(refusal_of(changed(clean, "0.25", "inf")), "not a number");
  CHECK_MENTIONS(refusal_of(changed(clean, ",64,", ",0,")), "file:3: --nb: '0' is out of range");
  CHECK_MENTIONS(refusal_of(changed(clean, "hpl,2000", "fft,2000")), "file:3: unknown option 'n'");
  CHECK_MENTIONS(refusal_of(changed(clean, "time_s", "lu_time_s")), "hpl has no lu_time_s");
  CHECK_MENTIONS(refusal_of(changed(clean, "hpl,5", "\"hpl,5")), "file:2: a quotation mark here is never closed");
  CHECK_MENTIONS(refusal_of("workload,nic.bandwith,time_s\nbarrier,1GB/s,1\n"), "nic.bandwidth");
  CHECK_MENTIONS(refusal_of("workload,bytes,time_s\npingpong,8:64,1\n"), "single run");
  CHECK_MENTIONS(refusal_of("workload,time_s\n"), "nothing usable");
}

TEST_CASE("a row's traces and platforms are found beside its table") {
  const Shelf shelf;
  shelf.write("runs.csv", "trace,workload,platform,region,time_s\nrun1,,ours.toml,2,3\n,barrier,phoenix,,1\n");
  const std::vector<Measurement> rows = shelf.read({"runs.csv"}).at(0).measurements;
  CHECK(rows.at(0).trace == shelf.folder() / "run1");
  CHECK(job_text(rows.at(0)) == " platform=" + (shelf.folder() / "ours.toml").string() + " region=2 ");
  CHECK(job_text(rows.at(1)) == "barrier platform=phoenix ");
  CHECK_MENTIONS(refusal_of("trace,workload,time_s\nrun1,barrier,3\n"), "either a workload or a trace");
}

TEST_CASE("the command's options fill only what a row leaves open") {
  const Job given{"", {{{"nodes", "2"}, {"ranks-per-node", "4"}, {"library", "mpich"}}}, {"nic.count=2"}};
  const std::vector<Measurement> rows =
      read_text(
          "workload,ranks,nodes,library,nic.count,time_s\nbarrier,,,,,1\nbarrier,64,,openmpi,4,1\nbarrier,9,3,,,1\n",
          "", given)
          .measurements;
  CHECK(job_text(rows.at(0)) == "barrier library=mpich nodes=2 ranks-per-node=4 nic.count=2 ");
  CHECK(job_text(rows.at(1)) == "barrier library=openmpi ranks=64 ranks-per-node=4 nic.count=2 nic.count=4 ");
  CHECK(job_text(rows.at(2)) == "barrier library=mpich nodes=3 ranks=9 nic.count=2 ");
}

TEST_CASE("the probe's table keeps the whole rows of a run that was stopped") {
  const std::string text =
      "# fabricast-probe 1\nworkload,bytes,time_s\npingpong,8,1.5e-06\npingpong,16,1.75e-06\n# end of the probe\n";
  CHECK(read_text(text).kind == "probe");
  CHECK(read_text(text).left_out.empty());
  CHECK_MENTIONS(left_out(read_text(text.substr(0, text.find("e-06\n#")))), "did not finish");
  CHECK_MENTIONS(refusal_of(changed(text, "probe 1", "probe 2")), "version 1");
  check_every_cut(text);
  CHECK(read_text("# fabricast-probe 1;\nworkload;time_s\nbarrier;0,5\n# end of the probe;\n").left_out.empty());
}

TEST_CASE("a log reads the same behind any launcher's labels, and a decimal comma is not cut off") {
  for (const char* label : {"0: ", "  0: ", "[0] ", "[1,0]<stdout>:", "> > ", "\x1b(B\x1b[m"}) {
    const std::string text = fmt::format("{0}# OSU MPI Latency Test\n{0}# Size Latency (us)\n{0}8 1.50\n", label);
    CHECK(read_text(text, ":nodes=2").measurements.at(0).measured_s == near(1.5e-6));
  }
  const std::string mxp = "OpenMxP - a run\nn=4096 b=256 r=1 c=1\nLU factorization 2.75 sec\n";
  CHECK(read_text(mxp).measurements.at(0).measured_s == 2.75);
  CHECK(read_text(changed(mxp, "2.75", "2,75")).measurements.at(0).measured_s == 2.75);
  CHECK_MENTIONS(refusal_of(changed(mxp, "2.75", "2,750")), "nothing usable");
}

TEST_CASE("regressions give each CPU's median product, and MPI timings half of each round trip") {
  const std::string regressions =
      "function,node,cpu,intercept,mnk\ndgemm,1,0,1e-6,1e-10\ndgemm,1,0,1e-6,9e-10\ndgemm,1,0,1e-6,2e-10\n"
      "dgemm,1,1,0,1e-10\ndtrsm,1,1,0,1e-10\n";
  CHECK_MENTIONS(refusal_of(regressions), "--ranks-per-node");
  const MeasurementFile file = read_text(regressions, ":ranks-per-node=4");
  REQUIRE(file.measurements.size() == 6);
  CHECK_MENTIONS(job_text(file.measurements[0]), "nodes=1 precision=double ranks=4 ranks-per-node=4 size=2048");
  CHECK_MENTIONS(job_text(file.measurements[2]), "size=2048x2048x128");
  CHECK(file.measurements[2].measured_s == near(1e-6 + 2e-10 * 2048 * 2048 * 128));
  CHECK(file.measurements[0].measured_s == near(1e-6 + 2e-10 * 2048 * 2048 * 2048));
  CHECK_MENTIONS(left_out(file), "line 6");

  const std::string calls =
      "experiment,cluster,msg_size,duration\npingpong,a,10,4e-6\npingpong,b,10,8e-6\nsend,b,9,1\n";
  CHECK_MENTIONS(refusal_of(calls, ":nodes=2"), "cluster=NAME");
  CHECK_MENTIONS(refusal_of(calls, ":nodes=2:cluster=c"), "holds rows of a, b");
  const std::vector<Measurement> rows = read_text(calls, ":nodes=2:cluster=b").measurements;
  REQUIRE(rows.size() == 1);
  CHECK(rows[0].measured_s == 4e-6);
}

} // namespace fabricast::test
