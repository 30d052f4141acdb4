#pragma once

#include <map>

#include "tools/study/inputs.hpp"

namespace fabricast::study {

struct Axis;

/// One value of an axis: a single input, or a named case whose inputs change together.
struct Step {
  std::string label;
  Inputs inputs;
  std::vector<Axis> axes; // that vary within this step alone
  double weight = 1;      // of a workload in a mix
};

/// A column of a study. Without steps it is open: it takes every value that suits the job.
struct Axis {
  std::string name;
  std::vector<Step> steps;
};

inline constexpr std::string_view case_axis = "case";
inline constexpr std::string_view mix_axis = "mix";

/// The price or the power of each kind of part.
struct Tariff {
  struct Rate {
    std::string applies_to; // a class, a NIC's rate, or a case's name; empty for any
    double amount = 0;
  };

  std::map<std::string, std::vector<Rate>> rates; // by part: node, gpu, nic, switch, port or cable
};

/// A question with many answers. docs/studies.md describes its file.
struct Study {
  std::string title, description;
  Inputs job;             // that every point starts from
  std::vector<Axis> axes; // the first changes most slowly
  std::vector<Step> mix;  // the workloads that each configuration runs, if there are several
  Options options;        // of `study_parameters()`
  bool searches = false;
  Tariff prices, power_w;
  std::string currency;
  bool has_example_prices = false;
  std::map<std::string, std::vector<std::string>> ranges; // to try for an assumed value, in place of the usual ones
};

struct StudyOptions {
  Parameter scaling{"scaling",
                    "Whether the problem stays the same as nodes or ranks are varied, or grows with them",
                    "strong",
                    {},
                    0,
                    0,
                    {"strong", "weak"}};
  Parameter target_time{"target-time", "Find the cheapest configuration that takes no longer", "", Dimension::time};
  Parameter budget{"budget", "Find the fastest configuration that costs no more", "", Dimension::number};
  Parameter model_error{"model-error",
                        "Times closer than this are a tie; by default a fitted platform's interval, or else 7%",
                        "",
                        Dimension::fraction,
                        0,
                        1};
  Parameter repeat{"repeat", "What a search repeats its ranking over: any of seeds, scatter and assumptions, or none",
                   "seeds,scatter,assumptions"};
};

const StudyOptions& study_option();
const Parameters& study_parameters();

/// From the text of a study file. With `table`, a dotted path, the study is that table of a larger file. `path` is for
/// messages, and for finding the files that the study names. Throws InputError.
Study parse_study(std::string_view toml, const std::string& path, std::string_view table = "");

/// An axis over some values of one input, each checked. Throws InputError.
Axis axis_over(const std::string& name, const std::vector<std::string>& values);

/// Gives every point this input, in place of whatever the study said about it.
void fix_input(Study& study, const Input& input);

/// Varies the axis's input, in place of whatever the study said about it.
void vary_input(Study& study, Axis axis);

} // namespace fabricast::study
