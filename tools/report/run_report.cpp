#include "tools/report/run_report.hpp"

#include "sim/errors.hpp"
#include "tools/format/command_text.hpp"
#include "tools/format/json.hpp"
#include "tools/output_files.hpp"
#include "tools/report/page.hpp"
#include "tools/report/run_watch.hpp"
#include "tools/run.hpp"

namespace fabricast {
namespace {

std::vector<std::string> words_for(const RunFiles& files, std::vector<std::string> command, const Job& job) {
  return files.words.empty() ? command_words(std::move(command), job) : files.words;
}

std::string page_document(const Result& result) {
  return as_json(result);
}

/// The summary's matrix grows with the square of the ranks; a page has one of its own.
std::string page_document(Replay replay) {
  replay.trace.matrix.clear();
  return as_json(replay);
}

template <class Predict>
auto predict_and_write(const Job& job, const RunFiles& files, std::vector<std::string> command,
                       const ReplayObservers& observers, Predict predict) {
  if (files.report) {
    check_report_path(*files.report);
  }
  if (files.timeline) {
    check_output_path("--timeline", *files.timeline, {".json"});
  } else if (!files.report) {
    return predict(observers);
  }
  report::RunWatch watch(job, {files.report.has_value(), files.timeline.has_value()});
  auto answer = predict(watch.added_to(observers));
  std::vector<OutputFile> outputs;
  std::string html;
  if (files.report) {
    html = as_html({"run", page_document(answer), words_for(files, std::move(command), job), watch.detail()});
    outputs.push_back({*files.report, html});
  }
  if (files.timeline) {
    outputs.push_back({*files.timeline, "", watch.perfetto().descriptor()});
  }
  write_files(outputs);
  return answer;
}

} // namespace

Result run_and_report(const Job& job, const RunFiles& files, const ReplayObservers& observers) {
  return predict_and_write(job, files, {"run", job.workload}, observers,
                           [&](const ReplayObservers& all) { return run(job, all); });
}

Series run_series_and_report(const Job& job, const RunFiles& files, const ReplayObservers& observers) {
  if (files.timeline) {
    throw InputError("--timeline needs a single run: give one size, and no --input");
  }
  if (files.report) {
    check_report_path(*files.report);
  }
  Series series = run_series(job, observers);
  if (files.report) {
    write_report(*files.report, {"series", as_json(series), words_for(files, {"run", job.workload}, job)});
  }
  return series;
}

Replay replay_and_report(const std::string& path, const Job& job, bool with_summary, const RunFiles& files,
                         const ReplayObservers& observers) {
  return predict_and_write(job, files, {"replay", path}, observers,
                           [&](const ReplayObservers& all) { return replay_trace(path, job, with_summary, all); });
}

} // namespace fabricast
