// The limits of docs/limits.md, in its order.

#include "tests/support.hpp"
#include "tests/tools/scratch.hpp"

namespace fabricast::test {
namespace {

// The address sanitizer needs terabytes of addresses, and slows everything down.
const std::string caps = FABRICAST_IS_SANITIZED ? "" : "ulimit -v 1000000 -t 1;";

struct Excess {
  std::string arguments, message;
  std::string preparation = "true";
};

void check_refused(const std::vector<Excess>& excesses) {
  for (const Excess& excess : excesses) {
    INFO(excess.arguments, " after ", excess.preparation);
    const Completed completed = Scratch().shell(fmt::format(
        "repeat() {{ yes \"$1\" | head -n $2; }}; {}; {} fabricast {}", excess.preparation, caps, excess.arguments));
    CHECK(completed.status == 2);
    CHECK_MENTIONS(completed.err, excess.message);
  }
}

/// The file is sparse, so it takes no room.
Excess too_large(const std::string& command, const std::string& file, const std::string& limit, std::size_t bytes) {
  return {command + " " + file, "at most " + limit, fmt::format("echo a >{1}; truncate -s {0} {1}", bytes + 1, file)};
}

Excess graph(const std::string& job, const std::string& message, const std::string& lists) {
  return {"run barrier --platform m.toml --ranks-per-node 1 " + job, message,
          "(echo 'extends = \"generic\"'; echo '[fabric]'; echo 'topology = \"graph\"'; " + lists + ") >m.toml"};
}

Excess trace(const std::string& lines, const std::string& message) {
  return {"replay t", message, "printf 'fabricast-trace 1\\n" + lines + "\\nend\\n' >t"};
}

Excess lesson(const std::string& edit, const std::string& message) {
  return {"lesson l.toml", message,
          fmt::format("sed \"{}\" '{}/tests/stored/0.2/lesson.toml' >l.toml", edit, FABRICAST_SOURCE_DIR)};
}

} // namespace

TEST_CASE("a job past a limit is refused at once") {
  check_refused({
      {"run fft --ranks 1048577", "1 to 1048576"},
      {"run alltoall --ranks 1048576 --bytes 8 --algorithm pairwise", "the limit is 4e+09"},
      {"run alltoall --ranks 16384 --bytes 8 --algorithm linear", "67108864 messages in flight"},
      {"run alltoall --nodes 1048576 --ranks-per-node 1", "67108864 messages in flight"},
      {"run alltoall --nodes 100000 --platform a100-sxm4", "67108864 messages in flight"},
      {"run fft --ranks 262144 --size 8192 --algorithm linear", "67108864 messages in flight"},
      {"run fft --grid 8x4096 --size 4096", "67108864 messages in flight"}, // in its second exchange
      {"run fft --nodes 65536 --platform a100-sxm4 --size 8192", "67108864 messages in flight"},
      {"run fft --ranks 262144 --size 8192 --exchange pipelined", "67108864 messages in flight"},
      {"run bandwidth --ranks 65536 --window 4096", "67108864 messages in flight"},
      {"run allgather --ranks 100000", "the limit is 4e+09"},
      {"run allreduce --ranks 1000 --algorithm ring --iterations 10000", "the limit is 4e+09"},
      {"run bandwidth --ranks 2 --bytes 100GB --window 4096 --iterations 100000", "the limit is 4 EB"},
      {"run fft --size 70000 --ranks 4", "--size 65536"},
      {"run fft --size 1073741825x1x1 --ranks 4", "1073741824"},
      {"run fft --ranks 500000 --size 4096 --layout bricks", "the limit is 6.7e+07"},
      {"run hpl --n 100000001", "1 to 100000000"},
      {"run hpl --nb 65537", "1 to 65536"},
      {"run hpl --n 3000000 --nb 8 --ranks 65536", "250000 blocks"},
      {"run pingpong --bytes 2TB", "to 1 TB"},
      {"run pingpong --iterations 100001", "1 to 100000"},
      {"run pingpong --bytes $(seq -s, 10001)", "10000 sizes"},
      too_large("run hpl --input", "HPL.dat", "1.049 MB", 1 << 20),
      {"run hpl --input HPL.dat", "10648 runs, and the limit is 10000",
       R"(n=$(echo {1..11}); zeros=$(repeat 0 11 | xargs); printf '%s\n' a b c 6 11 "$n" 11 "$n" 0 1 1 1 16 )"
       R"(11 "$zeros" 8 "$n" 1 2 1 0 1 0 1 0 0 64 0 0 1 8 >HPL.dat)"},
  });
}

TEST_CASE("a job is judged by the messages of its own algorithm, and not by those of its root") {
  const Scratch scratch;
  CHECK_MENTIONS(scratch.output_of("fabricast trace alltoall --ranks 100000 --bytes 8 -o t"), "100,000");
  scratch.output_of("fabricast trace gather --ranks 40000 --bytes 8 --iterations 1 -o t");
  // That root is the first rank that the forecast samples.
  CHECK_MENTIONS(scratch.output_of("sed -i '/^gather/s/$/ root=24721/' t; fabricast replay t --algorithm linear"),
                 "39,999 messages");
}

TEST_CASE("a machine past a limit is refused at once") {
  check_refused({
      {"run pingpong --set node.count=1048577", "to 1048576"},
      {"run pingpong --set node.sockets=17", "1 to 16"},
      {"run pingpong --set gpu.count=65", "0 to 64"},
      {"run pingpong --set nic.count=65", "1 to 64"},
      {"run pingpong --set pcie.layout=$(repeat '(' 600 | tr -d '\\n')", "512"},
      {"run pingpong --set 'node.names=a[0-2000]b[0-2000]'", "at most 1048576 names"},
      {"run barrier --nodes 1048576 --ranks-per-node 1 --set nic.count=64", "33554432 links"},
      {"run pingpong --set 'fault.dead-links=node.leaf0.up[0-5000]'", "at most 4096"},
      graph("", "4194304 cables", R"(echo 'cables = "a[0-2999] b[0-2999]"'; echo 'attach = "a0 node-[0-1]"')"),
      graph("--nodes 12000", "134217728 forwarding entries",
            R"(echo 'cables = "a[0-11999] b"'; echo 'attach = ['; seq 0 11999 | sed 's/.*/"a& node-&",/'; echo ])"),
      graph("", "16777216 pairs",
            R"(echo 'cables = "a b"'; echo 'attach = "a node-[0-9999]"'; echo 'forwarding = ['; )"
            R"(repeat '"b-to-a node-[0-9999]",' 1700; echo ])"),
      {"platform export --nodes 1000000 --ranks-per-node 1 -o p.xml", "more than 200000 nodes"},
      {"platform export --nodes 3000 --ranks-per-node 1 --set fabric.topology=torus -o p.xml", "4000000 XML elements"},
      too_large("platform show", "m.toml", "16 MB", 16'000'000),
      {"platform show 0.toml", "more than 8 files",
       R"(for i in $(seq 0 9); do echo "extends = '$((i + 1)).toml'" >$i.toml; done)"},
      {"platform show m.toml", "at most 1024 entries", "seq 1025 | sed 's/.*/[classes.c&]/' >m.toml"},
      {"platform show m.toml", "256", "(echo -n 'a = '; repeat [ 100000 | tr -d '\\n') >m.toml"},
      too_large("run barrier --hostfile", "hosts", "128 MB", 128'000'000),
      {"run barrier --hostfile hosts", "at most 2097152 lines", "repeat node-0 2097153 >hosts"},
      {"run barrier --hostfile hosts", "at most 1048576 hosts", "printf 'node-0\\nnode-[0-1048575]' >hosts"},
      too_large("platform show", "p.xml", "1 GB", 1'000'000'000),
      {"platform show p.xml", "at most 64 deep",
       R"((echo '<platform version="4.1">'; repeat '<zone>' 100000; repeat '</zone>' 100000; echo '</platform>') >p.xml)"},
      {"platform show p.xml", "not UTF-8 text", "ln -s /dev/zero p.xml"},
  });
}

TEST_CASE("a trace past a limit is refused at once") {
  check_refused({
      trace("ranks 1048577", "1 to 1048576"),
      trace("ranks 1048576\\nrank 0\\nlane 1000", "the limit is 4"),
      trace("ranks 1\\nrank 0\\nsend 0 1000000000001", "1000000000000"),
      trace("ranks 1\\nrank 0\\nsend 0 8 tag=2147483648", "2147483647"),
      trace("ranks 1\\nrank 0\\ncompute 10000001s", "0 to 1e+07"),
      {"replay t", "67108864 messages in flight",
       R"((echo fabricast-trace 1; echo ranks 9000; seq -f 'rank %g' 0 8999 | sed 'a alltoall bytes=4096'; echo end) >t)"},
      {"replay t", "more than 4e+18 bytes",
       R"((echo fabricast-trace 1; echo ranks 1; echo rank 0; repeat 'send 0 1e12 repeats=65535' 62) >t)"},
      {"replay t", "1 to 1048576", "echo num_ranks 1048577 >t"},
      {"replay t", "0 to 1048575", "echo 1048576 init >t"},
      {"replay t", "longer than 64 MiB", "head -c 70M /dev/zero | tr '\\0' a >t"},
  });
}

TEST_CASE("listings and measurements past a limit are refused at once") {
  check_refused({
      too_large("import -o m.toml", "listing", "256 MB", 256'000'000),
      {"import all -o m.toml", "at most 256000000 bytes", "mkdir all; truncate -s 200MB all/a all/b"},
      {"import all.tar -o m.toml", "an archive may hold at most 256000000",
       "truncate -s 257MB a; tar -c a | head -c 20480 >all.tar"},
      {"import tasks -o m.toml", "at most 1024 tasks or hosts", "seq -f '%g: text' 1025 >tasks"},
      {"import slurm.conf -o m.toml", "2097152 names in all",
       "repeat 'PartitionName=p Nodes=n[1-700000]' 3 >slurm.conf"},
      {"import slurm.conf -o m.toml", "at most 131072 hosts", "echo 'NodeName=n[1-200000] CPUs=4' >slurm.conf"},
      {"import slurm.conf -o m.toml", "1000", "seq 1001 | sed 's/.*/NodeName=n& CPUs=& Features=f&/' >slurm.conf"},
      too_large("validate", "runs.csv", "64 MB", 64'000'000),
      {"validate runs.csv", "at most 200000", "(echo workload,bytes,time_s; repeat pingpong,8,1 200001) >runs.csv"},
      {"validate runs.csv", "1000 columns", "(echo workload,time_s,$(seq -s, -f t%g_s 1000); echo fft,1) >runs.csv"},
      {"validate runs.csv", "first 1000 lines", "(repeat title 1000; echo workload,time_s; echo barrier,1) >runs.csv"},
      {"validate bw.log --nodes 2", "at most 200000",
       "(echo '# OSU MPI Latency Test'; seq -f '%.0f 1.50' 200001) >bw.log"},
      {"validate logs", "at most 10000 files", "mkdir logs; (cd logs; touch $(seq 10001))"},
      {"validate logs", "at most 1 GB", "mkdir logs; (cd logs; truncate -s 60MB $(seq 17))"},
      {"validate list", "10000", "(echo fabricast-logs 1; repeat '* skip' 10001) >list"},
  });
}

TEST_CASE("a study or a lesson past a limit is refused at once") {
  check_refused({
      {"sweep pingpong --vary bytes=1..50001+1", "more than 50000 values"},
      {"sweep pingpong --vary bytes=1..300+1 --vary seed=1..300+1", "more than 50000 points"},
      too_large("sweep", "s.toml", "4 MB", 4'000'000),
      {"sweep s.toml", "8 deep",
       "key=vary.c; for i in $(seq 10); do echo \"[[$key]]\"; echo 'name = \"a\"'; key+=.vary.c$i; done >s.toml"},
      {"sweep s.toml", "at most 64 dots", "(repeat 'a .' 200000 | tr -d '\\n'; echo a = 1) >s.toml"},
      too_large("lesson", "l.toml", "1.049 MB", 1 << 20),
      lesson("s/How long do /$(repeat a 20001 | tr -d '\\n')/", "20000"),
      lesson("s/^choices = ./&$(repeat '{text=\"a\",if=\"false\"},' 25 | tr -d '\\n')/", "26"),
      lesson("s/2..64x2/2..502+1/", "500"),
  });
}

} // namespace fabricast::test
