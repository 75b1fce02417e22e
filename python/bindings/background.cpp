#include <nanobind/stl/pair.h>

#include "base/transformed.hpp"
#include "bindings.hpp"

namespace gpudibs::python {
namespace {

using Ids = std::vector<std::string>;
using Words = std::vector<nb::bytes>;

std::optional<std::string> take_text(const nb::dict& keywords, const char* name) {
  const nb::object value = take(keywords, name);
  return value.is_none() ? std::nullopt : std::optional(to_text(value));
}

/// Runs a call that queues jobs, and then issues its warnings in Python.
template <class Call>
auto with_warnings(const Call& call) {
  std::vector<std::string> warnings;
  auto result = blocking_with_sys_path([&](const Options& options) {
    return call([&](const std::string& warning) { warnings.push_back(warning); }, options);
  });
  warn(warnings);
  return result;
}

int take_retries(const nb::dict& keywords) {
  return argument<std::optional<int>>(take(keywords, "retries"), "retries must be a whole number")
      .value_or(0);
}

/// Removes the keywords that a job and a whole sweep take alike.
Submission take_submission(const nb::dict& keywords) {
  return {.after = nb::cast<Ids>(take(keywords, "after")),
          .after_any = nb::cast<Ids>(take(keywords, "after_any")),
          .freeze = nb::cast<bool>(take(keywords, "freeze")),
          .notify =
              argument<std::optional<std::string>>(take(keywords, "notify"), "notify must be a shell command")
                  .value_or("")};
}

Sweep take_settings(const nb::dict& keywords, const Submission& job) {
  Sweep settings = take_local_settings(keywords);
  settings.out = take_text(keywords, "out");
  settings.on = take_text(keywords, "on") == "slurm" ? Scheduler::slurm : Scheduler::local;
  settings.sbatch_args = argument<Ids>(take(keywords, "sbatch_args"), "sbatch_args must be strings");
  settings.again = nb::cast<bool>(take(keywords, "again"));
  settings.freeze = job.freeze;
  settings.notify = job.notify;
  return settings;
}

/// Builds a sweep's jobs from Python's arguments. With a `command`, `source` is the path of a CSV file whose
/// rows fill its placeholders. Without one, it is the path of a file with a command on each line.
JobList make_list(const Words& command, const std::optional<nb::bytes>& source,
                  const std::optional<nb::bytes>& lines,
                  const std::vector<std::pair<std::string, Words>>& grid) {
  const auto axes =
      transformed(grid, [](const auto& axis) { return GridAxis{axis.first, to_paths(axis.second)}; });
  const std::vector<std::string> words = to_paths(command);
  return blocking([&, path = to_path(source), script = to_path(lines)](const Options& options) {
    if (script) return JobList::from_lines(*script);
    if (!path) return JobList::from_grid(axes, words);
    return words.empty() ? JobList::from_file(*path, options)
                         : JobList::from_rows(*path, words, axes, options);
  });
}

void bind_sweeps(nb::module_& module) {
  define(
      module, "sweep",
      [](const Words& command, const std::optional<nb::bytes>& source, const std::optional<nb::bytes>& lines,
         const std::vector<std::pair<std::string, Words>>& grid, bool detach, const nb::dict& keywords) {
        Submission job = take_submission(keywords);
        const Sweep settings = take_settings(keywords, job);
        const Request request = to_request(keywords);
        const JobList jobs = make_list(command, source, lines, grid);
        warn(jobs.warnings());
        if (!detach) {
          const SweepReport report = blocking_with_sys_path(
              [&](const Options& options) { return sweep(request, jobs, settings, options); });
          warn(report.warnings);
          return to_python(report);
        }
        return to_python(with_warnings([&](const auto& on_warning, const Options& options) {
          job.on_warning = on_warning;
          return submit(request, jobs, settings, job, options);
        }));
      });
  define(module, "results", [](const Words& given, const Ids& over) {
    const SweepReport report =
        blocking([folders = to_paths(given)](const Options&) { return results_of_all(folders); });
    return over.empty() ? to_python(report) : to_python(average(report, over));
  });
}

}  // namespace

Sweep take_local_settings(const nb::dict& keywords) {
  Sweep settings{.jobs = argument<std::optional<int>>(take(keywords, "jobs"), "jobs must be a whole number"),
                 .retries = take_retries(keywords),
                 .terms = take_terms(keywords),
                 .auto_memory = keywords.contains("mem") && to_text(keywords["mem"]) == "auto"};
  if (settings.auto_memory) take(keywords, "mem");
  return settings;
}

void bind_background(nb::module_& module) {
  define(module, "submit", [](const Words& command, bool first, const nb::dict& keywords) {
    Submission job = take_submission(keywords);
    job.command = to_paths(command);
    job.first = first;
    job.terms = take_terms(keywords);
    job.retries = take_retries(keywords);
    const Request request = to_request(keywords);
    return with_warnings([&](const auto& on_warning, const Options& options) {
      job.on_warning = on_warning;
      return submit(request, job, options);
    });
  });
  define(module, "submit_again", [](const Ids& ids, bool first) {
    return with_warnings([&](const auto& on_warning, const Options& options) {
      return submit_again({ids, first, on_warning}, options);
    });
  });
  define(module, "jobs", [] { return to_python(blocking([](const Options&) { return list_jobs(); })); });
  define(module, "clear_jobs", [] { return blocking([](const Options&) { return clear_jobs(); }); });
  define(module, "cancel",
         [](const Ids& ids) { blocking([&](const Options& options) { cancel_jobs(ids, options); }); });
  define(module, "wait", [](const Ids& ids) {
    return to_python(blocking([&](const Options& options) { return wait_for_jobs(ids, options); }));
  });
  define(module, "logs", [](const std::string& id) {
    std::string output;
    blocking([&](const Options&) { read_log(id, [&](std::string_view piece) { output += piece; }); });
    return to_python(output);
  });
  bind_sweeps(module);
}

}  // namespace gpudibs::python
