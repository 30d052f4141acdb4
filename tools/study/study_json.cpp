#include "tools/study/study_json.hpp"

#include <algorithm>
#include <set>

#include <csv.h>

#include "platforms/input.hpp"
#include "tools/study/comparison.hpp"

namespace fabricast::study {
namespace {

/// Gathers rows, and their columns in groups: within each, in the order in which they first appear.
class TableMaker {
public:
  enum Group { varied, input, outcome, detail, status };

  explicit TableMaker(const Sweep& sweep) : sweep_(sweep), candidate_of_(sweep.points.size()) {
    for (const std::string& column : sweep.columns) {
      declare(varied, column);
    }
    declare(outcome, "time_s");
    for (std::size_t index = 0; sweep.search && index < sweep.search->candidates.size(); ++index) {
      for (const std::size_t point : sweep.search->candidates[index].points) {
        candidate_of_[point] = index;
      }
    }
    for (const Point& point : sweep.points) {
      rows_.push_back(Json::object());
      add_inputs(point);
    }
    for (row_ = 0; row_ < rows_.size(); ++row_) {
      add_outputs(sweep.points[row_]);
    }
  }

  Table table() && {
    Table table{.rows = std::move(rows_)};
    for (const std::vector<std::string>& group : groups_) {
      table.columns.insert(table.columns.end(), group.begin(), group.end());
    }
    return table;
  }

private:
  const Sweep& sweep_;
  std::vector<std::optional<std::size_t>> candidate_of_; // by point
  std::array<std::vector<std::string>, status + 1> groups_;
  std::map<std::string, Group> group_of_;
  std::vector<Json> rows_;
  std::size_t row_ = 0;

  void declare(Group group, const std::string& column) {
    if (group_of_.try_emplace(column, group).second) {
      groups_[group].push_back(column);
    }
  }

  /// The first value that a cell is given stands.
  void put(Group group, const std::string& column, const Json& value) {
    declare(group, column);
    if (!value.is_null()) {
      rows_[row_].emplace(column, value);
    }
  }

  void put_text(Group group, const std::string& column, const std::string& text) {
    const std::optional<int> number = text.empty() ? std::nullopt : parse_index(text);
    put(group, column, number && std::to_string(*number) == text ? Json(*number) : text.empty() ? Json() : Json(text));
  }

  void add_inputs(const Point& point) {
    row_ = rows_.size() - 1;
    for (const auto& [name, label] : point.varied) {
      put_text(varied, name, label);
    }
    for (const auto& [name, value] : inputs_of(point.trial)) {
      put_text(input, name, value);
    }
    if (!sweep_.study.mix.empty()) {
      put(input, "weight", point.weight);
    }
    if (const std::optional<Result>& result = point.finding.result) {
      for (const auto& [name, value] : result->options) {
        put_text(input, name, value);
      }
      put_text(input, "class", result->classes.size() == 1 ? result->classes.front() : "");
    }
  }

  void add_outputs(const Point& point) {
    put(status, "status", point.finding.result ? "ok" : "failed");
    put(status, "error", point.finding.result ? Json() : Json(point.finding.error));
    if (!point.finding.result) {
      return;
    }
    const Result& result = *point.finding.result;
    const Json fields = describe_result(result);
    put(outcome, "speedup", point.speedup);
    put(outcome, "efficiency", point.efficiency);
    for (const auto& [name, value] : result.figures) {
      put(outcome, name, fields.at(name));
    }
    put(outcome, "bottleneck", result.bottleneck);
    add_candidate();
    for (const auto& [name, value] : fields.items()) {
      if (value.is_primitive() && !value.is_null()) {
        const bool is_taken = name == "bytes" && group_of_.contains(name) && group_of_.at(name) <= input;
        put(detail, is_taken ? "total_bytes" : name, value);
      } else if (name == "interval" || (name == "over_seeds" && result.over_seeds.seeds > 1)) {
        for (const auto& [inner, figure] : value.items()) {
          if (inner.ends_with("_s")) {
            put(outcome, inner, figure);
          }
        }
      }
    }
    for (const TimeShare& phase : result.phases) {
      put(detail, "phase_" + phase.name + "_s", phase.time_s);
    }
    for (const std::string_view cause : cause_names) {
      put(detail, fmt::format("path_{}_s", cause),
          std::ranges::find(result.critical_path, cause, &TimeShare::name)->time_s);
    }
    if (const std::optional<Hardware>& hardware = point.finding.hardware) {
      put(detail, "switches", hardware->switches);
      put(detail, "cables", hardware->cables);
    }
  }

  void add_candidate() {
    if (!candidate_of_[row_]) {
      return;
    }
    const Candidate& candidate = sweep_.search->candidates[*candidate_of_[row_]];
    if (!sweep_.study.mix.empty()) {
      put(outcome, "mix_time_s", candidate.time_s);
    }
    if (candidate.cost) {
      put(outcome, "cost", *candidate.cost);
    }
    if (candidate.power_w) {
      put(outcome, "power_w", *candidate.power_w);
      put(outcome, "energy_j", *candidate.energy_j);
    }
    put(outcome, "on_front", candidate.on_front);
  }
};

/// A spreadsheet would run a text that starts like a formula.
std::string csv_text(std::string text) {
  if (text.find_first_of("=+-@\t\r") == 0) {
    text.insert(text.begin(), '\'');
  }
  if (text.find_first_of(",;\"\r\n\t") == std::string::npos) {
    return text;
  }
  std::string quoted(csv_write(nullptr, 0, text.data(), text.size()), '\0');
  csv_write(quoted.data(), quoted.size(), text.data(), text.size());
  return quoted;
}

Json describe_labels(const Inputs& labels) {
  Json fields = Json::object();
  for (const auto& [name, value] : labels) {
    fields[name] = value;
  }
  return fields;
}

/// With its labels as numbers in base units, if they all are quantities.
Json describe_axis(const std::string& name, const std::vector<Point>& points) {
  std::vector<std::string> labels;
  std::set<std::string> seen;
  for (const Point& point : points) {
    const auto label = std::ranges::find(point.varied, name, &Input::name);
    if (label != point.varied.end() && seen.insert(label->value).second) {
      labels.push_back(label->value);
    }
  }
  Json fields = {{"name", name}, {"labels", labels}, {"numbers", nullptr}, {"unit", nullptr}};
  try {
    constexpr std::string_view units[] = {"", "", "fraction", "B", "B/s", "s", "Flop/s", "Hz"}; // by Dimension
    const Dimension dimension = parameter_of(input_name(name)).dimension.value_or(Dimension::count);
    fields["numbers"] = array_of(labels, [&](const std::string& label) { return parse_quantity(label, dimension); });
    fields["unit"] = units[static_cast<std::size_t>(dimension)];
  } catch (const InputError&) { // they are names
    return fields;
  }
  return fields;
}

Json describe_point(const Point& point) {
  return {{"name", labels_text(point.varied)},
          {"varied", describe_labels(point.varied)},
          {"inputs", describe_labels(inputs_of(point.trial))},
          {"baseline", or_null(point.baseline)},
          {"hardware", or_null(point.finding.hardware)},
          {"result", point.finding.result ? describe_result(*point.finding.result) : Json()}};
}

Json describe_candidate(const Candidate& candidate) {
  return {{"name", candidate.name},
          {"varied", describe_labels(candidate.varied)},
          {"points", candidate.points},
          {"time_s", candidate.time_s},
          {"same_work_time_s", candidate.same_work_time_s},
          {"error", candidate.error},
          {"nodes", candidate.nodes},
          {"hardware", or_null(candidate.hardware)},
          {"cost", or_null(candidate.cost)},
          {"power_w", or_null(candidate.power_w)},
          {"energy_j", or_null(candidate.energy_j)},
          {"on_front", candidate.on_front}};
}

Json describe_repeat(const Repeat& repeat) {
  return {{"kind", repeat.kind},       {"name", repeat.name},     {"winner", or_null(repeat.winner)},
          {"changes", repeat.changes}, {"is_tie", repeat.is_tie}, {"times_s", repeat.times_s}};
}

Json describe_verdict(const Verdict& verdict) {
  constexpr std::string_view goals[] = {"fastest", "cheapest_in_time", "fastest_in_budget"}; // by Goal
  const auto upsets = [](const Repeat& repeat) { return repeat.changes && !repeat.is_tie; };
  return {{"goal", goals[static_cast<std::size_t>(verdict.goal)]},
          {"winner", or_null(verdict.ranking.winner)},
          {"ties", verdict.ranking.ties},
          {"contenders", verdict.contenders},
          {"repeats", array_of(verdict.repeats, describe_repeat)},
          {"is_robust", verdict.repeats.empty() ? Json() : Json(std::ranges::none_of(verdict.repeats, upsets))}};
}

Json describe_search(const Study& study, const Search& search) {
  return {{"target_time_s", or_null(study.options.number(study_option().target_time))},
          {"budget", or_null(study.options.number(study_option().budget))},
          {"currency", study.currency},
          {"has_example_prices", study.has_example_prices},
          {"candidates", array_of(search.candidates, describe_candidate)},
          {"front", front_of(search)},
          {"verdicts", array_of(search.verdicts, describe_verdict)}};
}

} // namespace

Table table_of(const Sweep& sweep) {
  return TableMaker(sweep).table();
}

Json describe_sweep(const Sweep& sweep) {
  Table table = table_of(sweep);
  for (Json& row : table.rows) {
    for (const std::string& column : table.columns) {
      row.emplace(column, nullptr);
    }
  }
  const std::string scale = scale_column(sweep.columns);
  return {{"title", sweep.study.title},
          {"description", sweep.study.description},
          {"command", sweep.command},
          {"answer", sweep.answer},
          {"notes", sweep.notes},
          {"axes", array_of(sweep.columns, [&](const std::string& name) { return describe_axis(name, sweep.points); })},
          {"scale_axis", scale.empty() ? Json() : Json(scale)},
          {"scaling", scales_weakly(sweep.study) ? "weak" : "strong"},
          {"unchanged", sweep.unchanged},
          {"columns", std::move(table.columns)},
          {"rows", std::move(table.rows)},
          {"points", array_of(sweep.points, describe_point)},
          {"search", sweep.search ? describe_search(sweep.study, *sweep.search) : Json()}};
}

std::string as_json(const Sweep& sweep) {
  Json fields = describe_sweep(sweep);
  if (sweep.reused > 0) {
    fields["reused"] = sweep.reused;
  }
  return document(std::move(fields));
}

std::string as_csv(const Sweep& sweep) {
  const Table table = table_of(sweep);
  std::string text;
  const auto add_line = [&](const auto& cell_of) {
    for (const std::string& column : table.columns) {
      text += cell_of(column) + (&column == &table.columns.back() ? '\n' : ',');
    }
  };
  add_line(csv_text);
  for (const Json& row : table.rows) {
    add_line([&](const std::string& column) {
      const Json cell = row.value(column, Json(""));
      const std::string number = cell.is_string() ? "" : cell.dump();
      return cell.is_string() ? csv_text(cell) : number == "null" ? "" : number;
    });
  }
  return text;
}

} // namespace fabricast::study
