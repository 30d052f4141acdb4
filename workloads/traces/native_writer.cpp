#include <set>

#include "sim/collectives/algorithms.hpp"
#include "workloads/traces/native_words.hpp"
#include "workloads/traces/readers.hpp"
#include "workloads/traces/writers.hpp"

namespace fabricast::traces {
namespace {

using MemberTexts = std::map<const Communicator*, std::string>;

/// Writes one rank's section. A group becomes a request number, which its requests share.
class RankWriter {
public:
  RankWriter(TextOutput& output, MemberTexts& members) : output_(output), members_(members) {}

  void write_lane(Stream<Operation> operations) {
    live_groups_.clear();
    while (const Operation* operation = operations.next()) {
      std::visit([this](const auto& each) { write(each); }, *operation);
    }
  }

private:
  template <class Value>
  void key(std::string_view name, const Value& value, const Value& fallback = {}) {
    if (value != fallback) {
      output_.print(" {}={}", name, value);
    }
  }

  void write(const op::Send& send) {
    live_groups_.insert(send.group);
    output_.print("isend {} {} {}", send.to, send.bytes, send.group);
    key("tag", send.tag);
    key<int>("repeats", send.repeats, 1);
    output_.print("{}\n", send.synchronous ? " mode=synchronous" : "");
  }

  void write(const op::Receive& receive) {
    if (!receive.one_by_one) {
      live_groups_.insert(receive.group);
    }
    output_.print("{} {} {}", receive.one_by_one ? "expect" : "irecv",
                  receive.from == any_rank ? "any" : std::to_string(receive.from), receive.group);
    key<std::string>("tag", receive.tag_mask == 0 ? "any" : std::to_string(receive.tag), "0");
    output_.print("\n");
  }

  void write(const op::Wait& wait) {
    live_groups_.erase(wait.group) > 0 ? output_.print("wait {}\n", wait.group) : output_.print("wait\n");
  }

  void write(const op::WaitAny& wait) { output_.print("wait-any {}\n", wait.group); }
  void write(const op::Mark& /*mark*/) { output_.print("mark\n"); }
  void write(const op::Lap& /*lap*/) {}
  void write(const op::Delay& delay) { output_.print("compute {}s\n", delay.duration); }
  void write(const op::Signal& signal) {
    output_.print("signal {}{}\n", signal.channel, signal.shares_core ? " core=shared" : "");
  }
  void write(const op::Await& await) { output_.print("await {}\n", await.channel); }

  void write(const op::Copy& copy) {
    output_.print("copy {} {}\n", copy.bytes, memory_names[static_cast<std::size_t>(copy.to)]);
  }

  void write(const op::Compute& compute) {
    const Kernel& kernel = compute.kernel;
    output_.print("{}", compute.cause == Cause::packing ? "pack" : "compute");
    key<std::string_view>("kernel", kernel_names[static_cast<std::size_t>(kernel.kind)], "stream");
    key<std::string_view>("precision", precision_names[static_cast<std::size_t>(kernel.precision)], "fp64");
    key("flops", kernel.flops);
    key("bytes", kernel.memory_bytes);
    key("footprint", kernel.footprint_bytes);
    key("side", kernel.shortest_side);
    key("launches", kernel.launches, 1);
    output_.print("{}\n", kernel.on_host ? " on=host" : "");
  }

  void write(const op::Collective& collective) {
    const Communicator& communicator = *collective.communicator;
    const auto [entry, is_new] = names_.try_emplace(&communicator, names_.size());
    if (is_new) {
      std::string& members = members_[&communicator];
      if (members.empty()) {
        members = members_text(communicator.members);
      }
      output_.print("comm c{} {} id={}\n", entry->second, members, communicator.id);
    }
    output_.print("{} comm=c{}", name_of(collective.kind), entry->second);
    key("bytes", collective.bytes);
    key("root", collective.root);
    for (const auto& [name, blocks] :
         {std::pair("sent", collective.sent), std::pair("received", collective.received)}) {
      if (!blocks.counts.empty()) {
        key(name, sizes_text(blocks, static_cast<int>(communicator.members.size())));
      }
    }
    key("algorithm", collective.algorithm);
    key("chunk", collective.chunk_bytes);
    output_.print("\n");
  }

  TextOutput& output_;
  MemberTexts& members_;
  std::set<Group> live_groups_;
  std::map<const Communicator*, std::size_t> names_;
};

void write_ranks(const Program& program, TextOutput& output) {
  MemberTexts members;
  for (Rank rank = 0; rank < program.ranks(); ++rank) {
    output.print("\nrank {}\n", rank);
    RankWriter writer(output, members);
    for (int lane = 0; lane < program.lanes(); ++lane) {
      if (lane > 0) {
        output.print("lane {}\n", lane);
      }
      writer.write_lane(program.operations(rank, lane));
    }
  }
}

} // namespace

void write_native(const Plan& plan, std::string_view workload, Device device, TextOutput& output) {
  output.print("{} {}\nranks {}\nbuffers {}\nworkload {}\n", native_magic, native_version, plan.ranks(),
               memory_names[static_cast<std::size_t>(device)], workload);
  for (const auto& [name, value] : plan.chosen().values) {
    output.print("option {} {}\n", name, value);
  }
  if (plan.stages_on_host()) {
    output.print("staged\n");
  }
  if (const std::optional<Loop> loop = plan.loop()) {
    output.print("loop runs={} operations={} together={:d}\n", loop->runs, loop->operations, loop->starts_together);
  }
  if (const std::optional<Samples> samples = plan.samples()) {
    output.print("sampled reach={}\n", samples->reach);
    write_ranks(*samples->shorter, output);
    output.print("\nlonger-sample\n");
    write_ranks(*samples->longer, output);
  } else {
    write_ranks(plan, output);
  }
  output.print("end\n");
}

} // namespace fabricast::traces
