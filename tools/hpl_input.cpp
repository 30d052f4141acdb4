#include "tools/hpl_input.hpp"

#include <sstream>

#include <boost/algorithm/string/replace.hpp>

#include "platforms/input.hpp"

namespace fabricast {
namespace {

constexpr std::size_t most_bytes = 1 << 20;
constexpr int most_values = 20; // on a line: HPL_MAX_PARAM
constexpr int any_size = std::numeric_limits<int>::max();
constexpr std::string_view factorisation_letters = "LCR"; // left, Crout, right

using Values = std::vector<int>;

struct Field {
  std::string name; // as the file's own comments call it
  int least = 0, most = any_size;
};

/// As in HPL, a line's place gives its meaning, and what follows its values is comment.
class Lines {
public:
  explicit Lines(const std::string& path) : path_(path), text_(read_text_file(path, "HPL.dat", most_bytes)) {}

  std::istringstream next(std::string_view expected) {
    std::string line;
    ++number_;
    if (!std::getline(text_, line)) {
      throw InputError("{}:{}: the file ends before {}; an HPL.dat has 31 lines", path_, number_, expected);
    }
    return std::istringstream(boost::replace_all_copy(line, "\u00a0", " ")); // no-break spaces, from a web page
  }

  Values values(const Field& field, int count) {
    std::istringstream words = next_filled(field.name);
    Values found;
    while (std::ssize(found) < count) {
      std::string word;
      words >> word;
      const std::optional<int> value = parse_index(word);
      if (!value || *value < field.least || *value > field.most) {
        throw InputError(
            "{}:{}: {}{} must be a whole number from {} to {}, but the line has {}{}", path_, number_, field.name,
            count > 1 ? fmt::format(", value {} of the {} announced,", found.size() + 1, count) : "", field.least,
            field.most, word.empty() ? "nothing there" : "'" + word + "'",
            found.empty() ? "; a line's place gives its meaning, so look above for one that is missing or added" : "");
      }
      found.push_back(*value);
    }
    return found;
  }

  int value(const Field& field) { return values(field, 1).front(); }
  int count_of(const std::string& name) { return value({"the number of " + name, 1, most_values}); }
  Values list(const Field& field) { return values(field, count_of(field.name)); }

  void skip_real(std::string_view name) {
    if (double real = 0; !(next_filled(name) >> real)) {
      throw InputError("{}:{}: {} must be a number", path_, number_, name);
    }
  }

private:
  std::istringstream next_filled(std::string_view expected) {
    std::istringstream words = next(expected);
    while ((words >> std::ws).eof()) {
      words = next(expected);
    }
    return words;
  }

  std::string path_;
  std::istringstream text_;
  int number_ = 0;
};

/// In the order of the file.
struct Input {
  Values ns, nbs;
  bool by_columns = false;
  Values ps, qs, pfacts, nbmins, ndivs, rfacts, bcasts, depths;
  int swap = 0, swap_threshold = 0;
};

Input read_input(const std::string& path, const Parameters& options) {
  const auto ranged_as = [&](const std::string& name, std::string_view option) {
    const Parameter& parameter = *options[find_name("option", option, names_of(options))];
    return Field{name, static_cast<int>(parameter.least), static_cast<int>(parameter.most)};
  };
  Lines lines(path);
  lines.next("its first title line");
  lines.next("its second title line");
  lines.next("the output file's name");
  lines.value({"the output device"});
  Input input{lines.list(ranged_as("Ns", "n")), lines.list(ranged_as("NBs", "nb")), lines.value({"PMAP", 0, 1}) == 1};
  const int grids = lines.count_of("process grids");
  input.ps = lines.values({"Ps", 1, most_ranks}, grids);
  input.qs = lines.values({"Qs", 1, most_ranks}, grids);
  lines.skip_real("the residual's threshold");
  input.pfacts = lines.list({"PFACTs", 0, 2});
  input.nbmins = lines.list({"NBMINs", 1});
  input.ndivs = lines.list({"NDIVs", 2});
  input.rfacts = lines.list({"RFACTs", 0, 2});
  input.bcasts = lines.list({"BCASTs", 0, 5});
  input.depths = lines.list(ranged_as("DEPTHs", "depth"));
  input.swap = lines.value({"SWAP", 0, 2});
  input.swap_threshold = lines.value(ranged_as("the swapping threshold", "swap-threshold"));
  for (const char* choice : {"the form of L1", "the form of U", "equilibration"}) {
    lines.value({choice, 0, 1});
  }
  lines.value({"the memory alignment", 1});
  return input;
}

} // namespace

std::vector<Case> read_hpl_input(const std::string& path, const Parameters& options) {
  const Input input = read_input(path, options);
  std::size_t count = 1;
  for (const Values* values : {&input.ps, &input.ns, &input.nbs, &input.depths, &input.bcasts, &input.rfacts,
                               &input.pfacts, &input.nbmins, &input.ndivs}) {
    count *= values->size();
  }
  if (count > most_cases) {
    throw InputError("{}: it asks for {} runs, and the limit is {}", path, count, most_cases);
  }
  std::vector<Case> cases;
  for (std::size_t index = 0; index < count; ++index) {
    std::size_t rest = index;
    const auto pick = [&rest](const Values& values) { // from HPL's innermost loop outwards
      return values[std::exchange(rest, rest / values.size()) % values.size()];
    };
    const int ndiv = pick(input.ndivs);
    const int nbmin = pick(input.nbmins);
    const char pfact = factorisation_letters[pick(input.pfacts)];
    const char rfact = factorisation_letters[pick(input.rfacts)];
    const int bcast = pick(input.bcasts);
    const int depth = pick(input.depths);
    const int nb = pick(input.nbs);
    const int n = pick(input.ns);
    cases.push_back(
        {{{{"n", std::to_string(n)},
           {"nb", std::to_string(nb)},
           {"grid", fmt::format("{}x{}", input.ps[rest], input.qs[rest])},
           {"order", input.by_columns ? "column" : "row"},
           {"bcast", std::to_string(bcast)},
           {"depth", std::to_string(depth)},
           {"swap", std::to_string(input.swap)},
           {"swap-threshold", std::to_string(input.swap_threshold)}}},
         fmt::format("W{}{}{}{}{}{}{}", input.by_columns ? 'C' : 'R', depth, bcast, rfact, ndiv, pfact, nbmin)});
  }
  return cases;
}

} // namespace fabricast
