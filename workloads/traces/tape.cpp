#include "workloads/traces/tape.hpp"

#include <cstring>

#include <boost/mp11/algorithm.hpp>

namespace fabricast::traces {
namespace {

constexpr std::size_t block_bytes = 1 << 10; // every lane holds one or two
constexpr std::size_t memory_budget_bytes = 32 << 20;

template <class Value>
concept Whole = std::is_integral_v<Value> || std::is_enum_v<Value>;

/// Whole numbers take seven bits a byte, after adding one so that -1 is short too.
struct Encoder {
  std::string& bytes;

  template <Whole Value>
  void field(Value value) {
    std::uint64_t rest = static_cast<std::uint64_t>(value) + 1;
    for (; rest >= 0x80; rest >>= 7) {
      bytes.push_back(static_cast<char>(rest | 0x80));
    }
    bytes.push_back(static_cast<char>(rest));
  }

  template <std::floating_point Value>
  void field(Value value) {
    field(value != 0);
    if (value != 0) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
  }

  void field(std::string_view text) {
    field(text.size());
    bytes += text;
  }

  void field(const Blocks& blocks) {
    field(blocks.unit);
    field(blocks.counts.size());
    field(blocks.positions != nullptr);
    for (std::size_t i = 0; i < blocks.counts.size(); ++i) {
      field(blocks.counts[i]);
      if (blocks.positions != nullptr) {
        field(blocks.positions[i]);
      }
    }
  }
};

struct Decoder {
  const char* next = nullptr;
  std::array<BlockList, 2> lists; // a collective's two lists, filled in turn

  template <Whole Value>
  void field(Value& value) {
    std::uint64_t bits = 0;
    for (int shift = 0;; shift += 7) {
      const auto byte = static_cast<unsigned char>(*next++);
      bits |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) {
        break;
      }
    }
    value = static_cast<Value>(bits - 1);
  }

  template <class Value>
  Value read() {
    Value value{};
    field(value);
    return value;
  }

  template <std::floating_point Value>
  void field(Value& value) {
    value = 0;
    if (read<bool>()) {
      std::memcpy(&value, std::exchange(next, next + sizeof value), sizeof value);
    }
  }

  void field(std::string_view& text) {
    const auto size = read<std::size_t>();
    text = {std::exchange(next, next + size), size};
  }

  void field(Blocks& blocks) {
    std::swap(lists[0], lists[1]);
    BlockList& list = lists[0];
    const auto unit = read<Bytes>();
    list.counts.resize(read<std::size_t>());
    list.positions.resize(read<bool>() ? list.counts.size() : 0);
    for (std::size_t i = 0; i < list.counts.size(); ++i) {
      field(list.counts[i]);
      if (!list.positions.empty()) {
        field(list.positions[i]);
      }
    }
    blocks = list.view(unit);
  }
};

/// The one list of what is stored, for writing and for reading.
template <class Codec, class Item>
void code(Codec& codec, Item& it) {
  using Type = std::remove_const_t<Item>;
  const auto fields = [&codec](auto&... each) { (codec.field(each), ...); };
  if constexpr (std::is_same_v<Type, Record>) {
    fields(it.line, it.communicator, it.took_s, it.activity, it.is_selected);
  } else if constexpr (std::is_same_v<Type, op::Send>) {
    fields(it.to, it.bytes, it.tag, it.group, it.repeats, it.synchronous);
  } else if constexpr (std::is_same_v<Type, op::Receive>) {
    fields(it.from, it.tag, it.group, it.one_by_one);
  } else if constexpr (std::is_same_v<Type, op::Wait> || std::is_same_v<Type, op::WaitAny>) {
    fields(it.group);
  } else if constexpr (std::is_same_v<Type, op::Compute>) {
    fields(it.kernel.kind, it.kernel.precision, it.kernel.flops, it.kernel.memory_bytes, it.kernel.shortest_side,
           it.kernel.launches, it.kernel.on_host, it.kernel.footprint_bytes, it.cause);
  } else if constexpr (std::is_same_v<Type, op::Delay>) {
    fields(it.duration, it.core);
  } else if constexpr (std::is_same_v<Type, op::Copy>) {
    fields(it.bytes, it.to);
  } else if constexpr (std::is_same_v<Type, op::Signal>) {
    fields(it.channel, it.shares_core);
  } else if constexpr (std::is_same_v<Type, op::Await>) {
    fields(it.channel);
  } else if constexpr (std::is_same_v<Type, op::Collective>) {
    fields(it.kind, it.position, it.root, it.bytes, it.sent, it.received, it.algorithm, it.chunk_bytes);
  } else {
    static_assert(std::is_same_v<Type, op::Mark> || std::is_same_v<Type, op::Lap>);
  }
}

void decode(Decoder& decoder, Record& record) {
  code(decoder, record);
  boost::mp11::mp_with_index<std::variant_size_v<Operation>>(
      decoder.read<std::size_t>(), [&](auto index) { code(decoder, record.operation.emplace<index>()); });
}

} // namespace

void Tape::append(Track& track, const Record& record) {
  Encoder encoder{track.tail_};
  code(encoder, record);
  encoder.field(record.operation.index());
  std::visit([&](const auto& operation) { code(encoder, operation); }, record.operation);
  if (track.tail_.size() < block_bytes) {
    return;
  }
  if (bytes_in_memory_ < memory_budget_bytes) {
    bytes_in_memory_ += track.tail_.size();
    track.blocks_.push_back({track.tail_});
  } else {
    if (!file_) {
      file_ = std::make_unique<ScratchFile>();
    }
    track.blocks_.push_back({"", file_->append(track.tail_), track.tail_.size()});
  }
  track.tail_.clear();
}

Stream<Record*> Tape::play(const Track& track) const {
  Record record;
  Decoder decoder;
  std::string fetched;
  for (std::size_t index = 0; index <= track.blocks_.size(); ++index) {
    std::string_view bytes = index < track.blocks_.size() ? track.blocks_[index].bytes : track.tail_;
    if (index < track.blocks_.size() && bytes.empty()) {
      fetched.resize(track.blocks_[index].size_bytes);
      file_->read(track.blocks_[index].offset, fetched);
      bytes = fetched;
    }
    for (decoder.next = bytes.data(); decoder.next != bytes.data() + bytes.size();) {
      decode(decoder, record);
      co_yield &record;
    }
  }
}

} // namespace fabricast::traces
