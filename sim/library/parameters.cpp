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
          }};
}

template <double Protocol::*member>
ProtocolField time(const char* name, const char* help) {
  return quantity<member>(name, Dimension::time, 0, 1, help);
}

template <PathClass Protocol::*member>
ProtocolField reach(const char* name, const char* help) {
  return {{name, help, "", {}, 0, 0, {"none", "NVL", "PIX", "PXB", "PHB", "NODE", "SYS"}}, // as PathClass
          [](Protocol& protocol, const Parameter& parameter, std::string_view text) {
            protocol.*member = static_cast<PathClass>(parameter.parse_choice(text));
          }};
}

} // namespace

const std::vector<ProtocolField>& protocol_fields() {
  static const std::vector<ProtocolField> fields = {
      time<&Protocol::send_overhead>("send-overhead", "CPU time to start a send"),
      time<&Protocol::receive_overhead>("receive-overhead", "CPU time to complete a receive"),
      time<&Protocol::call_overhead>("call-overhead", "Time to enter a collective"),
      time<&Protocol::gpu_latency>("gpu-latency", "Added latency of a message in GPU memory"),
      time<&Protocol::staging_latency>("staging-latency", "Added latency of each copy between a GPU and host memory"),
      quantity<&Protocol::eager_limit_bytes>("eager-limit", Dimension::size, 0, unlimited,
                                             "Largest message sent between nodes without waiting for its receive"),
      quantity<&Protocol::local_eager_limit_bytes>("local-eager-limit", Dimension::size, 0, unlimited,
                                                   "The same inside a node"),
      quantity<&Protocol::eager_copy_rate>("eager-copy-rate", Dimension::bandwidth, 1, unlimited,
                                           "Rate at which an eager message is copied to or from the library's buffers"),
      quantity<&Protocol::handshake_latencies>("handshake-latencies", Dimension::number, 0, 10,
                                               "Path latencies spent before a larger message starts"),
      reach<&Protocol::peer_limit>("peer-limit",
                                   "Farthest path over which GPUs exchange directly; beyond it, through host memory"),
      reach<&Protocol::gpudirect_limit>(
          "gpudirect-limit", "Farthest NIC that reaches GPU memory directly; beyond it, through host memory"),
  };
  return fields;
}

const Parameters& library_parameters() {
  static std::deque<Parameter> declared;
  static const Parameters parameters = [] {
    Parameters all;
    for (const char* family : {"mpi.", "nccl."}) {
      for (const ProtocolField& field : protocol_fields()) {
        declared.emplace_back(field.parameter).name.insert(0, family);
        all.push_back(&declared.back());
      }
    }
    return all;
  }();
  return parameters;
}

} // namespace fabricast
