#include "tools/study/campaign.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include <fmt/format.h>

#include "platforms/input.hpp"
#include "tools/format/command_text.hpp"
#include "tools/format/text.hpp"
#include "tools/output_files.hpp"
#include "tools/study/journal.hpp"

namespace fabricast::study {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_output_bytes = 2'000'000'000;
constexpr std::size_t usual_slurm_tasks = 16;

std::vector<Point> shard_of(std::vector<Point> points, const std::string& shard) {
  const std::size_t slash = shard.find('/');
  const int number = slash == 0 ? 0 : parse_index(shard.substr(0, slash)).value_or(0);
  const int count = slash == std::string::npos ? 0 : parse_index(shard.substr(slash + 1)).value_or(0);
  if (number < 1 || number > count) {
    throw InputError("--shard {}: write it like 2/8; shards are numbered from 1 to their count", shard);
  }
  std::vector<Point> own;
  for (std::size_t index = number - 1; index < points.size(); index += count) {
    own.push_back(std::move(points[index]));
  }
  return own;
}

/// A shard answers nothing by itself: the merge ranks.
Study without_search(Study study) {
  study.searches = false;
  study.options.values.erase(study_option().target_time.name);
  study.options.values.erase(study_option().budget.name);
  return study;
}

/// Where a study without an output keeps its journal until it ends; empty if the user has no such folder.
fs::path cache_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  if (cache != nullptr && *cache != '\0') {
    return fs::path(cache) / "fabricast";
  }
  return home != nullptr ? fs::path(home) / ".cache/fabricast" : fs::path();
}

void check_output_name(const fs::path& output) {
  if (output == "-") {
    throw InputError("-o -: a study writes a file, with a journal beside it; --json prints the rows");
  }
  for (const char* extension : {".xlsx", ".xls", ".ods", ".parquet", ".html", ".htm"}) { // CSV is none of these
    if (same_name(output.extension().string(), extension)) {
      throw InputError("-o '{}': a study writes .csv, which spreadsheets open, or .json; --report writes a page",
                       output.string());
    }
  }
}

/// A study on its way from a request to an output.
class Sitting {
public:
  Sitting(const StudyRequest& request, const Campaign& campaign)
      : request_(request), campaign_(campaign), study_(study_of(request)) {
    check_output_name(campaign.output);
    check_search(study_);
    points_ = points_of(study_);
    if (!campaign.shard.empty()) {
      points_ = shard_of(std::move(points_), campaign.shard);
      study_ = without_search(std::move(study_));
    }
    for (const Point& point : points_) {
      planned_.insert(notebook_.fingerprint(point.trial));
    }
    open_journal();
  }

  std::size_t planned() const { return planned_.size(); }
  std::string digest() const { return digest_of(fmt::format("{}", fmt::join(planned_, " "))); }

  std::size_t missing() const {
    return std::ranges::count_if(planned_, [&](const std::string& name) { return !notebook_.findings.contains(name); });
  }

  /// Takes the points that a shard has run. Returns how many of its others are no part of this study.
  std::size_t absorb(const JournalContents& shard) {
    std::size_t foreign = 0;
    for (const auto& [name, finding] : shard.findings) {
      if (!planned_.contains(name)) {
        foreign += shard.points.count(name);
      } else if (notebook_.findings.try_emplace(name, finding).second) {
        record(name, finding);
      }
    }
    return foreign;
  }

  Sweep finish(const Progress& progress) {
    notebook_.on_finding = [this](const std::string& name, const Finding& finding) { record(name, finding); };
    Sweep sweep = run_points(study_, std::move(points_), notebook_, progress);
    sweep.command = command_text(words_of(request_));
    if (!campaign_.shard.empty()) {
      sweep.answer = {fmt::format("This is shard {}. Join all the shards with `fabricast merge`.", campaign_.shard)};
      sweep.notes.clear();
      sweep.unchanged.clear();
    } else {
      check_some_ran(sweep);
    }
    write_output(sweep);
    sweep.output = campaign_.output;
    sweep.reused = reused_;
    if (replaces_) {
      sweep.notes.push_back(fmt::format("{} was replaced; it still holds every point that it had.", campaign_.output));
    }
    return sweep;
  }

private:
  const StudyRequest& request_;
  const Campaign& campaign_;
  Study study_;
  std::vector<Point> points_;
  std::set<std::string> planned_; // the fingerprints of the points
  Notebook notebook_;
  std::optional<Journal> journal_;
  std::string old_output_; // its digest; empty if there is none
  std::size_t reused_ = 0;
  bool has_recorded_ = false, is_stale_ = false, replaces_ = false;

  void open_journal() {
    if (!campaign_.output.empty()) {
      read_old_output();
      journal_.emplace(journal_beside(campaign_.output));
    } else if (std::error_code error; fs::create_directories(cache_folder(), error), !error) {
      try {
        journal_.emplace(journal_beside(cache_folder() / digest()));
      } catch (const InputError&) { // it then runs as a library call does, with nothing to resume from
        return;
      }
    }
    if (!journal_) {
      return;
    }
    JournalContents old = read_journal(journal_->path());
    is_stale_ = !std::ranges::includes(planned_, old.points);
    if (!campaign_.overwrites) {
      check_nothing_is_lost(old);
    }
    std::erase_if(old.findings, [&](const auto& entry) {
      return entry.second.may_pass_later || (is_stale_ && !planned_.contains(entry.first));
    });
    notebook_.findings = std::move(old.findings);
    reused_ = planned_.size() - missing();
  }

  void read_old_output() {
    std::error_code ignored;
    if (!fs::exists(campaign_.output, ignored)) {
      return;
    }
    if (!fs::is_regular_file(campaign_.output, ignored)) {
      throw InputError("cannot write '{}': it is not a plain file", campaign_.output);
    }
    try {
      const std::string text = read_text_file(campaign_.output, "result", most_output_bytes);
      old_output_ = text.empty() ? "" : digest_of(text);
    } catch (const InputError& error) { // so it is none of ours
      old_output_ = error.what();
    }
  }

  void check_nothing_is_lost(const JournalContents& old) const {
    const char* remedy = "choose another output, or add --overwrite";
    const bool was_removed = old.is_finished && old_output_.empty();
    if (is_stale_ && !was_removed) {
      throw InputError("'{}' holds results of other options, other files or another version of the program; {}",
                       old_output_.empty() ? journal_->path().string() : campaign_.output, remedy);
    }
    if (!old_output_.empty() && !old.outputs.contains(old_output_)) {
      throw InputError("'{}' exists, and is not as this study left it; {}", campaign_.output, remedy);
    }
  }

  /// The old journal stands until there is something to put in its place.
  void start_recording() {
    if (std::exchange(has_recorded_, true)) {
      return;
    }
    if (is_stale_) {
      journal_->clear();
    }
    journal_->add_request(request_);
    for (const auto& [name, finding] : notebook_.findings) {
      if (is_stale_ || !finding.result) {
        journal_->add_finding(name, finding, planned_.contains(name));
      }
    }
  }

  /// Failures wait for the first result, so that a mistyped study leaves nothing behind and harms nothing.
  void record(const std::string& name, const Finding& finding) {
    if (journal_ && (finding.result || has_recorded_)) {
      start_recording();
      journal_->add_finding(name, finding, planned_.contains(name));
    }
  }

  void write_output(const Sweep& sweep) {
    if (campaign_.output.empty()) {
      if (journal_) {
        journal_->clear();
      }
      return;
    }
    start_recording();
    notebook_.findings.clear(); // the sweep has its own, and the text needs as much memory again
    const bool is_json = same_name(fs::path(campaign_.output).extension().string(), ".json");
    const std::string text = is_json ? as_json(sweep) : as_csv(sweep);
    journal_->add_output(digest_of(text));
    write_files({{campaign_.output, text}});
    replaces_ = !campaign_.overwrites && !old_output_.empty() && old_output_ != digest_of(text);
  }
};

void run_on_cluster(Sitting& sitting, const StudyRequest& request, const Campaign& campaign, const Progress& progress) {
  const std::size_t asked = campaign.slurm->tasks > 0 ? campaign.slurm->tasks : usual_slurm_tasks;
  const JobArray array{shell_line(words_of(request)), campaign.output + ".slurm", sitting.digest(),
                       std::min(asked, sitting.planned())};
  const auto collect = [&](bool is_last) {
    for (const fs::path& shard : shards_in(array.folder)) {
      JournalContents contents = read_journal(shard);
      std::erase_if(contents.findings, [&](const auto& entry) { return entry.second.may_pass_later && !is_last; });
      sitting.absorb(contents);
    }
    progress("points on Slurm", sitting.planned() - sitting.missing(), sitting.planned());
  };
  collect(false);
  if (sitting.missing() > 0) {
    run_job_array(array, *campaign.slurm, [&] { collect(false); });
    collect(true);
  }
  if (sitting.missing() > 0) {
    throw std::runtime_error(
        fmt::format("Slurm left {} unfinished; see the logs in '{}'. The same command submits them again",
                    counted(static_cast<std::int64_t>(sitting.missing()), "point"), array.folder.string()));
  }
}

} // namespace

Sweep run_campaign(const StudyRequest& request, const Campaign& campaign, const Progress& progress) {
  if (campaign.slurm && !campaign.shard.empty()) {
    throw InputError("--slurm makes its own shards; leave out --shard");
  }
  if (campaign.output.empty() && (campaign.slurm || !campaign.shard.empty())) {
    throw InputError(campaign.slurm ? "--slurm needs -o FILE, in a folder that the nodes share"
                                    : "--shard needs -o FILE, a file of its own for each shard");
  }
  Sitting sitting(request, campaign);
  if (campaign.slurm) {
    run_on_cluster(sitting, request, campaign, progress);
  }
  return sitting.finish(progress);
}

Sweep merge_shards(const std::vector<std::string>& shards, const Campaign& campaign, const Progress& progress) {
  std::vector<JournalContents> journals;
  for (const fs::path shard : shards) {
    const fs::path path = shard.extension() == ".journal" ? shard : journal_beside(shard);
    if (!journals.emplace_back(read_journal(path)).request) {
      throw InputError("cannot read the journal '{}'; copy it along with each shard", path.string());
    }
  }
  if (journals.empty()) {
    throw InputError("name the shards to merge");
  }
  Sitting sitting(*journals.front().request, campaign);
  for (std::size_t index = 0; index < journals.size(); ++index) {
    if (sitting.absorb(journals[index]) > 0) {
      throw InputError(
          "'{}' is from other options, other files or another version of the program; merge with the "
          "program and files that ran the shards, under the same names",
          shards[index]);
    }
  }
  if (sitting.missing() > 0) {
    throw InputError("the shards lack {} of {}; name every shard, and run again any that was stopped",
                     sitting.missing(), counted(static_cast<std::int64_t>(sitting.planned()), "point"));
  }
  return sitting.finish(progress);
}

} // namespace fabricast::study
