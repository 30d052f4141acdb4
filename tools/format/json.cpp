#include "tools/format/json.hpp"

#include <cmath>

#include "tools/format/document.hpp"

namespace fabricast {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TimeShare, name, time_s)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AlgorithmUse, collective, algorithm, detail)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LeanedOn, key, value, reason, share)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BusyLink, name, kind, bytes, bandwidth_bytes_per_s, utilisation)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Interval, low_s, high_s, confidence, basis)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SeedSpread, seeds, mean_s, least_s, most_s)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Result, workload, platform, classes, device, library, placement, ranks, nodes,
                                   ranks_per_node, threads, jitter, skew_s, options, settings, time_s, time_covers,
                                   over_seeds, messages, bytes, phases, critical_path, bottleneck, links, algorithms,
                                   assumptions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Assumption, key, value, reason)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PathMatrix, node_class, devices, paths, sockets)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ImportGap, key, value, reason, classes, settled_by)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PartitionSummary, name, classes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SimgridExport, xml, hostfile, ranks, smpirun_options, left_out)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WrittenExport, xml, hostfile, ranks, smpirun, left_out)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ActivityTime, name, predicted_s, recorded_s)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PairTraffic, from, to, messages, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SizeClass, up_to_bytes, messages, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TraceReport, file, format, compute_scale, has_times, recorded_time_s, activities,
                                   unsupported, matrix, sizes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WrittenTrace, format, files, ranks, smpirun)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WrittenKit, folder, files)

std::string document(Json fields) {
  fields["format_version"] = json_format_version;
  return fields.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json describe_job(const Job& job) {
  return {{"workload", job.workload}, {"options", job.options.values}, {"settings", job.settings}};
}

Job read_job(const Json& fields) {
  return {fields.at("workload"), {fields.at("options")}, fields.at("settings")};
}

Json describe_result(const Result& result) {
  Json fields = result;
  fields["interval"] = result.interval ? Json(*result.interval) : Json();
  for (const Figure& figure : workload_of(result).figures) {
    const double value = result.figures.at(figure.name);
    fields[figure.name] = figure.dimension == Dimension::count ? Json(std::llround(value)) : Json(value);
  }
  return fields;
}

Result read_result(const Json& fields) {
  auto result = fields.get<Result>();
  if (const auto interval = fields.find("interval"); interval != fields.end() && !interval->is_null()) {
    result.interval = interval->get<Interval>();
  }
  for (const Figure& figure : workload_of(result).figures) {
    result.figures[figure.name] = fields.at(figure.name);
  }
  return result;
}

namespace {

Json describe_class(const ClassSummary& node_class) {
  return {{"name", node_class.name},
          {"count", node_class.count ? Json(*node_class.count) : Json()},
          {"sockets", node_class.sockets},
          {"cores", node_class.cores},
          {"gpus", node_class.gpus},
          {"nics", node_class.nics},
          {"memory_bytes", node_class.memory_bytes},
          {"cpu", node_class.cpu},
          {"gpu", node_class.gpu},
          {"nic", node_class.nic},
          {"nic_bandwidth_bytes_per_s", node_class.nic_bandwidth},
          {"notes", node_class.notes}};
}

Json describe_platform(const PlatformSummary& summary) {
  return {{"name", summary.name},
          {"description", summary.description},
          {"nodes", summary.nodes},
          {"switches", summary.switches},
          {"fabrics", summary.fabrics},
          {"classes", array_of(summary.classes, describe_class)},
          {"partitions", summary.partitions},
          {"matrix", summary.matrix},
          {"assumptions", summary.assumptions}};
}

Json describe_hop(const Hop& hop) {
  return {{"name", hop.name},
          {"kind", name_of(hop.link.kind)},
          {"bandwidth_bytes_per_s", hop.link.bandwidth},
          {"flow_limit_bytes_per_s", hop.link.flow_limit},
          {"latency_s", hop.link.latency}};
}

Json describe_parameter(const Parameter* parameter) {
  return {{"name", parameter->name},
          {"help", parameter->help},
          {"default", parameter->fallback},
          {"values", parameter->describe_values()}};
}

Json describe_section(const ReferenceSection& section) {
  return {{"title", section.title},
          {"parameters", array_of(section.parameters, describe_parameter)},
          {"figures", array_of(section.figures, [](const Figure& figure) { return figure.name; })}};
}

} // namespace

std::string as_json(const Job& job) {
  return document(describe_job(job));
}

Job job_from_json(const std::string& text) {
  return read_job(Json::parse(text));
}

std::string as_json(const Result& result) {
  return document(describe_result(result));
}

Result result_from_json(const std::string& text) {
  return read_result(Json::parse(text));
}

std::string as_json(const Series& series) {
  Json results = array_of(series.results, describe_result);
  for (std::size_t index = 0; index < series.cases.size(); ++index) {
    if (!series.cases[index].code.empty()) {
      results[index]["code"] = series.cases[index].code;
    }
  }
  return document({{"results", std::move(results)}});
}

std::vector<Result> results_from_json(const std::string& text) {
  const Json fields = Json::parse(text);
  std::vector<Result> results;
  std::ranges::transform(fields.at("results"), std::back_inserter(results), read_result);
  return results;
}

std::string as_json(const Replay& replay) {
  Json fields = describe_result(replay.result);
  fields["trace"] = replay.trace;
  return document(std::move(fields));
}

Replay replay_from_json(const std::string& text) {
  const Json fields = Json::parse(text);
  return {read_result(fields), fields.at("trace")};
}

std::string as_json(const WrittenTrace& written) {
  return document(written);
}

std::string as_json(const WrittenKit& written) {
  return document(written);
}

std::string as_json(const PlatformSummary& summary) {
  return document(describe_platform(summary));
}

std::string as_json(const std::vector<PlatformSummary>& summaries) {
  return document({{"platforms", array_of(summaries, describe_platform)}});
}

std::string as_json(const ImportedMachine& machine, const std::string& path) {
  Json fields = describe_platform(machine.summary);
  fields.update(
      {{"output", path}, {"learned", machine.learned}, {"notes", machine.notes}, {"assumed", machine.assumed}});
  return document(fields);
}

std::string as_json(const RouteSummary& route) {
  const Link whole = end_to_end(route);
  return document({{"from", route.from},
                   {"to", route.to},
                   {"path_class", name_of(route.path_class)},
                   {"bandwidth_bytes_per_s", whole.bandwidth},
                   {"latency_s", whole.latency},
                   {"hops", array_of(route.hops, describe_hop)}});
}

std::string as_json(const SimgridExport& contents) {
  return document(contents);
}

SimgridExport export_from_json(const std::string& text) {
  return Json::parse(text).get<SimgridExport>();
}

std::string as_json(const WrittenExport& written) {
  return document(written);
}

std::string as_json(const std::vector<ReferenceSection>& sections) {
  return document({{"sections", array_of(sections, describe_section)}});
}

std::string as_json(const std::string& field, const std::string& text) {
  return document(Json::object({{field, text}}));
}

} // namespace fabricast
