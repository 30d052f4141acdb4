#include "platforms/description/keys.hpp"

#include <algorithm>

#include "platforms/fabric/kinds.hpp"
#include "platforms/options.hpp"
#include "platforms/platform.hpp"
#include "sim/errors.hpp"
#include "sim/library/parameters.hpp"

namespace fabricast {
namespace {

using enum Cause;

struct Range {
  std::optional<Dimension> dimension;
  double least = 0;
  double most = unlimited;
  std::vector<std::string> choices;
  bool is_list = false;
  Fitting fitting;

  /// Lets `calibrate` fit the value. It tries one only on runs whose critical path has the row's causes.
  Range fit(const Fitting& how) const {
    Range range = *this;
    range.fitting = how;
    return range;
  }
};

struct Default {
  std::string text;
  std::string source;
  Origin origin = Origin::assumed;
};

struct Row {
  std::string name;
  std::string help;
  Range range;
  Use use = Use::anything;
  std::vector<Cause> bears_on;
  Default fallback;
};

Range whole(double least, double most) {
  return {Dimension::count, least, most};
}

Range one_of(std::vector<std::string> choices) {
  return {{}, 0, 0, std::move(choices)};
}

/// Declares keys, holding the ranges that many of them share.
class Declarations {
public:
  std::vector<Key> keys;

  Declarations() {
    declare_node();
    declare_cpu();
    declare_gpu();
    declare_nic();
    declare_fabric();
    declare_troubles();
    declare_machine();
  }

private:
  const Range text_;
  const Range list_{.is_list = true};
  const Range rate_{Dimension::bandwidth, 1e3, 1e18};
  const Range speed_{Dimension::speed, 1e3, 1e21};
  const Range capacity_{Dimension::size, 1e6, 1e18};
  const Range delay_{Dimension::time, 0, 1};
  const Range share_{Dimension::fraction, 0.001, 1};
  const Range taper_{Dimension::number, 1, 1024};
  const Range generation_ = whole(1, 7);

  void add(Owner owner, const std::vector<Row>& rows) {
    for (const auto& [name, help, range, use, bears_on, fallback] : rows) {
      Key key{
          {name, help, fallback.text, range.dimension, range.least, range.most, range.choices}, owner, use, bears_on};
      key.is_list = range.is_list;
      key.parameter.fitting = range.fitting;
      if (!fallback.text.empty()) {
        Value value = key.parse(fallback.text);
        value.origin = fallback.origin;
        value.source = fallback.source;
        key.fallback = value;
      }
      keys.push_back(std::move(key));
    }
  }

  // The rows are laid out as a table: name and help; then range, use, causes; then the default and its origin.
  // clang-format off
  void declare_node() {
    add(Owner::node, {
      {"node.count", "Nodes in the class; without it, as many as a job asks for", whole(1, most_nodes)},
      {"node.names", "Host names of the nodes, as 'cn[001-064] login1'; they also give node.count", list_},
      {"node.sockets", "CPUs in a node", whole(1, 16), Use::anything, {}, {"2", "the usual server"}},
      {"node.memory", "Host memory of a node that jobs may fill", capacity_},
      {"cpu.part", "CPU model, from the parts", text_, Use::cpu_ranks, {compute, packing}},
      {"gpu.part", "GPU model, from the parts", text_, Use::gpu_ranks, {compute, packing}},
      {"gpu.count", "GPUs in a node; one if only a part is named", whole(0, 64), Use::gpu_ranks, {compute}},
      {"nic.part", "NIC model, from the parts", text_, Use::network, {nic, fabric}},
      {"nic.count", "Network ports of a node", whole(1, 64), Use::network, {nic}, {"1", "no count is given"}},
      {"pcie.generation", "Generation of every PCIe link; by default the older of the CPU's and the device's",
       generation_, Use::pcie, {pcie}},
      {"pcie.efficiency", "Payload over the raw rate of a PCIe link",
       share_.fit(Fitting::rated(0.05, 0.95, 1.12)), Use::pcie, {pcie},
       {"82%", "25.8 of 31.5 GB/s in host-to-A100 copies on Princeton's Della", Origin::measured}},
      {"pcie.root-efficiency", "Part of a GPU's PCIe rate that is left for a peer beyond the CPU's root complex",
       share_.fit(Fitting::smooth(0.05, 1, 1.3)), Use::gpu_ranks, {pcie},
       {"80%", "10.3 of 12.9 GB/s between A100 PCIe cards, in xyxxxxx/panoramic", Origin::measured}},
      {"pcie.socket-efficiency", "The same for a peer under another socket",
       share_.fit(Fitting::smooth(0.01, 1, 1.6)), Use::gpu_ranks, {pcie},
       {"63%", "8.1 of 12.9 GB/s between A100 PCIe cards, in xyxxxxx/panoramic", Origin::measured}},
      {"pcie.latency", "Latency of a PCIe link and the port behind it",
       delay_.fit(Fitting::smooth(20e-9, 2e-6, 1.5)), Use::pcie, {latency},
       {"150 ns", "a share of the 1 us between two nodes on one switch"}},
      {"pcie.layout", "PCIe tree, as '(gpu0 gpu1 nic0) gpu2 | [gpu3 nic1]': | parts sockets, () is a switch, [] a "
       "shared host bridge, {} a NUMA domain; devices left out are spread evenly",
       text_, Use::gpu_ranks, {pcie, socket}},
      {"nvlink.wiring", "How the GPUs' NVLinks are joined: not at all, in pairs, each to each, by NVSwitch, or as in "
       "nvlink.links", one_of({"none", "pairs", "mesh", "switch", "listed"}),
       Use::gpu_ranks, {nvlink, pcie}, {"none", "no NVLink is stated"}},
      {"nvlink.links", "NVLinks of a listed wiring, as 'gpu0 gpu1 x2; gpu0 gpu2; ...'", list_, Use::nvlink, {nvlink}},
      {"nvlink.efficiency", "Payload over the raw rate of an NVLink",
       share_.fit(Fitting::rated(0.05, 1, 1.15)), Use::nvlink, {nvlink},
       {"88%", "396 of 450 GB/s between two H100s, in Bekman's ML Engineering book", Origin::measured}},
      {"nvlink.latency", "Latency from GPU to GPU over NVLink",
       delay_.fit(Fitting::smooth(100e-9, 10e-6)), Use::nvlink, {latency},
       {"600 ns", "the shortest ring step that NCCL plans with"}}});
  }

  void declare_cpu() {
    add(Owner::part, {
      {"cpu.cores", "Cores of one CPU", whole(1, 4096), Use::cpu_ranks, {compute}},
      {"cpu.clock", "Base clock", {Dimension::frequency, 1e6, 1e12}, Use::cpu_ranks, {compute}},
      {"cpu.flops-per-cycle", "FP64 operations of a core in a cycle; FP32 is twice that", whole(1, 65536),
       Use::cpu_ranks, {compute}},
      {"cpu.fp16-flops-per-cycle", "The same for a 16-bit matrix unit, if there is one", whole(1, 1 << 20),
       Use::cpu_ranks, {compute}},
      {"cpu.gemm-efficiency", "Rate of a large matrix product over the peak at base clock",
       Range{Dimension::fraction, 0.001, 2}.fit(Fitting::rated(0.05, 1.6, 1.25)), Use::cpu_ranks, {compute},
       {"90%", "a tuned BLAS on cores that hold their base clock"}},
      {"cpu.gemm-spread", "Standard deviation of that rate from one CPU to the next",
       Range{Dimension::fraction, 0, 0.2}.fit(Fitting::smooth(0, 0.15, 1.5)), Use::cpu_ranks, {compute},
       {"0", "cores that hold their base clock are all alike"}},
      {"cpu.gemm-half-side", "Shortest side at which a matrix product reaches half its rate",
       whole(0, 65536).fit(Fitting::smooth(1, 512)), Use::cpu_ranks, {compute},
       {"12", "about the side of a BLAS register block"}},
      {"cpu.fft-efficiency", "Rate of transforms in cache over the peak, counting 5 n log2 n",
       share_.fit(Fitting::smooth(0.01, 0.9)), Use::cpu_ranks, {compute},
       {"30%", "typical of FFTW on 256-bit vectors"}},
      {"cpu.memory-bandwidth", "Peak memory bandwidth of one socket", rate_, Use::anything, {compute, packing, memory}},
      {"cpu.memory-efficiency", "Sustained memory bandwidth over the peak",
       share_.fit(Fitting::rated(0.1, 0.95, 1.2)), Use::anything, {compute, packing, memory},
       {"78%", "typical of STREAM on all cores"}},
      {"cpu.core-bandwidth", "Memory traffic, read plus written, that one core can cause",
       rate_.fit(Fitting::smooth(2e9, 150e9, 1.5)), Use::cpu_ranks, {compute, packing},
       {"14 GB/s", "typical of STREAM on one core"}},
      {"cpu.cache-per-core", "Data that the caches of a CPU hold, over its cores", {Dimension::size, 0, 1e12},
       Use::cpu_ranks, {compute, packing}, {"2.5 MiB", "recalled, for Xeons from Ivy Bridge to Ice Lake"}},
      {"cpu.copy-rate", "Rate of one message between two ranks of a node",
       rate_.fit(Fitting::smooth(0.5e9, 100e9, 1.6)), Use::anything, {memory},
       {"11.5 GB/s", "IMB PingPong inside a node of HPC Midlands+ Athena", Origin::measured}},
      {"cpu.copy-latency", "Latency from core to core, without the library's time",
       delay_.fit(Fitting::smooth(20e-9, 2e-6)), Use::cpu_ranks, {latency},
       {"130 ns", "the hardware's share of the 0.28 us in IMB PingPong on Athena"}},
      {"cpu.link-bandwidth", "Payload rate from one socket to another, all links together",
       rate_.fit(Fitting::smooth(3e9, 300e9, 1.5)), Use::anything, {socket},
       {"32 GB/s", "two UPI links of 21 GB/s, less coherence traffic"}},
      {"cpu.link-latency", "Added latency from one socket to another",
       delay_.fit(Fitting::smooth(20e-9, 1e-6, 1.5)), Use::anything, {latency},
       {"70 ns", "typical of remote over local memory"}},
      {"cpu.pcie-generation", "Newest PCIe generation of the CPU", generation_, Use::pcie, {pcie}}});
  }

  void declare_gpu() {
    add(Owner::part, {
      {"gpu.fp64", "Peak FP64 rate of the vector units", speed_, Use::gpu_ranks, {compute}},
      {"gpu.fp32", "Peak FP32 rate of the vector units", speed_, Use::gpu_ranks, {compute}},
      {"gpu.fp64-tensor", "Peak FP64 rate of the tensor cores, if they take it", speed_, Use::gpu_ranks, {compute}},
      {"gpu.fp16-tensor", "Peak dense FP16 rate of the tensor cores, if there are any",
       speed_, Use::gpu_ranks, {compute}},
      {"gpu.gemm-efficiency", "Rate of a large matrix product over the peak",
       share_.fit(Fitting::rated(0.05, 1, 1.2)), Use::gpu_ranks, {compute},
       {"85%", "between the 80% and 87% measured on H100 and A100"}},
      {"gpu.fp16-sustained", "Part of that rate which the power limit leaves to a long run of FP16 products",
       share_.fit(Fitting::smooth(0.3, 1, 1.15)), Use::gpu_ranks, {compute}, {"100%", "no throttling is known"}},
      {"gpu.gemm-half-side", "Shortest side at which a matrix product reaches half its rate",
       whole(0, 65536).fit(Fitting::smooth(4, 2048)), Use::gpu_ranks, {compute},
       {"32", "about the depth of a cuBLAS tile"}},
      {"gpu.gemm-tile-bandwidth", "Rate at which all multiprocessors load and store the tiles of a product, pausing "
       "their arithmetic; by default the peak memory bandwidth",
       rate_.fit(Fitting::smooth(50e9, 50e12, 2, "gpu.memory-bandwidth")), Use::gpu_ranks, {compute}},
      {"gpu.fft-efficiency", "Rate of transforms over the vector peak, where memory does not limit them",
       share_.fit(Fitting::smooth(0.02, 0.9, 1.5)), Use::gpu_ranks, {compute},
       {"60%", "butterflies cannot fuse every add with a multiply"}},
      {"gpu.memory", "Memory of one GPU", capacity_},
      {"gpu.memory-bandwidth", "Peak memory bandwidth", rate_, Use::gpu_ranks, {compute, packing}},
      {"gpu.memory-efficiency", "Sustained memory bandwidth over the peak",
       share_.fit(Fitting::rated(0.1, 0.97, 1.12)), Use::gpu_ranks, {compute, packing},
       {"83%", "1293 of 1555 GB/s in p2pBandwidthLatencyTest on an A100", Origin::measured}},
      {"gpu.packing-efficiency", "Part of that reached by packing, which reads or writes with a stride",
       share_.fit(Fitting::smooth(0.1, 1, 1.5)), Use::gpu_ranks, {packing},
       {"50%", "cuDecomp's slabs against its pencils, on one A100 node of Jean Zay", Origin::measured}},
      {"gpu.launch", "Time to start a kernel",
       delay_.fit(Fitting::smooth(0.5e-6, 50e-6)), Use::gpu_ranks, {compute, packing},
       {"2.3 us", "back-to-back kernels in p2pBandwidthLatencyTest on an A100", Origin::measured}},
      {"gpu.pcie-generation", "Newest PCIe generation of the GPU", generation_, Use::gpu_ranks, {pcie}},
      {"gpu.pcie-lanes", "Width of the GPU's PCIe link", whole(1, 64), Use::gpu_ranks, {pcie},
       {"16", "a full-width slot"}},
      {"gpu.nvlinks", "NVLinks of one GPU", whole(0, 256), Use::nvlink, {nvlink}, {"0", "no NVLink is stated"}},
      {"gpu.nvlink-bandwidth", "Raw rate of one NVLink, each way", rate_, Use::nvlink, {nvlink},
       {"25 GB/s", "NVLink 2 to 4, in Bekman's ML Engineering book", Origin::data_sheet}}});
  }

  void declare_nic() {
    add(Owner::part, {
      {"nic.bandwidth", "Data rate of one port, each way; the fabric's cables follow it", rate_,
       Use::network, {nic, fabric}},
      {"nic.efficiency", "Payload over the data rate",
       share_.fit(Fitting::rated(0.05, 1, 1.1)), Use::network, {nic, fabric},
       {"98.4%", "12.3 of 12.5 GB/s in OSU bandwidth tests on Cambridge's CSD3", Origin::measured}},
      {"nic.gpudirect-efficiency", "Part of its rate at which a NIC reads GPU memory",
       share_.fit(Fitting::rated(0.05, 1, 1.5)), Use::gpu_ranks, {nic, pcie},
       {"100%", "reads turn round in a PCIe switch, with access control off"}},
      {"nic.latency", "Latency of a NIC, sending or receiving",
       delay_.fit(Fitting::smooth(20e-9, 30e-6)), Use::network, {latency},
       {"140 ns", "a share of the 1 us between two nodes on one switch"}},
      {"nic.message-rate", "Most small messages that a port sends in a second",
       Range{Dimension::frequency, 1, 1e15}.fit(Fitting::smooth(0.5e6, 1e9, 2.5)), Use::network, {nic},
       {"80 M/s", "as measured on HDR100"}},
      {"nic.connections", "Connections, each between two ranks, whose state a NIC holds", whole(1, 1 << 20),
       Use::network, {nic}, {"1024", "recalled: about where InfiniBand's message rate begins to fall"}},
      {"nic.connection-miss", "NIC time for a message whose connection it has to fetch from the host",
       delay_.fit(Fitting::smooth(0, 5e-6, 2.5)), Use::network, {nic}, {"0", "a NIC with no state for each peer"}},
      {"nic.pcie-generation", "Newest PCIe generation of the NIC; by default the CPU's",
       generation_, Use::network, {pcie}},
      {"nic.pcie-lanes", "Width of the NIC's PCIe link", whole(1, 64), Use::network, {pcie},
       {"16", "a full-width slot"}}});
  }

  void declare_fabric() {
    add(Owner::node, {
      {"fabric.name", "The fabric that the class is wired into",
       text_, Use::anything, {}, {"fabric", "only one is named"}},
      {"fabric.nodes-per-leaf", "Nodes under one leaf switch or router; on a torus 1 unless given", whole(1, 4096),
       Use::spines, {fabric}, {"16", "half the ports of a small switch"}},
      {"fabric.taper", "A leaf's bandwidth down over its bandwidth up, or a dragonfly group's over its global "
       "bandwidth; 4 is 4:1", taper_.fit(Fitting::smooth(1, 16)), Use::spines, {nic, fabric},
       {"1", "no blocking is stated"}},
      {"fabric.leaves-per-pod", "Leaves under one set of middle switches, with three levels", whole(1, 1024),
       Use::pods, {fabric}, {"16", "half the ports of a small switch"}},
      {"fabric.pod-taper", "Bandwidth of a pod or a dragonfly+ group from its leaves over that out of it",
       taper_, Use::pods, {fabric}, {"1", "no blocking is stated"}}});
    add(Owner::fabric, {
      {"fabric.topology", "How the switches are wired", one_of(names_in(fabric_kinds())), Use::network, {fabric},
       {"fat-tree", "the usual fabric of a cluster"}},
      {"fabric.levels", "Levels of switches in a tree; 1 is one switch", whole(1, 3),
       Use::network, {fabric}, {"2", "the usual leaves and spines"}},
      {"fabric.routing", "Among equal paths, the destination port chooses (d-mod-k), all are shared ideally, or a hash "
       "of the two NICs and the seed chooses (ECMP)",
       one_of({"static", "adaptive", "hashed"}), Use::spines, {fabric}, {"static", "InfiniBand's default"}},
      {"fabric.group-size", "Routers in a dragonfly group, or leaves in a dragonfly+ group; by default the square root "
       "of all", whole(1, 1024), Use::network, {fabric}},
      {"fabric.local-cables", "Cables between two switches of a group, or two neighbours of a torus; by default "
       "balanced", whole(1, 4096), Use::network, {fabric}},
      {"fabric.global-cables", "Cables between two groups; by default as the tapers ask", whole(1, 65536),
       Use::network, {fabric}},
      {"fabric.dimensions", "Dimensions of a torus with no fabric.shape; its sides are then as even as can be",
       whole(1, 20), Use::network, {fabric}, {"3", "the usual torus"}},
      {"fabric.shape", "Routers along each dimension of a torus, as 8x8x4", text_, Use::network, {fabric}},
      {"fabric.cables", "Cables of a graph, as 'leaf[0-3] spine0 x2 200Gb/s; ...'", list_, Use::network, {fabric}},
      {"fabric.attach", "NICs on each switch of a graph, as 'leaf0 node-[0-15]; leaf1 node-16.nic0; ...'",
       list_, Use::network, {fabric}},
      {"fabric.forwarding", "Links that a graph's static routing takes to some NICs, as 'leaf0-to-spine1 node-[4-7]; "
       "...'; by default shortest paths", list_, Use::network, {fabric}},
      {"fabric.hop-latency", "Latency of a switch and the cable into it",
       delay_.fit(Fitting::smooth(30e-9, 2e-6, 1.5)), Use::network, {latency},
       {"120 ns", "90 ns in the switch and six metres of cable"}},
      {"fabric.bridge-cables", "Cables from the top of this fabric to the machine's other fabrics", whole(1, 65536),
       Use::bridge, {fabric}, {"36", "one switch's worth; the joint is not described"}}});
  }

  void declare_troubles() {
    add(Owner::machine, {
      {"fault.slow-links", "Links and the share of their rate that is left, as 'node.leaf0.up3:25% "
       "node-2.nic0.out:50%'", list_},
      {"fault.dead-links", "Links that carry nothing, either way", list_},
      {"fault.slow-nodes", "Nodes and the share of their compute speed that is left, as 'node-[2-3]:80%'", list_},
      {"fault.dead-nodes", "Nodes that no job may use", list_},
      {"placement.free-share", "Share of the nodes, drawn from the seed, that are free when the job starts; it takes "
       "the first of them", Range{Dimension::fraction, 0.01, 1}.fit(Fitting::smooth(0.05, 1)), Use::spines, {nic, fabric},
       {"100%", "the job gets consecutive nodes", Origin::user}},
      {"background.load", "What each NIC of a background job sends, over its rate",
       Range{Dimension::fraction, 0, 1}.fit(Fitting::smooth(0, 1)), Use::network, {nic, fabric},
       {"0", "the job runs alone", Origin::user}},
      {"background.share", "Share of the machine's nodes in the background job, as far as they are free",
       {Dimension::fraction, 0, 1}, Use::network, {fabric}, {"100%", "a full machine", Origin::user}},
      {"background.nodes", "Nodes in the background job, in place of background.share", whole(0, most_nodes),
       Use::network, {fabric}},
      {"background.pattern", "Each of its nodes sends to all others, to one drawn at random, or to the next",
       one_of({"uniform", "permutation", "neighbour"}), Use::network, {fabric},
       {"uniform", "many jobs together", Origin::user}}});
  }

  void declare_machine() {
    add(Owner::machine, {
      {"noise.jitter", "Variation of compute and per-message CPU times, either way",
       Range{Dimension::fraction, 0, 1}.fit(Fitting::smooth(0.002, 0.5)), Use::anything, {compute},
       {"3%", "as dgemm varies on Grid'5000's Dahu"}},
      {"noise.skew", "Spread of the ranks' start times", {Dimension::time, 0, 3600}, Use::anything, {skew},
       {"4 us", "as a barrier releases 64 ranks in SST's packet model"}}});
    for (const Parameter* parameter : library_parameters()) {
      keys.push_back({*parameter, Owner::machine, Use::anything, {overhead, latency}});
      for (const ProtocolField& field : protocol_fields()) { // an efficiency bears on its links
        if (field.parameter.dimension == Dimension::fraction && parameter->name == "nccl." + field.parameter.name) {
          keys.back().bears_on = {nvlink, pcie, nic, fabric};
        }
      }
    }
  }
  // clang-format on
};

} // namespace

Value Key::parse(const std::string& text) const {
  if (parameter.dimension) {
    return {text, parameter.parse_number(text)};
  }
  return {text, parameter.choices.empty() ? 0 : static_cast<double>(parameter.parse_choice(text))};
}

const std::vector<Key>& machine_keys() {
  static const std::vector<Key> keys = Declarations().keys;
  return keys;
}

const Parameters& machine_parameters() {
  static const Parameters parameters = [] {
    Parameters pointers;
    for (const Key& key : machine_keys()) {
      pointers.push_back(&key.parameter);
    }
    return pointers;
  }();
  return parameters;
}

const Key& find_key(std::string_view name) {
  static const std::vector<std::string> names = names_of(machine_parameters());
  const auto is_key = [&](const std::string& key) {
    return std::ranges::any_of(names, [&](const std::string& each) { return same_name(each, key); });
  };
  const std::string part = std::string(name) + ".part";
  if (const std::string of_node = "node." + std::string(name); is_key(of_node)) {
    throw InputError("unknown key '{}'; did you mean '{}'?", name, of_node);
  }
  return machine_keys()[find_name("key", is_key(part) ? part : name, names)];
}

} // namespace fabricast
