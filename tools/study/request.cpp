#include "tools/study/request.hpp"

#include <algorithm>
#include <filesystem>

#include "platforms/input.hpp"
#include "sim/embedded_file.hpp"
#include "tools/format/command_text.hpp"
#include "tools/format/text.hpp"
#include "tools/series_jobs.hpp"
#include "tools/study/tuning.hpp"

namespace fabricast {
std::span<const EmbeddedFile> shipped_studies();
} // namespace fabricast

namespace fabricast::study {
namespace {

constexpr std::size_t most_file_bytes = 4'000'000;

Study study_named(const std::string& subject) {
  std::vector<std::string> names = shipped_study_names();
  if (std::ranges::any_of(names, [&](const std::string& name) { return same_name(name, subject); })) {
    return parse_study(shipped_study_text(subject), subject);
  }
  if (same_name(std::filesystem::path(subject).extension().string(), ".toml")) {
    return parse_study(read_text_file(subject, "study file", most_file_bytes), subject);
  }
  if (std::error_code ignored; !std::filesystem::exists(subject, ignored)) {
    std::ranges::transform(workloads(), std::back_inserter(names), &Workload::name);
    throw InputError(unknown_name("workload, study or file", subject, names));
  }
  return {.job = {{"trace", subject}}};
}

/// A quantity with a comma in it is most likely meant as a list.
void fix_one_value(Study& study, const Input& input) {
  if (parameter_of(input.name).dimension && input.value.find(',') != std::string::npos) {
    throw InputError("give one value, with no comma; to try several, write --vary {}", inputs_text({input}));
  }
  fix_input(study, input);
}

void add_option(Study& study, const std::string& name, const std::string& value) {
  if (std::ranges::count(study_parameters(), name, &Parameter::name) > 0) {
    study.options.values[name] = value;
    return;
  }
  const Input input{input_name(name), value};
  const bool is_list = input.name == "bytes" && value.find_first_of(":,") != std::string::npos; // as `run` takes it
  if (is_list) {
    vary_input(study, axis_over(input.name, expand_list(input.name, value)));
  } else {
    fix_one_value(study, input);
  }
}

} // namespace

Study study_of(const StudyRequest& request) {
  Study study =
      request.subject.empty() ? Study{.job = {{"workload", request.job.workload}}} : study_named(request.subject);
  for (const auto& option : request.job.options.values) {
    located("--" + option.first, [&] { add_option(study, option.first, option.second); });
  }
  for (const std::string& setting : request.job.settings) {
    located("--set " + setting, [&] {
      const auto [name, value] = split_input(setting);
      if (value.empty() || !is_setting(input_name(name))) {
        throw InputError("write it as KEY=VALUE, like nic.bandwidth=200Gb/s");
      }
      fix_one_value(study, {input_name(name), value});
    });
  }
  std::vector<std::string> varied;
  for (const std::string& text : request.vary) {
    located("--vary " + text, [&] {
      const auto [typed, values] = split_input(text);
      const std::string& name = varied.emplace_back(input_name(typed));
      if (std::ranges::count(varied, name) > 1) {
        throw InputError("{} is varied twice; list all its values in one place", name);
      }
      vary_input(study, axis_over(name, expand_list(name, values)));
    });
  }
  study.searches = study.searches || request.searches;
  const Trial common = with_inputs({}, study.job);
  if (request.searches && study.axes.empty() && study.mix.empty() && !(common.job.workload + common.trace).empty()) {
    for (const std::string& name : options_to_tune(common)) {
      study.axes.push_back({name});
    }
  }
  if (study.axes.empty() && !request.job.workload.empty() && !reads_input(common.job)) {
    throw InputError("say what to vary, as in --vary nodes=1,2,4 or --vary nic.bandwidth=100Gb/s,200Gb/s");
  }
  return study;
}

std::vector<std::string> words_of(const StudyRequest& request) {
  std::vector<std::string> words = command_words(
      {request.searches ? "search" : "sweep", request.subject.empty() ? request.job.workload : request.subject},
      request.job);
  for (const std::string& text : request.vary) {
    add_option_words(words, "vary", text);
  }
  return words;
}

std::vector<std::string> shipped_study_names() {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : shipped_studies()) {
    names.emplace_back(file.name);
  }
  return names;
}

std::string shipped_studies_text() {
  std::vector<Row> rows;
  for (const std::string& name : shipped_study_names()) {
    rows.push_back({name, study_named(name).title});
  }
  return table(rows, "<<");
}

std::string shipped_study_text(const std::string& name) {
  return std::string(shipped_studies()[find_name("built-in study", name, shipped_study_names())].text);
}

} // namespace fabricast::study
