#pragma once

#include "sim/errors.hpp"
#include "tools/measurements/given.hpp"
#include "tools/measurements/measurement.hpp"

namespace fabricast::measuring {

using importing::Views;
using Facts = std::map<std::string, std::string>; // options, by name

inline constexpr Seconds microsecond = 1e-6;

/// A file cannot be used until its user gives an option. The message goes on from the file's name.
struct Question : InputError {
  Question(std::string_view lacking, std::string_view remedy, std::string example)
      : InputError("{}; give {}", lacking, remedy), example(std::move(example)) {}

  std::string example; // NAME=VALUE
};

/// A file while it is read. Lines are counted from 0.
class Log {
public:
  Log(const importing::Document& document, Given given);

  const importing::Document& document() const { return document_; }
  /// Without the rank that a launcher may put in front of each.
  const Views& lines() const { return lines_; }
  const Given& given() const { return given_; }
  /// The first line from `from` that holds `text`.
  std::optional<std::size_t> find(std::string_view text, std::size_t from = 0) const;
  /// Whether it is the last, and has no line end.
  bool is_open(std::size_t line) const { return line + 1 == lines_.size(); }
  /// Whether the file ends within this row: it is open, and its last number is not written like that above it.
  bool is_cut(std::size_t line) const;

  /// Says which benchmark wrote what follows.
  void recognise(const std::string& kind);
  bool is_recognised() const { return !kinds_.empty(); }

  /// The given job, under what the file says.
  Job job(const std::string& workload, const Facts& facts, const std::vector<std::string>& settings = {}) const;
  /// The given library if it is an MPI; else the one that the log shows, or Open MPI.
  std::string mpi_library() const;

  /// Refuses a file that would hold too many with `more` measurements.
  void check_room(std::size_t more) const;
  void add(Measurement measurement);
  /// Leaves out a row that no job can do.
  void add(std::size_t line, Job job, Seconds measured, const std::string& field = "time_s");
  void leave_out(std::size_t line, const std::string& reason);

  MeasurementFile finish();

private:
  struct Omission {
    std::string reason;
    std::size_t line = 0, count = 0;
  };

  const importing::Document& document_;
  Views lines_;
  Given given_;
  bool shows_intel_mpi_ = false;
  std::vector<std::string> kinds_;
  std::vector<Measurement> measurements_;
  std::vector<Omission> omissions_;
};

/// The value of a word that is nothing but a finite number.
std::optional<double> number_in(std::string_view word);

/// The numbers that a line starts with.
std::vector<double> leading_numbers(std::string_view line);

/// The number that follows `label`, and perhaps = or :.
std::optional<double> number_after(std::string_view line, std::string_view label);

/// As an option takes it.
std::string whole(double number);

// Each reader picks its own format out of a file and passes over the rest.

void read_run_table(Log& log);
void read_timing_tables(Log& log);
void read_osu(Log& log);
void read_imb(Log& log);
void read_nccl_tests(Log& log);
void read_perftest(Log& log);
void read_p2p_test(Log& log);
void read_nvbandwidth(Log& log);
void read_hpl(Log& log);
void read_hpl_mxp(Log& log);
void read_speed3d(Log& log);

} // namespace fabricast::measuring
