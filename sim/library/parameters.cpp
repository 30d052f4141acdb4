#include "sim/library/parameters.hpp"

#include <deque>

#include "sim/library/library.hpp"

namespace fabricast {
namespace {

template <double Protocol::*member>
ProtocolField quantity(const char* name, Dimension dimension, double least, double most, const char* help) {
  return {{name, help, "", dimension, least, most},
          [](Protocol& protocol, const Parameter& parameter, std::string_view text) {
            protocol.*member = parameter.parse_number(text);
          },
          [](const Protocol& protocol) { return protocol.*member; }};
}

template <double Protocol::*member>
ProtocolField time(const char* name, const char* help) {
  return quantity<member>(name, Dimension::time, 0, 1, help);
}

/// The member's values follow the order of the choices.
template <auto member>
ProtocolField choice(const char* name, const std::vector<std::string>& choices, const char* help) {
  return {{name, help, "", {}, 0, 0, choices},
          [](Protocol& protocol, const Parameter& parameter, std::string_view text) {
            protocol.*member = static_cast<std::decay_t<decltype(protocol.*member)>>(parameter.parse_choice(text));
          }};
}

std::vector<ProtocolField> declare_fields() {
  const std::vector<std::string> reaches = {"none", "NVL", "PIX", "PXB", "PHB", "NODE", "SYS"};
  const std::vector<std::string> switches = {"no", "yes"};
  return {
      time<&Protocol::send_overhead>("send-overhead", "CPU time to start a send")
          .under(Cause::overhead)
          .fit(Fitting::smooth(10e-9, 20e-6)),
      time<&Protocol::receive_overhead>("receive-overhead", "CPU time to complete a receive")
          .under(Cause::overhead)
          .fit(Fitting::smooth(10e-9, 20e-6)),
      time<&Protocol::call_overhead>("call-overhead", "Time to enter a collective")
          .under(Cause::overhead)
          .fit(Fitting::smooth(10e-9, 100e-6)),
      time<&Protocol::peer_overhead>("peer-overhead",
                                     "Added CPU time of a send or receive whose peer is not that of the one before")
          .under(Cause::overhead)
          .only("mpi")
          .fit(Fitting::smooth(10e-9, 20e-6)),
      time<&Protocol::block_overhead>("block-overhead", "CPU time for each block that Bruck's all-to-all passes on")
          .under(Cause::overhead)
          .only("mpi")
          .fit(Fitting::smooth(2e-9, 2e-6)),
      time<&Protocol::packet_latency>("packet-latency",
                                      "Added latency between nodes of a message of 4 KiB or more; pro rata below")
          .only("mpi")
          .fit(Fitting::smooth(20e-9, 20e-6)),
      time<&Protocol::handshake_overhead>("handshake-overhead",
                                          "Added time of a handshake between nodes, to ready buffers and the NIC")
          .only("mpi")
          .fit(Fitting::smooth(50e-9, 200e-6, 3)),
      time<&Protocol::gpu_latency>("gpu-latency", "Added latency of a message in GPU memory")
          .fit(Fitting::smooth(50e-9, 50e-6)),
      time<&Protocol::staging_latency>("staging-latency", "Added latency of each copy between a GPU and host memory")
          .fit(Fitting::smooth(0.1e-6, 100e-6)),
      quantity<&Protocol::eager_limit_bytes>("eager-limit", Dimension::size, 0, unlimited,
                                             "Largest message sent between nodes without waiting for its receive")
          .fit(Fitting::threshold(256, 1 << 20)),
      quantity<&Protocol::local_eager_limit_bytes>("local-eager-limit", Dimension::size, 0, unlimited,
                                                   "The same inside a node")
          .fit(Fitting::threshold(256, 1 << 20)),
      quantity<&Protocol::buffered_eager_limit_bytes>("buffered-eager-limit", Dimension::size, 0, unlimited,
                                                      "Largest eager message whose sender goes on before it has left"),
      quantity<&Protocol::eager_copy_rate>("eager-copy-rate", Dimension::bandwidth, 1, unlimited,
                                           "Rate at which an eager message is copied to or from the library's buffers")
          .fit(Fitting::smooth(0.5e9, 200e9)),
      quantity<&Protocol::handshake_latencies>("handshake-latencies", Dimension::number, 0, 10,
                                               "Path latencies spent before a larger message starts")
          .fit(Fitting::smooth(1, 10, 1.5)),
      choice<&Protocol::peer_limit>("peer-limit", reaches,
                                    "Farthest path over which GPUs exchange directly; beyond it, through host memory")
          .under(Cause::socket),
      choice<&Protocol::gpudirect_limit>("gpudirect-limit", reaches,
                                         "Farthest NIC that reaches GPU memory directly; none turns GPUDirect RDMA off")
          .under(Cause::pcie),
      choice<&Protocol::gpu_aware>("gpu-aware", switches, "If no, each message is copied whole to the host and back")
          .under(Cause::pcie)
          .only("mpi"),
      quantity<&Protocol::rails>("rails", Dimension::count, 1, 2,
                                 "NICs over which a large message between host memories is split")
          .only("mpi"),
      choice<&Protocol::pxn>("pxn", switches,
                             "Whether a send first crosses NVLink to the GPU on its destination's rail")
          .only("nccl"),
      choice<&Protocol::wire_protocol>("protocol", {"auto", "LL", "LL128", "Simple"}, "Of rings and trees")
          .only("nccl"),
  };
}

template <double Protocol::*member>
ProtocolField efficiency(const char* name, const char* help, Cause cause, double spread) {
  return quantity<member>(name, Dimension::fraction, 0.001, 1, help).under(cause).fit(Fitting::rated(0.05, 1, spread));
}

std::vector<ProtocolField> declare_nccl_fields() {
  return {
      time<&Protocol::channel_overhead>("channel-overhead", "Time to start each channel of a call that has several")
          .fit(Fitting::smooth(10e-9, 10e-6, 3)),
      time<&Protocol::connect_time>("connect-time", "Time to connect each channel, in a code that does not warm up")
          .fit(Fitting::smooth(0, 0.1, 4)),
      time<&Protocol::proxy_latency>("proxy-latency", "Latency that the CPU threads which drive the NICs add to a hop")
          .fit(Fitting::smooth(0.5e-6, 200e-6)),
      time<&Protocol::ll_step>("ll-step", "A GPU's fixed time to take in a chunk and pass it on, under LL")
          .fit(Fitting::smooth(10e-9, 5e-6)),
      time<&Protocol::ll128_step>("ll128-step", "The same under LL128").fit(Fitting::smooth(0.2e-6, 20e-6)),
      time<&Protocol::simple_step>("simple-step", "The same under Simple").fit(Fitting::smooth(0.5e-6, 50e-6)),
      quantity<&Protocol::channel_rate>("channel-rate", Dimension::bandwidth, 1, unlimited,
                                        "Rate at which one channel, a multiprocessor, copies")
          .fit(Fitting::smooth(5e9, 100e9, 1.5)),
      quantity<&Protocol::ll_channel_rate>("ll-channel-rate", Dimension::bandwidth, 1, unlimited, "The same under LL")
          .fit(Fitting::smooth(0.5e9, 20e9, 1.5)),
      efficiency<&Protocol::peer_efficiency>(
          "peer-efficiency", "Part of the links' rate reached by stores to another GPU", Cause::nvlink, 1.1),
      efficiency<&Protocol::staging_efficiency>("staging-efficiency", "The same through host memory, inside a node",
                                                Cause::pcie, 1.6),
      efficiency<&Protocol::network_efficiency>("network-efficiency", "The same between nodes", Cause::nic, 1.3)};
}

} // namespace

const std::vector<ProtocolField>& protocol_fields() {
  static const std::vector<ProtocolField> fields = [] {
    std::vector<ProtocolField> all = declare_fields();
    for (const ProtocolField& field : declare_nccl_fields()) {
      all.push_back(field.only("nccl"));
    }
    return all;
  }();
  return fields;
}

const Parameters& library_parameters() {
  static std::deque<Parameter> declared;
  static const Parameters parameters = [] {
    Parameters all;
    for (const std::string family : {"mpi", "nccl"}) {
      for (const ProtocolField& field : protocol_fields()) {
        if (field.family.empty() || field.family == family) {
          declared.emplace_back(field.parameter).name.insert(0, family + ".");
          all.push_back(&declared.back());
        }
      }
    }
    return all;
  }();
  return parameters;
}

} // namespace fabricast
