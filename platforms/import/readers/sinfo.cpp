#include <algorithm>

#include "platforms/import/readers/readers.hpp"
#include "platforms/import/readers/slurm_fields.hpp"

namespace fabricast::importing {
namespace {

using Columns = std::vector<std::string>;

Views cells_of(std::string_view line) {
  return contains(line, "|") ? split_cells(trimmed(line, " \t|")) : split(line);
}

bool is_state(std::string_view word) {
  return is_one_of(lower(trimmed(word, "*~#!%$@^-+")),
                   {"idle",       "alloc",    "allocated", "mix",   "mixed",   "down",     "drain",
                    "drained",    "draining", "drng",      "maint", "resv",    "reserved", "comp",
                    "completing", "plnd",     "planned",   "unk",   "unknown", "fail",     "inval"});
}

/// Allocated, idle, other and total CPUs: "8/24/0/32".
bool is_cpu_tally(std::string_view word) {
  const Views counts = split(word, "/");
  return counts.size() == 4 && std::ranges::all_of(counts, [](auto count) { return parse_index(count).has_value(); });
}

std::optional<Columns> header_in(const Views& cells) {
  const auto names_hosts = [](std::string_view cell) { return is_one_of(cell, {"NODELIST", "HOSTNAMES"}); };
  const auto is_heading = [](std::string_view cell) {
    return std::ranges::none_of(cell, [](char letter) { return letter >= 'a'; });
  };
  if (std::ranges::none_of(cells, names_hosts) || !std::ranges::all_of(cells, is_heading) || cells.front() == "JOBID") {
    return std::nullopt;
  }
  return Columns(cells.begin(), cells.end());
}

/// With --noheader the columns are told by their look. The largest plain number is taken for the memory.
Columns guess_columns(const Views& cells) {
  const auto state = std::ranges::find_if(cells, is_state);
  if (cells.size() == 6 && is_one_of(cells[1], {"up", "down"}) && parse_index(cells[3]) && is_state(cells[4])) {
    return {"PARTITION", "AVAIL", "TIMELIMIT", "NODES", "STATE", "NODELIST"};
  }
  if (cells.size() == 4 && state == cells.begin() + 3 && cells[1] == "1") {
    return {"NODELIST", "NODES", "PARTITION", "STATE"};
  }
  if (state == cells.end() || state == cells.begin() || std::ranges::none_of(cells, is_cpu_tally)) {
    return {};
  }
  Columns columns(cells.size());
  const auto name = [&](Views::const_iterator cell, const char* heading) {
    if (cell != cells.end()) {
      columns[cell - cells.begin()] = heading;
    }
  };
  const auto largest = std::ranges::max_element(cells, {}, [](auto cell) { return parse_index(cell).value_or(-1); });
  name(parse_index(*largest) ? largest : cells.end(), "MEMORY");
  name(std::find_if(state + 1, cells.end(),
                    [](auto cell) { return cell.find_first_of(":(/") == cell.npos && !parse_index(cell); }),
       "PARTITION");
  name(std::ranges::find_if(cells, [](auto cell) { return cell.starts_with("gpu:"); }), "GRES");
  name(std::ranges::find_if(cells, is_cpu_tally), "CPUS(A/I/O/T)");
  name(cells.begin(), "NODELIST");
  return columns;
}

/// Nothing if the cells do not fit the columns, as a prompt or a remark after the table does not.
std::optional<SlurmFields> fields_in(const Views& cells, const Columns& columns) {
  static const std::map<std::string, std::string> numbers = {
      {"NODES", "nodes"},          {"CPUS", "cpus"},
      {"MEMORY", "realmemory"},    {"SOCKETS", "sockets"},
      {"CORES", "corespersocket"}, {"THREADS", "threadspercore"}};
  static const std::map<std::string, std::string> texts = {{"NODELIST", "hosts"},
                                                           {"HOSTNAMES", "hosts"},
                                                           {"PARTITION", "partition"},
                                                           {"GRES", "gres"},
                                                           {"AVAIL_FEATURES", "features"}};
  if (columns.empty() || cells.size() < columns.size() ||
      (cells.size() > columns.size() && columns.back() != "REASON")) {
    return std::nullopt;
  }
  SlurmFields fields;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Views parts = split(cells[i], ":/");
    if (numbers.contains(columns[i])) {
      if (!parse_index(trimmed(cells[i], "+"))) {
        return std::nullopt;
      }
      fields[numbers.at(columns[i])] = cells[i];
    } else if (texts.contains(columns[i])) {
      fields.try_emplace(texts.at(columns[i]), cells[i]);
    } else if (columns[i] == "S:C:T" && parts.size() == 3) {
      fields["sockets"] = parts[0];
      fields["corespersocket"] = parts[1];
      fields["threadspercore"] = parts[2];
    } else if (columns[i] == "CPUS(A/I/O/T)" && is_cpu_tally(cells[i])) {
      fields["tally"] = parts.back();
    }
  }
  return fields["hosts"].find_first_of("$@#`") == std::string::npos ? std::optional(fields) : std::nullopt;
}

} // namespace

void read_sinfo(const Document& document, Findings& findings) {
  std::vector<HostRecord> records;
  Columns header;
  for (std::size_t line = 0; line < document.lines().size(); ++line) {
    Views cells = cells_of(document.lines()[line]);
    if (const std::optional<Columns> columns = header_in(cells)) {
      header = *columns;
      continue;
    }
    if (const auto blank = std::ranges::find(header, "RESERVATION");
        blank != header.end() && cells.size() + 1 == header.size()) {
      cells.insert(cells.begin() + (blank - header.begin()), "");
    }
    std::optional<SlurmFields> fields = fields_in(cells, header.empty() ? guess_columns(cells) : header);
    if (!fields) {
      const bool is_empty_partition = cells.size() + 1 == header.size();
      header.resize(cells.empty() || is_empty_partition ? header.size() : 0);
      continue;
    }
    const std::string place = document.place(line);
    const std::vector<std::string> hosts = located(place, [&] { return findings.hosts_in(fields->at("hosts")); });
    if (fields->contains("tally") && !hosts.empty()) { // it sums over the line's nodes
      fields->try_emplace("cpus", std::to_string(parse_index(fields->at("tally")).value_or(0) / hosts.size()));
    }
    if (fields->contains("partition")) {
      findings.partitions[std::string(trimmed(fields->at("partition"), "*"))].insert(hosts.begin(), hosts.end());
    }
    records.push_back({place, hosts, slurm_facts(*fields, place, findings)});
  }
  add_records(std::move(records), "sinfo", findings);
}

} // namespace fabricast::importing
