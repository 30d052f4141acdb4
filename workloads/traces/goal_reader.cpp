// GOAL, the schedule language of LogGOPSim.

#include <memory_resource>
#include <unordered_map>

#include "workloads/traces/goal_graph.hpp"
#include "workloads/traces/readers.hpp"

namespace fabricast::traces {
namespace {

constexpr bool is_punctuation(char letter) {
  return letter == ':' || letter == '{' || letter == '}';
}

constexpr std::array<bool, 256> ends_word = [] {
  std::array<bool, 256> table{};
  for (char letter = 0; letter < 127; ++letter) {
    table[letter] = is_blank(letter) || is_punctuation(letter) || letter == '/';
  }
  return table;
}();

/// The task that each label of a rank names.
class Labels {
public:
  bool add(std::string_view label, std::uint32_t task) {
    auto* const kept = static_cast<char*>(memory_.allocate(label.size(), 1));
    return tasks_.try_emplace({kept, label.copy(kept, label.size())}, task).second;
  }

  std::optional<std::uint32_t> find(std::string_view label) const {
    const auto found = tasks_.find(label);
    return found == tasks_.end() ? std::nullopt : std::optional(found->second);
  }

private:
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<std::string_view, std::uint32_t> tasks_{&memory_};
};

class GoalReader {
public:
  explicit GoalReader(const Region& region) : region_(region) {}

  Recording read(Lines& lines) {
    lines.for_each([&] {
      split(lines.text());
      while (next_ < words_.size()) {
        statement(lines);
      }
    });
    if (!builder_ || rank_ || in_comment_) {
      throw lines.error(fmt::format("the schedule is cut off here; it lacks {}", in_comment_ ? "a '*/'"
                                                                                 : rank_     ? "a '}'"
                                                                                             : "'num_ranks'"));
    }
    return builder_->finish();
  }

private:
  /// Drops comments, and makes words of the punctuation.
  void split(std::string_view text) {
    words_.clear();
    while (!text.empty()) {
      std::size_t length = 1;
      if (in_comment_) {
        const std::size_t end = text.find("*/");
        in_comment_ = end == std::string_view::npos;
        length = in_comment_ ? text.size() : end + 2;
      } else if (text.starts_with("/*")) {
        in_comment_ = true;
        length = 2;
      } else if (text.starts_with("//") || text.front() == '#') {
        break;
      } else if (!is_blank(text.front())) {
        while (!is_punctuation(text.front()) && length < text.size() &&
               !ends_word[static_cast<unsigned char>(text[length])]) {
          ++length;
        }
        words_.emplace_back(text.data(), length);
      }
      text.remove_prefix(length);
    }
    next_ = 0;
  }

  std::string_view take(std::string_view what) {
    if (next_ == words_.size()) {
      throw InputError("the line ends before {}", what);
    }
    return words_[next_++];
  }

  bool accept(std::string_view word) {
    const bool found = next_ < words_.size() && words_[next_] == word;
    next_ += found ? 1 : 0;
    return found;
  }

  void expect(std::string_view word) {
    if (!accept(word)) {
      throw InputError("expected '{}' after '{}'", word, shown(words_[next_ - 1]));
    }
  }

  std::int32_t number(std::string_view what, std::int32_t least, std::int32_t most) {
    return static_cast<std::int32_t>(parse_whole(take(what), what, least, most));
  }

  void statement(const Lines& lines) {
    if (!builder_) {
      if (!accept("num_ranks")) {
        throw InputError("a GOAL schedule starts with 'num_ranks'");
      }
      builder_.emplace(number("the number of ranks", 1, most_ranks), region_);
    } else if (!rank_) {
      open_rank(lines.path());
    } else if (accept("}")) {
      add_goal_tasks(tasks_, dependencies_, *builder_, *rank_);
      tasks_.clear();
      dependencies_.clear();
      rank_.reset();
    } else if (const std::string_view first = take("a statement"); accept(":")) {
      if (!labels_->add(first, tasks_.size())) {
        throw InputError("rank {} already has the label '{}'", *rank_, shown(first));
      }
      task(take("an action"), lines.number());
    } else if (const bool its_end = accept("requires"); its_end || accept("irequires")) {
      dependencies_.push_back({labelled(first), labelled(take("a label")), its_end});
    } else if (first != "{" || !tasks_.empty()) {
      task(first, lines.number());
    }
  }

  void open_rank(const std::string& path) {
    if (!accept("rank")) {
      throw InputError("expected 'rank', not '{}'", shown(words_[next_]));
    }
    rank_ = number("the rank", 0, builder_->ranks() - 1);
    labels_.emplace();
    if (!std::exchange(builder_->recording().ranks[*rank_].file, path).empty()) {
      throw InputError("rank {} already has a block", *rank_);
    }
  }

  std::uint32_t labelled(std::string_view label) const {
    const std::optional<std::uint32_t> found = labels_->find(label);
    if (!found) {
      throw InputError("rank {} has no label '{}' above this line", *rank_, shown(label));
    }
    return *found;
  }

  void task(std::string_view action, std::uint32_t line) {
    static const std::vector<std::string> actions = {"send", "recv", "calc"};
    GoalTask task{parse_name<GoalTask::Kind>(action, "action", actions), line};
    if (task.kind == GoalTask::Kind::calc) {
      task.amount =
          parse_whole(take("a time"), "the time in nanoseconds", 0, static_cast<std::int64_t>(longest_time * 1e9));
    } else {
      std::string_view size = take("a size");
      if (size.ends_with('b')) {
        size.remove_suffix(1);
      } else {
        expect("b");
      }
      task.amount = parse_whole(size, "the size", 0, most_message_bytes);
      const bool sends = task.kind == GoalTask::Kind::send;
      expect(sends ? "to" : "from");
      task.peer = number("the peer", sends ? 0 : any_rank, builder_->ranks() - 1);
      task.tag = accept("tag") ? number("the tag", sends ? 0 : any_tag, most_tag) : 0;
    }
    task.core = accept("cpu") ? number("the cpu", 0, most_tag) : 0;
    if (accept("nic")) { // the platform decides on a rank's card
      number("the nic", 0, most_tag);
    }
    tasks_.push_back(task);
  }

  const Region& region_;
  std::optional<Builder> builder_;
  std::optional<Rank> rank_; // whose block is open
  std::vector<GoalTask> tasks_;
  std::vector<Dependency> dependencies_;
  std::optional<Labels> labels_;
  bool in_comment_ = false;
  std::vector<std::string_view> words_;
  std::size_t next_ = 0;
};

} // namespace

Recording read_goal(Lines& lines, const Region& region) {
  return GoalReader(region).read(lines);
}

} // namespace fabricast::traces
