#include "doctor/operations.hpp"

#include "base/format.hpp"
#include "fit/gpu_code.hpp"
#include "model/machine.hpp"

namespace gpudibs {
namespace {

/// Why a framework can't be tried on the borrowed GPU; empty if it can.
std::string why_not_on_gpu(const binary::Target& framework, const trial::Loan& loan, const Machine& machine) {
  if (!loan.claim) return loan.why_none;
  const Device& gpu = loan.claim->decision().picked.front().device;
  const bool is_torch = framework.package && framework.package->module == packages::Host::name;
  const bool is_supported = gpu.vendor == Vendor::nvidia ? !is_without_cuda(framework)
                                                         : is_torch && !lacks_gpu_support(framework, machine);
  return is_supported ? "" : "this build is not known to support it";
}

Operated judge_operation(const binary::Target& framework, const trial::Result& result,
                         const std::string& place, LoadChecker& checker) {
  const packages::Package package = framework.package.value_or(packages::Package());
  if (result.not_started)
    return {{package.module, Severity::note,
             text::format("{} was not tried {}, since {}", package.label(), place, *result.not_started), "",
             false}};
  if (!result.failure) {
    return {{package.module, Severity::ok,
             text::format("{} multiplies and convolves correctly {}", package.label(), place), "", true}};
  }
  const packages::Fault fault = checker.predictor().explain(*framework.environment, result);
  return {{package.module, Severity::error,
           text::format("{} fails {}: {}", package.label(), place, fault.cause), "", true},
          fault};
}

}  // namespace

std::vector<Operated> try_operations(const std::vector<const binary::Target*>& frameworks,
                                     const CheckInput& input, LoadChecker& checker) {
  const std::optional<trial::Runner>& runner = checker.runner();
  if (frameworks.empty() || !runner) return {};
  const auto task_of = [](const binary::Target* framework) {
    const std::string module = framework->package.value_or(packages::Package()).module;
    return trial::Task{.name = module, .operation = *packages::known_package(module).operation};
  };
  std::vector<Operated> outcomes;
  std::vector<std::pair<const binary::Target*, std::string>> on_cpu;  // each with why it gets no GPU
  {
    const trial::Loan loan = trial::borrow_gpu(input.machine(), input.options);
    for (const binary::Target* framework : frameworks) {
      if (std::string why = why_not_on_gpu(*framework, loan, input.machine()); !why.empty() || !loan.claim) {
        on_cpu.emplace_back(framework, std::move(why));
        continue;
      }
      // One at a time, since jax and TensorFlow each take nearly all of a GPU's memory.
      const trial::Result result = runner->run({task_of(framework)}, &*loan.claim).front();
      const std::string place = text::format("on GPU {}", loan.claim->decision().picked.front().device.index);
      outcomes.push_back(judge_operation(*framework, result, place, checker));
    }
  }
  std::vector<trial::Task> tasks;
  for (const auto& [framework, why] : on_cpu) {
    if (!packages::known_package(task_of(framework).name).needs_gpu) tasks.push_back(task_of(framework));
  }
  const std::vector<trial::Result> results = runner->run(tasks);
  auto next = results.begin();
  for (const auto& [framework, why] : on_cpu) {
    if (packages::known_package(task_of(framework).name).needs_gpu) {
      outcomes.push_back(judge_operation(*framework, {.not_started = why}, "on a GPU", checker));
      continue;
    }
    Operated& outcome = outcomes.emplace_back(judge_operation(*framework, *next++, "on the CPU", checker));
    if (outcome.fault && input.machine().origin != Origin::live) {
      outcome.finding.severity = Severity::warning;
      outcome.finding.evidence += "; that was here, and may not happen where the GPUs are";
    }
    if (outcome.finding.severity != Severity::ok) continue;
    outcome.finding.severity = Severity::note;
    outcome.finding.evidence += "; it was not tried on a GPU, since " + why;
  }
  return outcomes;
}

}  // namespace gpudibs
