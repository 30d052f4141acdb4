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
class Encoder {
public:
  explicit Encoder(std::string& bytes) : bytes_(bytes) {}

  void flush() { bytes_.append(held_.data(), std::exchange(count_, 0)); }

  template <Whole Value>
  void field(Value value) {
    if (count_ + longest_number_bytes > held_.size()) {
      flush();
    }
    std::size_t count = count_;
    std::uint64_t rest = static_cast<std::uint64_t>(value) + 1;
    for (; rest >= 0x80; rest >>= 7) {
      held_[count++] = static_cast<char>(rest | 0x80);
    }
    held_[count] = static_cast<char>(rest);
    count_ = count + 1;
  }

  template <std::floating_point Value>
  void field(Value value) {
    field(value != 0);
    if (value != 0) {
      std::memcpy(&held_[std::exchange(count_, count_ + sizeof value)], &value, sizeof value);
    }
  }

  void field(std::string_view text) {
    field(text.size());
    flush();
    bytes_ += text;
  }

  void field(const Blocks& blocks) {
    field(blocks.unit);
    field(blocks.counts.size());
    if (!blocks.counts.empty()) {
      field(blocks.positions != nullptr);
    }
    for (std::size_t i = 0; i < blocks.counts.size(); ++i) {
      field(blocks.counts[i]);
      if (blocks.positions != nullptr) {
        field(blocks.positions[i]);
      }
    }
  }

private:
  static constexpr std::size_t longest_number_bytes = 10; // also of a double with its flag

  std::string& bytes_;
  std::array<char, 64> held_{}; // a string is slow to grow by single bytes
  std::size_t count_ = 0;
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

} // namespace

void Tape::append(Track& track, const Record& record) {
  Encoder encoder(track.tail_);
  code(encoder, record);
  encoder.field(record.operation.index());
  std::visit([&](const auto& operation) { code(encoder, operation); }, record.operation);
  encoder.flush();
  if (track.tail_.size() < block_bytes) {
    return;
  }
  if (bytes_in_memory_ < memory_budget_bytes) {
    bytes_in_memory_ += track.tail_.size();
    track.blocks_.push_back({track.tail_});
  } else {
    if (!file_) {
      file_ = std::make_unique<TemporaryFile>();
    }
    track.blocks_.push_back({"", file_->append(track.tail_), track.tail_.size()});
  }
  track.tail_.clear();
}

struct Tape::Player::Decoder {
  const char* next;
  Player& player;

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
    const auto unit = read<Bytes>();
    const auto size = read<std::size_t>();
    if (size == 0) {
      return;
    }
    auto& [list, other] = player.buffers().lists;
    std::swap(list, other);
    list.counts.resize(size);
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

Tape::Player::Buffers& Tape::Player::buffers() {
  if (!buffers_) {
    buffers_ = std::make_unique<Buffers>();
  }
  return *buffers_;
}

bool Tape::Player::open_next_block() {
  const std::vector<Track::Block>& blocks = track_->blocks_;
  const std::size_t index = blocks_opened_++;
  if (index > blocks.size()) {
    return false;
  }
  std::string_view bytes = index < blocks.size() ? blocks[index].bytes : track_->tail_;
  if (index < blocks.size() && bytes.empty()) {
    std::string& fetched = buffers().fetched;
    fetched.resize(blocks[index].size_bytes);
    tape_->file_->read(blocks[index].offset, fetched);
    bytes = fetched;
  }
  next_ = bytes.data();
  end_ = next_ + bytes.size();
  return next_ != end_;
}

Record* Tape::Player::next() {
  if (next_ == end_ && !open_next_block()) {
    return nullptr;
  }
  Decoder decoder{next_, *this};
  code(decoder, record_);
  boost::mp11::mp_with_index<std::variant_size_v<Operation>>(
      decoder.read<std::size_t>(), [&](auto index) { code(decoder, record_.operation.emplace<index>()); });
  next_ = decoder.next;
  return &record_;
}

} // namespace fabricast::traces
