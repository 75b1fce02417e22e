// Compiles a library's `.cu` sources into one object file. Both build helpers use it.

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include <set>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/transformed.hpp"
#include "gpudibs/build.hpp"
#include "platform/capture.hpp"
#include "platform/path.hpp"
#include "toolchain/remake.hpp"

namespace gpudibs {
namespace {

using platform::Command;

Command joined(Command command, const Command& more) {
  command.insert(command.end(), more.begin(), more.end());
  return command;
}

/// Runs the commands of one build, from any thread, and gathers what they print.
class Steps {
 public:
  explicit Steps(int jobs) : jobs_(jobs) {}

  /// Runs `command` if `output` is out of date, unless an earlier step has failed.
  void make(const std::string& output, const Command& command) {
    const std::string line = text::join(transformed(command, text::shell_quote), " ");
    remake(output, line, jobs_, [&] {
      if (!result().succeeded) return false;
      const Options no_callbacks;
      platform::Deadline unlimited(Seconds::max(), no_callbacks);
      const platform::Output said = platform::capture(command, unlimited, "");
      const std::scoped_lock lock(mutex_);
      result_.log += line + '\n' + said.text;
      if (said.status != 0) result_.succeeded = false;
      return said.status == 0;
    });
  }

  Compilation result() {
    const std::scoped_lock lock(mutex_);
    return result_;
  }

 private:
  int jobs_;
  std::mutex mutex_;
  Compilation result_;
};

std::string object_of(const std::string& source, const Kernels& kernels) {
  return text::format("{}.{}-{:016x}.o", kernels.output, platform::base_name(source), text::hash(source));
}

void compile_all(Steps& steps, const Kernels& kernels, const Command& nvcc) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t at = next++; at < kernels.sources.size(); at = next++) {
      const std::string object = object_of(kernels.sources[at], kernels);
      steps.make(object,
                 joined(nvcc, {"-c", kernels.sources[at], "-o", object, "-MD", "-MF", object + ".d"}));
    }
  };
  std::vector<std::future<void>> workers;
  while (std::cmp_less(workers.size(), std::max(kernels.jobs, 1)) && workers.size() < kernels.sources.size())
    workers.push_back(std::async(std::launch::async, work));
  for (std::future<void>& worker : workers) worker.get();
}

void link_objects(Steps& steps, const Command& linker, const std::vector<std::string>& objects,
                  const std::string& output) {
  toolchain::write_dependencies(output + ".d", output, objects);
  steps.make(output, joined(joined(linker, objects), {"-o", output}));
}

/// Whether nvcc has said that a source uses device code or data of another. For data that is only a warning,
/// and each source then gets a copy of its own.
bool calls_for_device_link(const std::string& log) {
  return text::contains_any(
      log, {"Unresolved extern function", "is treated as a static definition", "separate compilation"});
}

/// Removes the flags that ask nvcc for relocatable device code, and returns whether there were any.
bool take_relocatable(Command& nvcc) {
  const std::size_t size = nvcc.size();
  for (const char* flag : {"-rdc", "--relocatable-device-code"}) {
    const auto pair = std::ranges::adjacent_find(nvcc, [&](const std::string& word, const std::string& next) {
      return word == flag && next == "true";
    });
    if (pair != nvcc.end()) nvcc.erase(pair, pair + 2);
    std::erase(nvcc, std::string(flag) + "=true");
  }
  std::erase_if(nvcc, [](const std::string& flag) { return flag == "-dc" || flag == "--device-c"; });
  return nvcc.size() < size;
}

}  // namespace

Compilation compile_kernels(const Kernels& kernels) {
  if (kernels.nvcc.empty() || kernels.sources.empty())
    throw InputError("compiling kernels takes nvcc and a source");
  const std::string was_found_relocatable = kernels.output + ".rdc";
  Command nvcc = kernels.nvcc;
  bool relocatable = take_relocatable(nvcc) || platform::exists(was_found_relocatable);
  std::optional<Steps> steps(std::in_place, kernels.jobs);
  if (!relocatable) {
    compile_all(*steps, kernels, nvcc);
    relocatable = calls_for_device_link(steps->result().log);
    if (relocatable) {
      toolchain::write_dependencies(was_found_relocatable, kernels.output, {});
      steps.emplace(kernels.jobs);
    }
  }
  if (relocatable) compile_all(*steps, kernels, joined(nvcc, {"-rdc=true"}));
  if (!steps->result().succeeded) return steps->result();

  std::vector<std::string> objects;
  std::set<std::string> inputs;
  for (const std::string& source : kernels.sources) {
    for (const std::string& input :
         toolchain::read_dependencies(objects.emplace_back(object_of(source, kernels)) + ".d"))
      inputs.insert(platform::absolute_path(input));
  }
  toolchain::write_dependencies(kernels.output + ".deps", kernels.output, {inputs.begin(), inputs.end()});
  if (relocatable) {
    const std::string linked = kernels.output + ".dlink.o";
    link_objects(*steps, joined(joined(nvcc, {"-dlink"}), kernels.device_link_flags), objects, linked);
    objects.push_back(linked);
  }
  link_objects(*steps, {kernels.host_compiler, "-r", "-nostdlib"}, objects, kernels.output);
  return steps->result();
}

}  // namespace gpudibs
