#include "tools/series_jobs.hpp"

#include <algorithm>
#include <sstream>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include "platforms/input.hpp"
#include "platforms/options.hpp"
#include "tools/hpl_input.hpp"
#include "tools/run.hpp"
#include "tools/worker.hpp"

namespace fabricast {
namespace {

const Parameter factor_parameter{"factor", "", "", Dimension::count, 2, 1 << 30};

std::optional<std::string> typed(const Job& job, const Parameter* parameter) {
  return parameter != nullptr && job.options.has(*parameter) ? job.options.text(*parameter) : std::nullopt;
}

std::vector<std::string> split(const std::string& text, const char* separator) {
  std::vector<std::string> parts;
  boost::split(parts, text, boost::is_any_of(separator));
  return parts;
}

/// "8:4M" doubles, "8:4M:4" has another factor, and commas join such ranges and single sizes.
std::vector<Case> size_cases(const Parameter& sizes, const std::string& text) {
  std::vector<Case> cases;
  for (const std::string& item : split(text, ",")) {
    const std::vector<std::string> parts = split(item, ":");
    check_list_item(item, text);
    const double first = sizes.parse_number(parts[0]);
    const double last = parts.size() > 1 ? sizes.parse_number(parts[1]) : first;
    if (parts.size() > 3 || last < first) {
      throw InputError("cannot use '{}'; a range is SMALLEST:LARGEST or SMALLEST:LARGEST:FACTOR, like 8:4M", item);
    }
    const double factor =
        parts.size() > 2 ? located("the factor", [&] { return factor_parameter.parse_number(parts[2]); }) : 2;
    double size = first;
    while (size <= last) {
      cases.push_back({{{{sizes.name, fmt::format("{:.0f}", size)}}}});
      size = std::max(1.0, size * factor);
    }
    if (cases.size() > most_cases) {
      throw InputError("that is more than {} sizes", most_cases);
    }
  }
  return cases;
}

/// Also takes the option that asked for them out of the job.
std::vector<Case> take_cases(Job& job, const Workload& workload) {
  if (const std::optional<std::string> path = typed(job, workload.input)) {
    job.options.values.erase(workload.input->name);
    std::vector<Case> cases = read_hpl_input(*path, workload.parameters);
    for (const auto& option : cases.front().options.values) {
      if (job.options.values.contains(option.first)) {
        throw InputError("--{} is also set by {}; change it there, or leave out --input", option.first, *path);
      }
    }
    return cases;
  }
  const std::string text = typed(job, workload.sizes).value_or("");
  job.options.values.erase(workload.sizes->name);
  return located("--" + workload.sizes->name, [&] { return size_cases(*workload.sizes, text); });
}

/// HPL runs a grid that is smaller than the job on the job's first ranks.
void shrink_to_grids(std::vector<Job>& jobs, const Workload& workload) {
  const auto ranks_of = [&](const Job& job) { return wish_of(workload, job.options).ranks.value_or(0); };
  const Job largest_job = std::ranges::max(jobs, {}, ranks_of);
  const Options& largest = largest_job.options;
  RankWish wish = wish_of(workload, largest);
  if (!wish.ranks) {
    return;
  }
  if (largest.has(option().ranks) || (largest.has(option().nodes) && largest.has(option().ranks_per_node))) {
    wish = {};
  }
  Rank ranks = 0;
  std::string ranks_per_node;
  std::istringstream(in_worker([&] {
    const std::unique_ptr<Platform> platform = open_platform(largest_job);
    const PlacedJob whole = platform->place(largest, wish);
    return fmt::format("{} {}", whole.allocation->ranks(), whole.placement.ranks_per_node);
  })) >>
      ranks >> ranks_per_node;
  for (Job& job : jobs) {
    if (ranks_of(job) < ranks) {
      job.options.values.erase(option().nodes.name);
      job.options.values.erase(option().ranks.name);
      if (!job.options.has(option().hostfile)) {
        job.options.values[option().ranks_per_node.name] = ranks_per_node;
      }
    }
  }
}

} // namespace

void check_list_item(const std::string& item, const std::string& list) {
  if (item.starts_with('0') && item.substr(0, item.find_first_not_of("0123456789")).size() == 3) {
    throw InputError("'{}' looks like one number with commas in it; a comma separates values", list);
  }
}

bool reads_input(const Job& job) {
  return !job.workload.empty() && typed(job, find_workload(job.workload).input);
}

bool is_series(const Job& job) {
  return reads_input(job) ||
         typed(job, find_workload(job.workload).sizes).value_or("").find_first_of(":,") != std::string::npos;
}

SeriesJobs jobs_of_series(const Job& job) {
  const Workload& workload = find_workload(job.workload);
  Job common = job;
  SeriesJobs series{take_cases(common, workload)};
  check_job(common);
  for (const Case& each : series.cases) {
    series.jobs.push_back(common);
    series.jobs.back().options.values.insert(each.options.values.begin(), each.options.values.end());
  }
  shrink_to_grids(series.jobs, workload);
  return series;
}

} // namespace fabricast
