#include "tools/study/journal.hpp"

#include <cstring>
#include <fstream>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "sim/errors.hpp"
#include "tools/study/study_json.hpp"

namespace fabricast::study {
namespace {

constexpr int journal_version = 1;
constexpr std::string_view first_letters = R"({"journal_version":)";

std::string one_line(const Json& fields) {
  return fields.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json describe_finding(const Finding& finding) {
  if (!finding.result) {
    return {{"error", finding.error}, {"may_pass_later", finding.may_pass_later}};
  }
  const auto describe = [](const Assumption& each) { return Json::array({each.key, each.value, each.reason}); };
  return {{"result", describe_result(*finding.result)},
          {"hardware", or_null(finding.hardware)},
          {"assumed", array_of(finding.assumed, describe)},
          {"unsupported", finding.unsupported}};
}

Finding read_finding(const Json& fields) {
  if (fields.contains("error")) {
    return {.error = fields.at("error"), .may_pass_later = fields.at("may_pass_later")};
  }
  Finding finding{read_result(fields.at("result"))};
  if (!fields.at("hardware").is_null()) {
    finding.hardware = fields.at("hardware").get<Hardware>();
  }
  for (const Json& each : fields.at("assumed")) {
    finding.assumed.push_back({each.at(0), each.at(1), each.at(2)});
  }
  finding.unsupported = fields.value("unsupported", finding.unsupported);
  return finding;
}

void take_line(const Json& line, JournalContents& contents) {
  if (line.contains("journal_version")) {
    if (line.at("journal_version") != journal_version) {
      throw InputError("this program reads journals of version {} only", journal_version);
    }
    contents.request = {line.at("subject"), read_job(line.at("request")), line.at("vary"), line.at("searches")};
  } else if (line.contains("output")) {
    contents.outputs.insert(line.at("output").get<std::string>());
    contents.is_finished = true;
  } else {
    const std::string fingerprint = line.at("fingerprint");
    if (line.at("is_point")) {
      contents.points.insert(fingerprint);
    }
    contents.is_finished = false;
    contents.findings[fingerprint] = read_finding(line.at("finding"));
  }
}

} // namespace

std::string encode(const Finding& finding) {
  return one_line(describe_finding(finding));
}

Finding decode_finding(const std::string& text) {
  return read_finding(Json::parse(text));
}

std::filesystem::path journal_beside(const std::filesystem::path& output) {
  return output.string() + ".journal";
}

JournalContents read_journal(const std::filesystem::path& path) {
  JournalContents contents;
  std::ifstream file(path);
  bool is_first = true;
  for (std::string line; std::getline(file, line); is_first = is_first && line.empty()) {
    if (is_first && !line.starts_with(first_letters.substr(0, line.size()))) {
      throw InputError("'{}' is not the journal of a study; move it away, or choose another output", path.string());
    }
    try {
      take_line(Json::parse(line), contents);
    } catch (const Json::exception&) { // cut short, or from a build whose findings are of no use anyway
      continue;
    } catch (const InputError& error) {
      throw InputError("{}: {}", path.string(), error.what());
    }
  }
  return contents;
}

Journal::Journal(std::filesystem::path path)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) {
    throw InputError("cannot write '{}': {}", path_.string(), std::strerror(errno));
  }
  // Some shared file systems have no locks; the study then goes on without one. Workers share it, and outlive a killed
  // command by a moment.
  constexpr int tries = 20;
  for (int turn = 1; flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; ++turn) {
    if (turn == tries) {
      close(descriptor_);
      throw InputError("another study is writing '{}'; wait for it, or choose another output", path_.string());
    }
    usleep(50'000);
  }
}

Journal::~Journal() {
  if (lseek(descriptor_, 0, SEEK_END) == 0) {
    unlink(path_.c_str());
  }
  close(descriptor_);
}

void Journal::clear() {
  if (ftruncate(descriptor_, 0) != 0) {
    throw std::system_error(errno, std::generic_category(), fmt::format("cannot write '{}'", path_.string()));
  }
}

void Journal::add_request(const StudyRequest& request) {
  const bool is_empty = lseek(descriptor_, 0, SEEK_END) == 0; // or else its last line may have no end
  append((is_empty ? "" : "\n") + one_line({{"journal_version", journal_version},
                                            {"subject", request.subject},
                                            {"request", describe_job(request.job)},
                                            {"vary", request.vary},
                                            {"searches", request.searches}}));
}

void Journal::add_finding(const std::string& fingerprint, const Finding& finding, bool is_point) {
  append(one_line({{"fingerprint", fingerprint}, {"is_point", is_point}, {"finding", describe_finding(finding)}}));
}

void Journal::add_output(const std::string& digest) {
  append(one_line({{"output", digest}}));
}

void Journal::append(const std::string& text) {
  const std::string line = text + "\n";
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t written = write(descriptor_, rest.data(), rest.size());
    if (written < 0) {
      throw std::system_error(errno, std::generic_category(), fmt::format("cannot write '{}'", path_.string()));
    }
    rest.remove_prefix(written);
  }
}

} // namespace fabricast::study
