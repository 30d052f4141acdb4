#pragma once

#include <optional>

#include "workloads/traces/lines.hpp"
#include "workloads/traces/record.hpp"

// The vocabulary of our own format, which docs/traces.md describes.

namespace fabricast::traces {

// Each follows its enumeration.
inline const std::vector<std::string> kernel_names = {"gemm", "fft", "stream"};
inline const std::vector<std::string> precision_names = {"fp64", "fp32", "fp16"};
inline const std::vector<std::string> memory_names = {"host", "gpu"};

/// What follows the action on a line: values by position, then KEY=VALUE in any order.
class Arguments {
public:
  explicit Arguments(Words line);

  std::string_view action() const { return lowered_.empty() ? line_.front() : std::string_view(lowered_); }
  bool has_more() const { return next_ < first_key_; }
  /// The next value by position; `what` names it if it is missing.
  std::string_view take(std::string_view what);
  std::int64_t take_whole(std::string_view what, std::int64_t least, std::int64_t most);

  std::optional<std::string_view> find(std::string_view key);
  std::int64_t whole_or(std::string_view key, std::int64_t fallback, std::int64_t least, std::int64_t most);
  double real_or_zero(std::string_view key, double most);

  /// Refuses whatever has not been taken or found.
  void finish() const;

private:
  Words line_;
  std::string lowered_; // the action, if it was typed with capitals
  std::size_t next_ = 1;
  std::size_t first_key_ = 1;
  std::uint64_t found_ = 0; // a bit for each key
};

/// "1.5s", "20ms", "3us" or "250ns"
Seconds parse_time(std::string_view word);

/// Bytes, or "64KiB"
Bytes parse_size(std::string_view word);

/// "0-3,8,16-64:16"
std::vector<Rank> parse_members(std::string_view word, Rank ranks);
std::string members_text(std::span<const Rank> members);

/// "8,16*3,0", where `*` repeats a size.
void parse_sizes(std::string_view word, int members, BlockList& sizes);
std::string sizes_text(const Blocks& blocks, int members);

} // namespace fabricast::traces
