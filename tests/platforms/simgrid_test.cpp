#include <random>

#include <sys/wait.h>

#include "tests/platforms/fabrics.hpp"

namespace fabricast::test {
namespace {

/// SimGrid takes one platform in a process, so `action` runs in a child. Gives its text, or its refusal.
template <class Action>
std::string in_child(const InputFolder& folder, Action action) {
  const std::string path = folder.write("answer", "(aborted)");
  const pid_t child = fork();
  if (child == 0) {
    try {
      folder.write("answer", action());
    } catch (const std::exception& error) {
      folder.write("answer", error.what());
    }
    _exit(0);
  }
  waitpid(child, nullptr, 0);
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// All that a solver sees of a route: its shared links in order, what a lone flow gets, and the latency.
std::string describe_route(const Job& job, Rank from, Rank to) {
  std::string text;
  for (const LinkId link : job.route(from, to)) {
    if (job->links[link].bandwidth != unlimited) {
      text += fmt::format("{} {:.9g}, ", job->link_name(link), job->links[link].bandwidth);
    }
  }
  return fmt::format("{}lone {:.9g}, latency {:.9g}", text, job.rate(from, to), job.latency(from, to));
}

std::string first_difference(const Job& one, const Job& other) {
  std::mt19937 random(1);
  const auto ranks = static_cast<unsigned>(one->ranks());
  for (int pair = 0; pair < 600; ++pair) {
    const auto from = static_cast<Rank>(random() % ranks);
    const auto to = static_cast<Rank>((from + random() % (pair % 3 == 0 ? 8 : ranks)) % ranks);
    if (describe_route(one, from, to) != describe_route(other, from, to)) {
      return describe_route(one, from, to) + "\n" + describe_route(other, from, to);
    }
  }
  return "none";
}

/// The job, the job from the export's hostfile, and the job on the exported XML all have the same routes.
void check_export(const InputFolder& folder, const OptionValues& options, const Words& settings) {
  const Job job = place(options, settings);
  const SimgridExport files = job.platform->to_simgrid({options});
  CHECK(files.ranks == job->ranks());
  CHECK(files.xml.size() < 25'000'000);
  const std::string hostfile = folder.write("p.hosts", files.hostfile);
  CHECK(first_difference(job, place({{"platform", job.placed.placement.platform}, {"hostfile", hostfile}}, settings)) ==
        "none");
  const OptionValues on_xml = {{"platform", folder.write("p.xml", files.xml)},
                               {"hostfile", hostfile},
                               {"nodes", std::to_string(job->nodes)},
                               {"ranks-per-node", std::to_string(job.placed.placement.ranks_per_node)},
                               {"ranks", std::to_string(job->ranks())}};
  CHECK(in_child(folder, [&] { return first_difference(job, place(on_xml)); }) == "none");
}

std::string platform_of(const std::string& body) {
  return "<?xml version='1.0'?>\n<!DOCTYPE platform SYSTEM 'https://simgrid.org/simgrid.dtd'>\n<platform "
         "version='4.1'>\n" +
         body + "</platform>\n";
}

std::string xml_refusal(const std::string& body) {
  const InputFolder folder;
  const std::string path = folder.write("p.xml", platform_of(body));
  return in_child(folder, [&] { return job_refusal({{"platform", path}, {"nodes", "2"}}); });
}

TEST_CASE("An export has the routes of a run") {
  const InputFolder folder;
  const Words three_levels = {"fabric.levels=3", "fabric.nodes-per-leaf=3", "fabric.leaves-per-pod=3",
                              "fabric.taper=1.5"};
  check_export(folder, {{"nodes", "40"}, {"ranks-per-node", "4"}}, three_levels);
  check_export(folder, {{"nodes", "40"}, {"ranks-per-node", "6"}}, {"nic.count=3", "fabric.nodes-per-leaf=4"});
  check_export(folder, {{"nodes", "40"}, {"ranks-per-node", "2"}}, {"fabric.routing=adaptive", "fabric.taper=4"});
  check_export(folder, {{"platform", "a100-pcie"}, {"nodes", "5"}}, {"fabric.levels=1"});
  check_export(folder, {{"platform", "a100-sxm4"}, {"nodes", "20"}}, three_levels);
  check_export(folder, {{"platform", "phoenix"}, {"partition", "gpu-a100"}, {"nodes", "13"}}, {});

  std::string hosts;
  for (int node = 0; node < 30; node += 3) {
    hosts += fmt::format("b710-{0}:2\nb715-{0}:2\nx1120-{0}:2\nx1120-gpu-{0}:2\n", node);
  }
  check_export(folder, {{"platform", "sdumont"}, {"hostfile", folder.write("hosts", hosts)}},
               {"node.count=30", "fabric.leaves-per-pod=2"});
}

TEST_CASE("An export has the routes of a run on every fabric, with faults and a background job") {
  const InputFolder folder;
  for_each_fabric([&](const Words& settings, const std::string& used_cable) {
    check_export(folder, {{"nodes", "32"}, {"ranks-per-node", "2"}},
                 settings + Words{"fault.slow-links=" + used_cable + ":30%", "background.load=40%"});
    check_export(folder, {{"nodes", "30"}, {"ranks-per-node", "4"}},
                 settings + Words{"nic.count=2", "fault.dead-links=" + used_cable + " node-1.nic1.out",
                                  "fault.slow-links=node-2.nic0.in:50%", "fault.dead-nodes=node-[3-4]"});
  });
}

TEST_CASE("A machine that is too large or cut up exports the job's nodes, and says so") {
  const InputFolder folder;
  const OptionValues options = {{"nodes", "20"}, {"ranks-per-node", "2"}, {"placement", "random"}};
  const auto exported = [&](const Words& settings) {
    return open_platform({options}, settings)->to_simgrid({options});
  };
  for (const Words& settings : {Words{"node.count=4096", "fabric.topology=torus"},
                                Words{"node.count=900", "fault.dead-links=node-899.nic0.out"}}) {
    check_export(folder, options, settings);
    CHECK_MENTIONS(exported(settings).left_out, "the job's nodes only");
  }
  const SimgridExport whole = exported({"fault.slow-nodes=node-[0-19]:50%", "cpu.clock=1GHz", "cpu.flops-per-cycle=6"});
  CHECK(whole.left_out.empty());
  CHECK(whole.xml.find("speed=\"3Gf\"") != std::string::npos);
  const OptionValues large = {{"nodes", "4096"}, {"ranks-per-node", "1"}};
  CHECK_MENTIONS(refusal([&] { open_platform({large}, {"fabric.topology=torus"})->to_simgrid({large}); }), "too large");
}

TEST_CASE("Users' names stay text in an export") {
  const InputFolder folder;
  const std::string path = folder.write("m.toml", R"(name = "<a & \"b\">"
    extends = "generic"
    [classes."é <x>&"]
    like = "node"
    fabric.name = "'/><!--")");
  const OptionValues options = {{"platform", path}, {"class", "é <x>&"}, {"nodes", "2"}};
  const SimgridExport files = open_platform({options}, {})->to_simgrid({options});
  const OptionValues on_xml = {{"platform", folder.write("p.xml", files.xml)},
                               {"hostfile", folder.write("hosts", files.hostfile)}};
  CHECK(in_child(folder, [&] { return std::to_string(place(on_xml)->ranks()); }) == "128");
}

TEST_CASE("A SimGrid platform is taken literally") {
  const InputFolder folder;
  const std::string path = folder.write("p.xml", platform_of(R"(<config><prop id="no/such-key" value="1"/></config>
    <zone id="z" routing="Full">
      <host id="h10" speed="3Gf"/> <host id="h2" speed="1Gf" core="2"/>
      <link id="duplex" bandwidth="1GBps" latency="2us" sharing_policy="SPLITDUPLEX"/>
      <link id="fat" bandwidth="4Gbps" latency="1us" sharing_policy="FATPIPE"/>
      <link id="self" bandwidth="7GBps" latency="0s"/>
      <route src="h2" dst="h10"><link_ctn id="duplex" direction="UP"/><link_ctn id="fat"/></route>
      <route src="h2" dst="h2" symmetrical="NO"><link_ctn id="self"/></route>
    </zone>)"));
  const std::string seen = in_child(folder, [&] {
    const Job job = place({{"platform", path}, {"nodes", "2"}, {"ranks-per-node", "4"}});
    const Kernel work{KernelKind::gemm, Precision::fp16, 6e9, 1e12, 1};
    return fmt::format("{} {} {} {}\n{}\n{}\n{}\n{}", job->literal, job->noise.jitter,
                       job->processor_of(0).time_of(work), job->processor_of(4).time_of(work),
                       describe_route(job, 0, 4), describe_route(job, 4, 0), describe_route(job, 0, 1),
                       describe_route(job, 4, 5));
  });
  CHECK(seen ==
        "true 0 12 8\n"
        "duplex_UP 1e+09, lone 500000000, latency 3e-06\n"
        "duplex_DOWN 1e+09, lone 500000000, latency 3e-06\n"
        "self 7e+09, lone 7e+09, latency 0\n"
        "lone 1e+10, latency 0");
}

TEST_CASE("A bad SimGrid platform is refused, not aborted on") {
  const std::string hosts = "<zone id='z' routing='Full'><host id='a' speed='1Gf'/><host id='b' speed='1Gf'/>\n";
  const std::string link = "<link id='l' bandwidth='1GBps' latency='1us'/>\n";
  const std::string route = "<route src='a' dst='b'><link_ctn id='l'/></route>\n";
  CHECK(xml_refusal(hosts + link + route + "</zone>") == "(accepted)");
  CHECK_MENTIONS(xml_refusal(hosts + link + "</zone>"), "no route from 'a' to 'b'");
  CHECK_MENTIONS(xml_refusal(hosts + link), "not valid XML");
  CHECK_MENTIONS(xml_refusal(hosts + "<link id='l' bandwidth='0GBps'/></zone>"), "p.xml:5: bandwidth=\"0GBps\"");
  CHECK_MENTIONS(xml_refusal(hosts + "<link id='l' bandwidth='1parsec' latency='0s'/></zone>"), "p.xml:5");
  CHECK_MENTIONS(xml_refusal(hosts + link + link + "</zone>"), "p.xml:6: link 'l' is declared twice");
  CHECK_MENTIONS(xml_refusal(hosts + link + route + route + "</zone>"), "p.xml:7: the route");
  CHECK_MENTIONS(xml_refusal("<zone id='z' routing='Ful'/>"), "did you mean 'Full'");
  CHECK_MENTIONS(xml_refusal("<zone id='w' routing='Full'><zone id='x' routing='Full'><host id='a' speed='1Gf'/></zone>"
                             "<zone id='y' routing='Full'><host id='b' speed='1Gf'/></zone></zone>"),
                 "no route from 'a' to 'b'");
  CHECK_MENTIONS(xml_refusal("<zone id='z' routing='Dijkstra'><host id='a' speed='1Gf'/></zone>"),
                 "no route to host 'a'");
  CHECK_MENTIONS(job_refusal({{"platform", "p.xml"}}, {"nic.count=2"}), "taken literally");
}

} // namespace
} // namespace fabricast::test
