// What the benchmark times the C++ API with: api_calls COUNT WORKLOAD [OPTION=VALUE...] [vary=NAME=VALUES]

#include <fabricast.hpp>

int main(int argc, char** argv) try {
  using namespace fabricast;
  const std::vector<std::string> words(argv + 1, argv + argc);
  study::StudyRequest request{.job = {words.at(1)}};
  for (const std::string& word : std::span(words).subspan(2)) {
    const auto [name, value] = study::split_input(word);
    (name == "vary" ? request.vary.emplace_back() : request.job.options.values[name]) = value;
  }
  for (int left = std::stoi(words[0]); left > 0; --left) {
    fmt::print("{}", request.vary.empty() ? as_json(run(request.job)) : as_json(study::run_campaign(request, {})));
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "api_calls: %s\n", error.what());
  return 2;
}
