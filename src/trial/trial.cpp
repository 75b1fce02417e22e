#include "trial/trial.hpp"

#include <algorithm>
#include <list>
#include <thread>

#include "base/errors.hpp"
#include "base/format.hpp"
#include "base/python_source.hpp"
#include "base/strings.hpp"
#include "base/transformed.hpp"
#include "base/unicode.hpp"
#include "model/machine.hpp"
#include "platform/environment.hpp"
#include "platform/memory.hpp"
#include "platform/path.hpp"
#include "probe/probe.hpp"
#include "trial/permission.hpp"

namespace gpudibs::trial {
namespace {

/// More than the import of a framework takes, with the packages that are built on it.
constexpr Bytes memory_of_import = 1_GiB;

/// Whether another import fits beside those that run. `spare` is the memory that was spare before the first.
bool has_room(std::size_t running, Bytes spare) {
  if (running == 0) return true;
  return running < std::thread::hardware_concurrency() && (running + 1) * memory_of_import <= spare / 2 &&
         platform::spare_memory().value_or(0) >= (spare / 2) + memory_of_import;
}

/// `result`, unless the import failed only for want of a namespace package that the trial hid from it.
Result unless_hidden(Result result, const packages::PythonEnvironment& environment) {
  const std::string missing = result.failure ? result.failure->missing_module : "";
  for (const std::string& folder : mixed_folders(environment)) {
    const std::string path = text::format("{}/{}", folder, missing);
    if (!missing.empty() && platform::is_directory(path) && !platform::exists(path + "/__init__.py"))
      return {.not_started =
                  text::format("it needs {}, which is not an installed package", text::printable(path))};
  }
  return result;
}

struct Running {
  Running(std::size_t index, const platform::Command& command, const Environment& variables,
          const std::string& folder, Seconds limit)
      : task(index), python(command, variables, folder, limit) {}

  std::size_t task;
  platform::Contained python;
};

}  // namespace

Task task_for(const packages::Package& package) {
  Task task{package.import_name};
  if (package.distributions.empty()) return task;
  const std::string description = read_metadata(*package.distributions.front(), "METADATA");
  const std::string statement = text::format("from {} import ", task.name);
  for (const std::string_view line : text::words(description, "\r\n")) {
    const std::string_view names = text::line_after(line, statement);
    for (const std::string_view name : text::words(names.substr(0, names.find_first_of("#`")), " ,()")) {
      if (task.attributes.size() < 8 && text::is_letter(name.front()) &&
          std::ranges::count(task.attributes, name) == 0)
        task.attributes.emplace_back(name);
    }
  }
  return task;
}

Loan borrow_gpu(const Machine& machine, const Options& options) {
  if (machine.origin != Origin::live) return {.why_none = "the GPUs are another machine's"};
  if (visible_candidates(machine).empty()) return {.why_none = "no GPU is visible"};
  try {
    return {claim({}, Seconds(0), options, {.label = "trying packages"})};
  } catch (const Error& error) {
    return {.why_none = error.kind() == ErrorKind::timeout ? "no GPU is free" : error.cause()};
  }
}

Runner::Runner(const packages::PythonEnvironment& environment, const Options& options)
    : environment_(environment),
      options_(options),
      limit_(timeout_from("GPUDIBS_IMPORT_TIMEOUT", "3m")),
      refusal_(options.no_import ? "imports were turned off" : why_unsafe(environment)),
      uses_current_folder_(!refusal_ && is_current_folder_safe()) {}

std::optional<std::string> Runner::refusal(const packages::Package& package) const {
  if (refusal_) return refusal_;
  if (package.import_name.empty()) return "it has no Python module";
  if (!is_installed(environment_, package)) return "it is not an installed package";
  return std::nullopt;
}

platform::Command Runner::command_for(const Task& task, const Claim* claim) const {
  const platform::Python& python = environment_.python();
  const std::string device = claim == nullptr ? "cpu" : claim->device();
  platform::Command command{platform::absolute_path(python.interpreter.value_or("")),
                            "-c",
                            python_source::import_trial,
                            task.name,
                            text::join(task.attributes, " "),
                            task.operation,
                            device.substr(0, device.find(':')),
                            task.left_out + (uses_current_folder_ ? "" : "\n/"),
                            text::join(mixed_folders(environment_), "\n")};
  if (!python.running) return command;
  std::ranges::copy_if(python.folders, std::back_inserter(command), [&](const std::string& folder) {
    return uses_current_folder_ || environment_.source_of(folder) != packages::Source::current_folder;
  });
  return command;
}

std::vector<Result> Runner::run(const std::vector<Task>& tasks, const Claim* claim) const {
  std::vector<Result> results(tasks.size());
  Environment variables = claim == nullptr ? environment(Decision()) : claim->environment();
  if (!uses_current_folder_) {
    const auto entries = transformed(platform::folders_listed_in("PYTHONPATH"), platform::absolute_path);
    variables.emplace_back("PYTHONPATH", text::join(entries, ":"));
  }
  const Bytes spare = platform::spare_memory().value_or(0);
  platform::Deadline waiting(Seconds::max(), options_);
  std::list<Running> running;
  for (std::size_t next = 0; next < tasks.size() || !running.empty();) {
    for (; next < tasks.size() && has_room(running.size(), spare); ++next) {
      try {
        running.emplace_back(next, command_for(tasks[next], claim), variables,
                             uses_current_folder_ ? "." : "/", limit_);
      } catch (const Error& error) {
        results[next].not_started = "gpudibs " + error.cause();
      }
    }
    platform::Files watches;
    std::vector<std::string> names;
    for (const Running& one : running) {
      watches.push_back(&one.python.watch());
      names.push_back(tasks[one.task].name);
    }
    if (options_.on_progress) {
      const double done = static_cast<double>(next - running.size()) / static_cast<double>(tasks.size());
      options_.on_progress(done, "trying " + text::join(names, ", "));
    }
    const std::vector<std::size_t> ended = platform::wait_for_any(watches, waiting.next_check());
    if (ended.empty()) {
      waiting.tick(tasks.size() == 1 ? "the import of " + tasks.front().name : "the imports of packages");
      continue;
    }
    const auto one = std::next(running.begin(), static_cast<std::ptrdiff_t>(ended.front()));
    results[one->task] = unless_hidden(read_result(one->python.ending(), limit_), environment_);
    running.erase(one);
  }
  return results;
}

}  // namespace gpudibs::trial
