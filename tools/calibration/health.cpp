#include "tools/calibration/health.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "tools/calibration/statistics.hpp"
#include "tools/calibration/suspects.hpp"

namespace fabricast {
namespace {

using calibration::Simulated;
using calibration::Simulator;
using Indices = std::vector<std::size_t>;

constexpr std::size_t rows_per_verdict = 3;
constexpr std::size_t most_witnesses = 8; // slow ones, and as many others for each bottleneck and device
constexpr double most_witness_cost = 20'000;
constexpr double alike_misfit = 0.5; // in half-widths of a row's range, on average
constexpr std::size_t most_suspects = 3;
// A 90% range leaves one sound curve in twenty above it, so an alarm takes the 99% range. In half-widths of the first:
constexpr double alarming_misfit = 2.576 / normal_quantile;

double slowdown(const Comparison& row) {
  return row.measurement.measured_s / row.simulated.time_s;
}

/// By how many half-widths of its range a row is slower than `time`.
double misfit_of(const Comparison& row, Seconds time) {
  return std::log(row.measurement.measured_s / time) / std::log(row.simulated.high_s / row.simulated.time_s);
}

bool is_alarming(const Comparison& row) {
  return misfit_of(row, row.simulated.time_s) > alarming_misfit;
}

/// For each curve and each cause that limits a part of it, one row to stand for that part: the middle one of the three
/// that the cause rules most. So neither a stray row nor the bend between two regimes raises an alarm.
Indices witnesses_of(const std::vector<Comparison>& rows) {
  Indices witnesses;
  for (const Indices& curve : curves_of(rows)) {
    std::map<Cause, Indices> parts;
    for (const std::size_t row : curve) {
      if (rows[row].simulated.ran()) {
        parts[rows[row].simulated.bottleneck()].push_back(row);
      }
    }
    for (auto& [cause, part] : parts) {
      const auto rule = [&, cause = cause](std::size_t row) { return rows[row].simulated.share(cause); };
      std::ranges::stable_sort(part, std::greater(), rule);
      if (curve.size() > 1 && rule(part.front()) < 0.5) {
        continue;
      }
      part.resize(std::min(part.size(), rows_per_verdict));
      std::ranges::stable_sort(part, {}, [&](std::size_t row) { return slowdown(rows[row]); });
      witnesses.push_back(part[(part.size() - 1) / 2]);
    }
  }
  std::ranges::stable_sort(witnesses, std::greater(), [&](std::size_t row) { return slowdown(rows[row]); });
  return witnesses;
}

/// A copy between GPUs through host memory is also paced by the driver, which takes up to twice as long for some pairs
/// and for both ways at once. A narrow link slows all of a GPU's copies, so only its quickest speaks.
void drop_paced_copies(const std::vector<Comparison>& rows, Indices& witnesses) {
  std::map<std::pair<std::size_t, std::string>, Indices> copies; // by file and sending GPU
  for (const std::size_t row : witnesses) {
    const Job& job = rows[row].measurement.job;
    if (const auto gpus = job.options.values.find("gpus");
        gpus != job.options.values.end() && std::ranges::count(job.settings, "mpi.peer-limit=none") > 0) {
      copies[{rows[row].file, gpus->second.substr(0, gpus->second.find(','))}].push_back(row);
    }
  }
  std::set<std::size_t> paced;
  for (const auto& [sender, own] : copies) {
    paced.insert(own.begin(), own.end());
    paced.erase(std::ranges::min(own, {}, [&](std::size_t row) { return rows[row].measurement.measured_s; }));
  }
  std::erase_if(witnesses, [&](std::size_t row) { return paced.contains(row); });
}

/// A collective's time also rests on the library's algorithm, which no log names. So where there are simpler tests, it
/// speaks only of wires, and only of those that the simpler tests leave in doubt.
void drop_overruled(const std::vector<Comparison>& rows, Indices& witnesses) {
  Indices direct;
  std::ranges::copy_if(witnesses, std::back_inserter(direct),
                       [&](std::size_t row) { return !rows[row].simulated.is_collective; });
  std::erase_if(witnesses, [&](std::size_t row) {
    const Simulated& run = rows[row].simulated;
    const auto clears_it = [&](std::size_t other) {
      const Simulated& simple = rows[other].simulated;
      return !is_alarming(rows[other]) && simple.bottleneck() == run.bottleneck() && simple.device == run.device &&
             simple.family() == run.family() && simple.nodes >= run.nodes;
    };
    return run.is_collective && is_alarming(rows[row]) && !direct.empty() &&
           (run.bottleneck() < Cause::pcie || std::ranges::any_of(direct, clears_it));
  });
}

/// How a fault fares against the witnesses.
struct Verdict {
  Suspect suspect;
  double misfit = 0;
  Indices explained;       // the slow rows that it brings into range
  bool is_refuted = false; // by a simple test that ran faster than the fault would allow
};

Verdict judge(Suspect suspect, const std::vector<Comparison>& rows, const Indices& panel,
              std::span<const Simulated> under_fault) {
  Verdict verdict{std::move(suspect)};
  for (std::size_t i = 0; i < panel.size(); ++i) {
    const Comparison& row = rows[panel[i]];
    const Simulated& faulty = under_fault[i].ran() ? under_fault[i] : row.simulated;
    const double misfit = misfit_of(row, faulty.time_s);
    verdict.misfit += std::abs(misfit);
    verdict.is_refuted |=
        !row.simulated.is_collective && row.measurement.measured_s >= row.simulated.low_s && misfit < -alarming_misfit;
    if (is_alarming(row) && std::abs(misfit) <= alarming_misfit) {
      verdict.explained.push_back(panel[i]);
    }
  }
  return verdict;
}

/// The witnesses that links limit and that are quick to simulate, on the platform of the slowest.
Indices panel_of(const std::vector<Comparison>& rows, Indices witnesses) {
  // Only a simple test can refute a fault.
  std::stable_partition(witnesses.begin(), witnesses.end(),
                        [&](std::size_t row) { return is_alarming(rows[row]) || !rows[row].simulated.is_collective; });
  Indices panel;
  std::size_t slow = 0;
  std::map<std::pair<Cause, std::string>, std::size_t> sound;
  for (const std::size_t index : witnesses) {
    const Simulated& simulated = rows[index].simulated;
    std::size_t& count = is_alarming(rows[index]) ? slow : sound[{simulated.bottleneck(), simulated.device}];
    if (simulated.bottleneck() >= Cause::memory && simulated.cost <= most_witness_cost &&
        (panel.empty() || simulated.platform == rows[panel.front()].simulated.platform) && ++count <= most_witnesses) {
      panel.push_back(index);
    }
  }
  return panel;
}

std::vector<Suspect> faults_to_try(const std::vector<Comparison>& rows, const Indices& panel, Simulator& simulator) {
  std::vector<const Comparison*> slow;
  std::vector<double> slowdowns;
  for (const std::size_t row : panel) {
    if (is_alarming(rows[row])) {
      slow.push_back(&rows[row]);
      slowdowns.push_back(slowdown(rows[row]));
    }
  }
  const Description* machine = slow.empty() ? nullptr : simulator.machine_of(slow.front()->measurement.job);
  if (machine == nullptr) {
    return {};
  }
  Description with_settings = *machine;
  with_settings.assign(parse_settings(slow.front()->measurement.job.settings));
  // A slot may have had room to spare, so it can be narrower than the slowdown says.
  const double halvings = std::clamp(std::round(std::log2(percentile(slowdowns, 0.5))), 1.0, 3.0);
  std::vector<Suspect> faults = calibration::link_faults(with_settings, slow, std::exp2(-halvings));
  for (const Suspect& deeper : calibration::link_faults(with_settings, slow, std::exp2(-halvings - 1))) {
    if (std::ranges::count(faults, deeper.setting, &Suspect::setting) == 0) {
      faults.push_back(deeper);
    }
  }
  return faults;
}

/// Simulates the panel under each fault.
std::vector<Verdict> judge_all(const std::vector<Suspect>& faults, const std::vector<Comparison>& rows,
                               const Indices& panel, Simulator& simulator) {
  std::vector<Measurement> faulty;
  std::vector<calibration::Trial> trials;
  faulty.reserve(faults.size() * panel.size());
  for (const Suspect& fault : faults) {
    for (const std::size_t row : panel) {
      faulty.emplace_back(rows[row].measurement).job.settings.push_back(fault.setting);
      trials.push_back({&faulty.back(), {}, rows[row].simulated.cost, false});
    }
  }
  const std::vector<Simulated> answers = simulator.run(trials, "trying faults");
  std::vector<Verdict> verdicts;
  verdicts.reserve(faults.size());
  for (const Suspect& fault : faults) {
    verdicts.push_back(judge(fault, rows, panel, std::span(answers).subspan(verdicts.size() * panel.size())));
  }
  return verdicts;
}

/// The faults that fit the panel better than a sound machine does, the best first.
std::vector<Verdict> try_faults(const std::vector<Comparison>& rows, const Indices& panel, Simulator& simulator) {
  std::vector<Simulated> sound;
  std::ranges::transform(panel, std::back_inserter(sound), [&](std::size_t row) { return rows[row].simulated; });
  const double sound_misfit = judge({}, rows, panel, sound).misfit;
  std::vector<Verdict> verdicts = judge_all(faults_to_try(rows, panel, simulator), rows, panel, simulator);
  const auto explains_too_few = [&](const Indices& explained) { // of the slow rows with one bottleneck
    const auto is_alike = [&](std::size_t row) {
      return is_alarming(rows[row]) &&
             rows[row].simulated.bottleneck() == rows[explained.front()].simulated.bottleneck();
    };
    return explained.empty() || 2 * std::ssize(explained) < std::ranges::count_if(panel, is_alike);
  };
  std::erase_if(verdicts, [&](const Verdict& verdict) {
    return verdict.is_refuted || verdict.misfit >= sound_misfit || explains_too_few(verdict.explained);
  });
  // Faults that fit alike keep the order in which they are listed, the commonest first.
  std::ranges::stable_sort(verdicts, {}, [](const Verdict& verdict) { return std::round(verdict.misfit * 20); });
  return verdicts;
}

/// A link's two ways share a fault, and their names differ only in the last word.
bool repeats(const Suspect& suspect, const std::vector<Suspect>& listed) {
  const auto device = [](const std::string& setting) {
    return setting.starts_with("fault.") ? setting.substr(0, setting.rfind('.', setting.rfind(':'))) : setting;
  };
  return std::ranges::any_of(listed,
                             [&](const Suspect& each) { return device(each.setting) == device(suspect.setting); });
}

} // namespace

std::vector<Finding> diagnose(const std::vector<Comparison>& rows, Simulator& simulator) {
  Indices witnesses = witnesses_of(rows);
  drop_paced_copies(rows, witnesses);
  drop_overruled(rows, witnesses);
  Indices unexplained;
  std::ranges::copy_if(witnesses, std::back_inserter(unexplained),
                       [&](std::size_t row) { return is_alarming(rows[row]); });
  const auto cause_of = [&](std::size_t row) { return std::string(name_of(rows[row].simulated.bottleneck())); };

  std::vector<Finding> findings;
  if (const std::vector<Verdict> verdicts = try_faults(rows, panel_of(rows, witnesses), simulator); !verdicts.empty()) {
    const Verdict& best = verdicts.front();
    Finding finding{judge_all({best.suspect}, rows, unexplained, simulator).front().explained};
    finding.cause = cause_of(best.explained.front());
    for (const Verdict& verdict : verdicts) {
      if (verdict.misfit <= best.misfit + alike_misfit * static_cast<double>(best.explained.size()) &&
          verdict.explained == best.explained && finding.suspects.size() < most_suspects &&
          !repeats(verdict.suspect, finding.suspects)) {
        finding.suspects.push_back(verdict.suspect);
      }
    }
    std::erase_if(unexplained, [&](std::size_t row) { return std::ranges::count(finding.rows, row) > 0; });
    findings.push_back(std::move(finding));
  }
  const std::ptrdiff_t simulated_findings = std::ssize(findings);
  for (const std::size_t row : unexplained) {
    auto same =
        std::ranges::find(findings.begin() + simulated_findings, findings.end(), cause_of(row), &Finding::cause);
    if (same == findings.end()) {
      same = findings.insert(same, {{}, cause_of(row), {calibration::usual_suspect(rows[row].simulated)}});
    }
    same->rows.push_back(row);
  }
  return findings;
}

} // namespace fabricast
