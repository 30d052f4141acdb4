#include <algorithm>
#include <charconv>
#include <cmath>

#include "platforms/import/readers/ib_rates.hpp"
#include "platforms/import/readers/readers.hpp"
#include "platforms/import/readers/table_cells.hpp"
#include "platforms/options.hpp"

namespace fabricast::importing {
namespace {

enum class Column {
  other,
  name,
  partition,
  count,
  memory,
  cpu,
  cpus,
  sockets,
  cores,
  socket_cores,
  gpu,
  gpus,
  nic,
  nics
};

Column column_of(std::string_view heading) {
  const std::string text = lower(heading);
  const Views words = split(text, " _-/().:");
  const auto has = [&](std::initializer_list<std::string_view> some) {
    return std::ranges::any_of(words, [&](std::string_view word) { return is_one_of(word, some); });
  };
  const bool counts = has({"count", "number", "num", "no", "#", "quantity", "qty"});
  const std::initializer_list<std::pair<bool, Column>> rules = {
      {words.size() > 5 || has({"storage", "disk", "scratch", "vram"}), Column::other},
      {has({"total"}) && !has({"node"}), has({"nodes"}) ? Column::count : Column::other},
      {has({"gpu", "gpus", "core", "cpu"}) && has({"memory", "mem", "ram"}), Column::other},
      {has({"gpu", "gpus", "accelerator", "accelerators"}), counts || has({"gpus"}) ? Column::gpus : Column::gpu},
      {has({"ram", "memory", "mem"}), Column::memory},
      {has({"cores"}), has({"socket"}) || contains(text, "per cpu") ? Column::socket_cores : Column::cores},
      {has({"sockets"}), Column::sockets},
      {has({"cpu", "cpus", "processor", "processors"}),
       counts || has({"cpus", "processors"}) ? Column::cpus : Column::cpu},
      {has({"nic", "nics", "network", "interconnect", "infiniband", "fabric"}),
       counts || has({"nics"}) ? Column::nics : Column::nic},
      {counts || text == "nodes" || text == "#nodes", Column::count},
      {has({"partition", "queue"}), Column::partition},
      {has({"class", "classes", "name", "type", "node"}), Column::name}};
  const auto* rule = std::ranges::find(rules, true, &std::pair<bool, Column>::first);
  return rule == rules.end() ? Column::other : rule->second;
}

/// "1,024", "1 024" and "1.024E+03" are a thousand and twenty-four.
std::optional<int> whole_number(std::string text) {
  for (std::size_t mark = text.size(); mark > 4 && contains(", '", text.substr(mark - 4, 1)); mark -= 4) {
    text.erase(mark - 4, 1);
  }
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (contains(text, "E+") && error == std::errc() && end == text.data() + text.size()) {
    text = fmt::format("{}", value);
  }
  return parse_index(text.ends_with(".0") ? text.substr(0, text.size() - 2) : text);
}

/// Also "48 cores", "48 (2 x 24)" and "2 x 24".
std::optional<int> worded_number(const std::string& text) {
  if (const std::optional<int> plain = whole_number(text)) {
    return plain;
  }
  Scanner scanner(text);
  const std::optional<int> first = scanner.integer();
  if (first && (scanner.take("x") || scanner.take("×"))) {
    const std::int64_t product = std::int64_t{*first} * scanner.integer().value_or(1);
    return static_cast<int>(std::min<std::int64_t>(product, most_nodes + 1));
  }
  return scanner.take("(") || scanner.take("core") || scanner.take("node") ? first : std::nullopt;
}

/// The 2 of "2x Xeon", "2 × Xeon", "Dual Xeon" or "Xeon x2".
std::optional<int> multiplier(const std::string& text) {
  const std::string folded = lower(text);
  Scanner scanner(folded);
  const std::optional<int> leading = scanner.integer();
  const bool is_quantity = scanner.take("gb") || scanner.take("core") || scanner.take("-");
  if (leading && !is_quantity && (scanner.take("x") || scanner.take("×") || folded.find(' ') <= 2)) {
    return leading;
  }
  for (const auto& [word, count] :
       {std::pair("single", 1), std::pair("dual", 2), std::pair("two", 2), std::pair("quad ", 4)}) {
    if (folded.starts_with(word)) {
      return count;
    }
  }
  const std::string_view last = std::string_view(folded).substr(folded.rfind(' ') + 1);
  return last.starts_with('x') && last.size() <= 3 ? parse_index(last.substr(1)) : std::nullopt;
}

/// The number that stands before `unit`, as 24 in "(24 cores/node)".
std::optional<double> number_before(const std::string& text, std::string_view unit) {
  const std::string folded = lower(text);
  const std::size_t end = folded.find(unit);
  const std::string_view before = trimmed(std::string_view(folded).substr(0, end), " -");
  const std::size_t start = before.find_last_not_of("0123456789.") + 1;
  return end == std::string::npos ? std::nullopt : Scanner(before.substr(start)).number();
}

class Table {
public:
  Table(const Document& document, const CellRow& heading) : document_(document), heading_(heading) {
    for (std::size_t i = 0; i < heading.cells.size(); ++i) {
      columns_.try_emplace(column_of(heading.cells[i]), i);
    }
  }

  bool lists_classes() const {
    return has(Column::count) && (has(Column::cpu) || has(Column::cpus) || has(Column::gpus) || has(Column::cores) ||
                                  has(Column::memory) || has(Column::gpu));
  }
  bool lists_partitions() const { return has(Column::partition) && has(Column::name); }

  void read(const std::vector<CellRow>& rows, Findings& findings) {
    const std::size_t rows_before = findings.rows.size();
    std::int64_t nodes = 0;
    for (auto row = rows.begin() + 1; row != rows.end(); ++row) {
      row_ = &*row;
      place_ = document_.place(row->line);
      const std::string name = cell(has(Column::name) ? Column::name : Column::partition);
      const std::string partitions = cell(Column::partition);
      for (const std::string_view partition : split(partitions, ", ")) {
        for (const std::string_view member : lists_classes() ? Views{name} : split(name, ",")) {
          findings.partitions[std::string(partition)].emplace(trimmed(member, " *\\"));
        }
      }
      const bool is_prose = row->cells.size() < heading_.cells.size() && !whole_number(cell(Column::count));
      if (!lists_classes() || is_prose || row->cells == heading_.cells || (name + cell(Column::count)).empty()) {
        continue;
      }
      const bool is_total =
          lower(name).starts_with("total") ||
          (name.empty() &&
           (cell(Column::cpu) + cell(Column::cpus) + cell(Column::memory) + cell(Column::cores)).empty());
      if (const int count = count_in(Column::count).value; is_total && count != nodes) {
        findings.note(fmt::format("{}: the total is {}, but the rows sum to {}; the rows stand", place_, count, nodes));
      } else if (!is_total && count > 0) {
        findings.rows.push_back({place_, name, count, facts(name, findings)});
        nodes += count;
      } else if (cell(Column::count).empty()) {
        findings.note(fmt::format("{}: '{:.40}' has no count of nodes, and is left out", place_, name));
      }
    }
    if (findings.rows.size() > rows_before) {
      findings.learned.push_back(fmt::format("{}: a table of {} classes: {} nodes", document_.place(heading_.line),
                                             findings.rows.size() - rows_before, nodes));
    }
  }

private:
  const Document& document_;
  const CellRow heading_;
  std::map<Column, std::size_t> columns_;
  const CellRow* row_ = nullptr;
  std::string place_;

  bool has(Column column) const { return columns_.contains(column); }

  std::string cell(Column column) const {
    const std::string text =
        has(column) && columns_.at(column) < row_->cells.size() ? row_->cells[columns_.at(column)] : "";
    return is_one_of(lower(text), {"-", "--", "—", "none", "n/a", "na", "no", "null"}) ? "" : text;
  }

  Fact<int> count_in(Column column) const {
    const std::optional<int> count = worded_number(cell(column));
    if (cell(column).empty()) {
      return {};
    }
    if (!count || *count > most_nodes) {
      throw InputError("{}: '{:.40}' under '{}' is not a whole number up to {}", place_, cell(column),
                       heading_.cells[columns_.at(column)], most_nodes);
    }
    return {*count, place_};
  }

  Fact<double> memory() const {
    const std::string text = cell(Column::memory);
    if (text.empty()) {
      return {};
    }
    const std::size_t digits = std::min(text.find_first_not_of("0123456789., "), text.size());
    std::string number(trimmed(std::string_view(text).substr(0, digits)));
    number = whole_number(number) ? std::to_string(whole_number(number).value_or(0)) : number;
    std::ranges::replace(number, ',', '.');
    // The unit follows the number, or stands in the heading.
    const std::string words = lower(text.substr(digits) + " " + heading_.cells[columns_.at(Column::memory)]);
    for (const std::string_view word : split(words, " _()[]/,")) {
      if (is_one_of(word, {"mb", "gb", "tb", "mib", "gib", "tib", "g", "t"}) && !number.empty()) {
        const std::string unit = fmt::format("{:c}{}B", std::toupper(word[0]), word.size() == 3 ? "i" : "");
        return {located(place_, [&] { return parse_quantity(number + unit, Dimension::size); }), place_};
      }
    }
    throw InputError("{}: cannot read the memory '{:.40}'; write it with a unit, like 192 GB", place_, text);
  }

  /// From two columns, or from either with a cell like "4", "A100" or "4x A100".
  std::pair<std::optional<int>, std::string> count_and_model(Column plural, Column singular) const {
    std::optional<int> count;
    std::string model;
    for (const std::string& text : {cell(plural), cell(singular)}) {
      const std::optional<int> number = whole_number(text);
      count = count ? count : (number ? number : multiplier(text));
      model = number || text.empty() ? model : text;
    }
    return {count, model};
  }

  void read_cpus(NodeFacts& facts) const {
    constexpr int most_usual_sockets = 4;
    const auto [count, cpu] = count_and_model(Column::cpus, Column::cpu);
    facts.sockets = count_in(Column::sockets);
    facts.cores = count_in(Column::cores);
    if (count > most_usual_sockets && !facts.cores) {
      facts.cores = {*count, place_, "the table's CPUs are taken to be cores"};
    } else if (count && *count <= most_usual_sockets && !facts.sockets) {
      facts.sockets = {*count, place_};
    }
    if (!cpu.empty()) {
      facts.cpu_model = {cpu, place_};
    }
    const double named_cores = std::min(number_before(cpu, "core").value_or(0), 1e4);
    const bool of_node =
        contains(lower(cpu), "/node") || contains(lower(cpu), "per node") || contains(lower(cpu), "total");
    const double cores = has(Column::socket_cores) ? count_in(Column::socket_cores).value : named_cores;
    if (!facts.cores && cores > 0 && (of_node || facts.sockets)) {
      const double in_node = std::min(of_node ? cores : cores * facts.sockets.value, 1e6);
      facts.cores = {static_cast<int>(in_node), place_};
    }
  }

  void read_devices(NodeFacts& facts) const {
    const auto [gpus, gpu] = count_and_model(Column::gpus, Column::gpu);
    if (has(Column::gpu) || has(Column::gpus)) {
      facts.gpus = {gpus.value_or(gpu.empty() ? 0 : 1), place_, gpus || gpu.empty() ? "" : "the table gives no count"};
    }
    if (!gpu.empty()) {
      facts.gpu_model = {gpu, place_};
    }
    const auto [nics, nic] = count_and_model(Column::nics, Column::nic);
    if (nics) {
      facts.ports = {{*nics}, place_};
    }
    if (const std::optional<double> gbps = number_before(nic, "gb")) {
      facts.port_rate = {data_rate_of_port(*gbps), place_};
    }
    if (!nic.empty()) {
      facts.nic_model = {nic, place_};
    }
  }

  NodeFacts facts(const std::string& name, Findings& findings) const {
    NodeFacts facts;
    facts.memory_bytes = memory();
    read_cpus(facts);
    read_devices(facts);
    if (facts.gpu_model && (contains(lower(name), "hgx") || contains(lower(name), "dgx"))) {
      facts.gpu_model.value += " SXM"; // the modules that those boards carry
    }
    if (const double named_bytes = number_before(name, "gb").value_or(0) * 1e9;
        facts.memory_bytes && named_bytes > 1.1 * facts.memory_bytes.value) {
      findings.note(fmt::format("{}: {} has less memory than its name says; the column stands", place_, name));
    }
    return facts;
  }
};

} // namespace

void read_class_table(const Document& document, Findings& findings) {
  for (std::size_t line = 0; line < document.lines().size(); ++line) {
    const std::string_view text = document.lines()[line];
    const std::string folded = lower(text);
    const auto mentions = [&](std::string_view word) { return contains(folded, word); };
    if (std::ranges::none_of(Views{"nodes", "count", "quantity", "qty", "number", "partition"}, mentions) ||
        contains(text, "NODELIST") || contains(text, "=")) {
      continue;
    }
    const auto uses = [&](char mark) { return std::ranges::count(text, mark); };
    const char delimiter = *std::ranges::max_element(std::string_view("|,;\t"), {}, uses);
    const auto rows = [&](std::size_t lines) {
      return delimiter == '|' ? markdown_rows(document, line) : csv_rows(document, line, delimiter, lines);
    };
    const std::vector<CellRow> top = rows(1);
    if (top.empty()) {
      continue;
    }
    if (Table table(document, top.front()); table.lists_classes() || (delimiter == '|' && table.lists_partitions())) {
      const std::vector<CellRow> all = rows(std::string::npos);
      table.read(all, findings);
      line = std::max(line, all.back().line);
    }
  }
}

} // namespace fabricast::importing
