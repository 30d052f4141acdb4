#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>

#include <unistd.h>

#include "platforms/platform.hpp"
#include "tests/support.hpp"

namespace fabricast::test {

using Words = std::vector<std::string>;
using OptionValues = std::map<std::string, std::string>;

/// A job placed on a platform, with short ways to ask about its ranks.
struct Job {
  std::unique_ptr<Platform> platform;
  PlacedJob placed;

  const Allocation* operator->() const { return placed.allocation.get(); }
  EndpointId endpoint(Rank rank) const { return (*this)->seats.at(rank).endpoint; }
  int node(Rank rank) const { return (*this)->endpoints[endpoint(rank)].node; }

  std::vector<LinkId> route(Rank from, Rank to) const {
    std::vector<LinkId> links;
    (*this)->append_route(endpoint(from), endpoint(to), links);
    return links;
  }

  Words link_names(Rank from, Rank to) const {
    Words names;
    for (const LinkId link : route(from, to)) {
      names.push_back((*this)->link_name(link));
    }
    return names;
  }

  /// What a lone flow gets.
  BytesPerSecond rate(Rank from, Rank to) const {
    BytesPerSecond least = unlimited;
    for (const LinkId link : route(from, to)) {
      least = std::min({least, (*this)->links[link].bandwidth, (*this)->links[link].flow_limit});
    }
    return least;
  }

  Seconds latency(Rank from, Rank to) const {
    Seconds sum = 0;
    for (const LinkId link : route(from, to)) {
      sum += (*this)->links[link].latency;
    }
    return sum;
  }

  bool assumes(const std::string& key) const {
    return std::ranges::count((*this)->assumptions, key, &Assumption::key) > 0;
  }
};

inline Job place(const OptionValues& options, const Words& settings = {}, const RankWish& wish = {}) {
  Job job{open_platform({options}, settings)};
  job.placed = job.platform->place({options}, wish);
  return job;
}

inline std::string job_refusal(const OptionValues& options, const Words& settings = {}, const RankWish& wish = {}) {
  return refusal([&] { place(options, settings, wish); });
}

/// A folder of input files that is removed afterwards.
class InputFolder {
public:
  InputFolder() { std::filesystem::create_directories(folder_); }
  InputFolder(const InputFolder&) = delete;
  InputFolder& operator=(const InputFolder&) = delete;
  ~InputFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  std::string write(const std::string& name, const std::string& text) const {
    std::ofstream(folder_ / name, std::ios::binary) << text;
    return folder_ / name;
  }

private:
  std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / fmt::format("fabricast-platforms-{}", getpid());
};

} // namespace fabricast::test
