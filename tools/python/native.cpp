// The C++ API for the Python package. Each function returns its command's JSON document.

#include <mutex>

#include <fabricast.hpp>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

namespace fabricast {
namespace {

namespace py = pybind11;
using Texts = std::vector<std::string>;
using Path = std::optional<std::string>;

/// Lets Ctrl-C stop a call of many runs.
void heed_signals(std::string_view /*stage*/, std::size_t /*done*/, std::size_t /*total*/) {
  const py::gil_scoped_acquire lock;
  if (PyErr_CheckSignals() != 0) {
    throw py::error_already_set();
  }
}

/// Other Python threads go on during a call, but calls take turns: a worker that was forked in the middle of another
/// call could inherit one of its locks.
class Turn {
  static inline std::mutex calls;
  py::gil_scoped_release release_;
  std::lock_guard<std::mutex> turn_{calls};
};

std::string run_job(const Job& job, const Path& report) {
  const RunFiles files{report};
  return is_series(job) ? as_json(run_series_and_report(job, files)) : as_json(run_and_report(job, files));
}

std::string replay_file(const std::string& trace, const Job& job, bool summary, const Path& report) {
  return as_json(replay_and_report(trace, job, summary, {report}));
}

/// The document of what `answer` returns, after writing its page if that was asked for.
template <class Answer>
std::string reported(Page page, const Path& report, Answer answer) {
  if (report) {
    check_report_path(*report);
  }
  page.document = as_json(answer());
  if (report) {
    write_report(*report, page);
  }
  return std::move(page.document);
}

std::string explain_job(const std::string& trace, const Job& job, const Path& report) {
  const study::Trial trial{job, trace};
  return reported({.kind = "explain", .words = command_words({"explain", subject_of(trial)}, job)}, report,
                  [&] { return study::explain(trial, heed_signals); });
}

std::string sweep(const std::string& subject, const Job& job, const Texts& vary, bool searches, const Path& output,
                  bool overwrite, const Path& report) {
  const study::StudyRequest request{subject, job, vary, searches};
  return reported({.kind = "sweep", .words = words_of(request)}, report, [&] {
    return study::run_campaign(request, {output.value_or(""), overwrite}, heed_signals);
  });
}

std::string import_listings(const Texts& files, const std::string& output, std::optional<int> nodes,
                            const Texts& settings) {
  return import_files({files, {output, nodes, settings}}, Format::json);
}

std::string calibrate_files(const Texts& files, const Job& job, const std::string& output, const Texts& fit,
                            const Texts& hold, const Path& report) {
  return reported({.kind = "calibrate"}, report, [&] {
    return calibrate({files, job, output, fit, hold}, heed_signals);
  });
}

std::string validate_files(const Texts& files, const Job& job, const Path& report) {
  return reported({.kind = "validate", .detail = report ? platform_detail(job) : ""}, report,
                  [&] { return validate(files, job, heed_signals); });
}

} // namespace

PYBIND11_MODULE(_native, module) { // NOLINT
  module.attr("version") = FABRICAST_VERSION;
  static const py::handle input_error = py::exception<InputError>(module, "InputError", PyExc_ValueError).release();
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const InputError& error) { // it may quote bytes of a file that are not UTF-8
      PyErr_SetObject(input_error.ptr(), py::bytes(error.what()).attr("decode")("utf-8", "replace").ptr());
    }
  });
  py::class_<Job>(module, "Job")
      .def(py::init(
          [](const std::string& workload, const std::map<std::string, std::string>& options, const Texts& settings) {
            return Job{workload, {options}, settings};
          }));
  const py::call_guard<Turn> turn;
  module.def("run", run_job, turn)
      .def("replay", replay_file, turn)
      .def("explain", explain_job, turn)
      .def("sweep", sweep, turn)
      .def("import_machine", import_listings, turn)
      .def("calibrate", calibrate_files, turn)
      .def("validate", validate_files, turn);
}

} // namespace fabricast
