#include <algorithm>

#include <fmt/format.h>

#include "tools/format/text.hpp"
#include "tools/study/conclusions.hpp"
#include "tools/study/wording.hpp"

namespace fabricast::study {
namespace {

class Teller {
public:
  Teller(const Study& study, const Search& search, const Verdict& verdict)
      : study_(study), candidates_(search.candidates), verdict_(verdict) {}

  std::string winner() const {
    if (!verdict_.ranking.winner) {
      return none_meets_goal();
    }
    const Candidate& best = candidates_[*verdict_.ranking.winner];
    if (verdict_.goal == Goal::cheapest_in_time) {
      return fmt::format("The {} configuration that meets {} is {}.", best.cost ? "cheapest" : "smallest", target(),
                         described(best));
    }
    if (verdict_.goal == Goal::fastest_in_budget) {
      return fmt::format("The fastest configuration within {} is {}.", budget(), described(best));
    }
    const Candidate& first = candidates_.front();
    return fmt::format("The fastest configuration is {}", described(best)) +
           (&best == &first ? "."
                            : fmt::format(", {:.3g} times as fast as {}.",
                                          first.same_work_time_s / best.same_work_time_s, first.name));
  }

  std::string ties() const {
    const std::vector<std::size_t>& tied = verdict_.ranking.ties;
    if (tied.empty()) {
      return "";
    }
    const std::size_t cheapest =
        std::ranges::min(tied, {}, [&](std::size_t each) { return outlay_of(candidates_[each]); });
    const std::optional<std::size_t> best = verdict_.ranking.winner;
    const bool saves = !best || outlay_of(candidates_[cheapest]) < outlay_of(candidates_[*best]);
    const std::string error = percent(candidates_[best.value_or(cheapest)].error);
    if (saves && verdict_.goal == Goal::cheapest_in_time) {
      return fmt::format("Too close to call, as it misses the target by less than the model's error of {}, is {}.",
                         error, described(candidates_[cheapest]));
    }
    std::vector<std::string> names;
    std::ranges::transform(tied, std::back_inserter(names), [&](std::size_t each) { return candidates_[each].name; });
    return fmt::format("Within the model's error of {}, it ties with {}.", error,
                       names.size() > 2 ? counted(std::ssize(names), "other") : listed(names)) +
           (saves ? fmt::format(" The cheapest in that tie is {}.", described(candidates_[cheapest])) : "");
  }

  std::string robustness() const {
    const std::vector<Repeat>& repeats = verdict_.repeats;
    if (repeats.empty()) {
      return "";
    }
    std::vector<std::string> kinds;
    std::vector<std::string> changes;
    for (const Repeat& repeat : repeats) {
      const std::string kind = repeat.kind == "scatter"       ? "scattered allocations"
                               : repeat.kind == "assumptions" ? "the ranges of the assumed values"
                                                              : "other seeds";
      if (std::ranges::count(kinds, kind) == 0) {
        kinds.push_back(kind);
      }
      if (repeat.changes && !repeat.is_tie) {
        changes.push_back(
            fmt::format("with {} ({})", repeat.name,
                        repeat.winner ? "to " + candidates_[*repeat.winner].name : "no contender is left"));
      }
    }
    const std::string lead =
        fmt::format("In {} over {}, the winner", counted(std::ssize(repeats), "repeat"), listed(kinds));
    if (!changes.empty()) {
      return fmt::format("{} changes {}.", lead, listed(changes));
    }
    const auto close = std::ranges::count_if(repeats, &Repeat::is_tie);
    return close == 0 ? lead + " never changes."
                      : fmt::format("{} changes only within the model's error, in {} of them.", lead, close);
  }

private:
  const Study& study_;
  const std::vector<Candidate>& candidates_;
  const Verdict& verdict_;

  std::string target() const {
    return format_quantity(*study_.options.number(study_option().target_time), Dimension::time);
  }
  std::string budget() const { return cost_text(*study_.options.number(study_option().budget), study_.currency); }

  std::string described(const Candidate& candidate) const {
    return fmt::format("{}: {}{}", candidate.name, time_text(candidate.time_s),
                       candidate.cost ? " for " + cost_text(*candidate.cost, study_.currency) : "");
  }

  std::string none_meets_goal() const {
    if (verdict_.goal == Goal::cheapest_in_time) {
      return fmt::format("No configuration meets {}. The fastest is {}.", target(),
                         described(*std::ranges::min_element(candidates_, {}, &Candidate::time_s)));
    }
    return fmt::format("No configuration is within {}. The cheapest is {}.", budget(),
                       described(*std::ranges::min_element(candidates_, {}, outlay_of)));
  }
};

} // namespace

std::vector<std::string> verdict_sentences(const Study& study, const Search& search) {
  if (search.candidates.empty()) {
    return {"No configuration could run all its points."};
  }
  std::vector<std::string> sentences;
  for (const Verdict& verdict : search.verdicts) {
    const Teller teller(study, search, verdict);
    sentences.insert(sentences.end(), {teller.winner(), teller.ties(), teller.robustness()});
  }
  std::erase(sentences, "");
  return sentences;
}

} // namespace fabricast::study
