#include <algorithm>
#include <map>

#include "base/format.hpp"
#include "base/unicode.hpp"
#include "gpudibs/status.hpp"
#include "model/machine.hpp"

namespace gpudibs {
namespace {

/// A metric's values, keyed by their labels, since Prometheus allows each set of labels only once.
using Series = std::map<std::string, double>;

std::string metric_label(std::string_view name, std::string_view value) {
  std::string escaped;
  for (const char c : text::printable(value))
    escaped += c == '"' || c == '\\' ? std::string{'\\', c} : std::string(1, c);
  return text::format("{}=\"{}\"", name, escaped);
}

std::string gauge(std::string_view name, std::string_view help, const Series& series) {
  std::string lines = text::format("# HELP gpudibs_{0} {1}\n# TYPE gpudibs_{0} gauge\n", name, help);
  for (const auto& [labels, value] : series)
    lines += text::format("gpudibs_{}{} {}\n", name, labels.empty() ? "" : '{' + labels + '}', value);
  return lines;
}

std::string gpu_metrics(const Machine& machine) {
  const auto of_each = [&](const auto& read) {
    Series series;
    for (const Device* gpu : candidates(machine)) {
      if (const auto value = read(*gpu)) {
        series[metric_label("gpu", label(gpu->index, gpu->slice)) + ',' +
               metric_label("uuid", gpu->uuid.value_or("")) + ',' +
               metric_label("name", gpu->name.value_or(""))] = static_cast<double>(*value);
      }
    }
    return series;
  };
  return gauge("memory_total_bytes", "A GPU's memory.",
               of_each([](const Device& gpu) { return gpu.memory.total; })) +
         gauge("memory_used_bytes", "The part that is in use.",
               of_each([](const Device& gpu) { return gpu.memory.used; })) +
         gauge("memory_free_bytes", "The part that is free.",
               of_each([](const Device& gpu) { return gpu.memory.free; })) +
         gauge("utilization_ratio", "How busy a GPU is, from 0 to 1.", of_each([](const Device& gpu) {
                 return gpu.utilization ? std::optional(*gpu.utilization / 100) : std::nullopt;
               })) +
         gauge("gpu_available", "0 if a GPU is faulty or reserved.", of_each([](const Device& gpu) {
                 return std::optional(gpu.problems.empty() && !gpu.reserved);
               }));
}

std::string claim_metrics(const Status& status) {
  Series claims;
  Series whole;
  Series promised;
  for (const ClaimStatus& claim : status.claims) {
    if (claim.parent) continue;
    const std::string who =
        metric_label("user", claim.owner.user) + ',' + metric_label("kind", to_string(claim.kind));
    ++claims[who];
    for (const HeldGpu& gpu : claim.gpus) {
      const std::string labels =
          metric_label("gpu", gpu.index ? label(*gpu.index, gpu.slice) : "") + ',' + who;
      (gpu.memory ? promised : whole)[labels] += static_cast<double>(gpu.memory.value_or(1));
    }
  }
  return gauge("claims", "A user's claims.", claims) +
         gauge("claimed_gpus", "1 for a GPU that a user has claimed whole.", whole) +
         gauge("promised_bytes", "The memory promised to a user on a shared GPU.", promised);
}

std::string queue_metrics(const Status& status) {
  Series waiters;
  double longest = 0;
  for (const WaiterStatus& waiter : status.queue) {
    ++waiters[metric_label("user", waiter.owner.user)];
    longest = std::max(longest, Seconds(status.time - waiter.since).count());
  }
  return gauge("queue_length", "The requests that wait.", {{"", static_cast<double>(status.queue.size())}}) +
         gauge("queue_waiters", "Those of each user.", waiters) +
         gauge("queue_longest_wait_seconds", "How long the oldest has waited.", {{"", longest}});
}

}  // namespace

std::string to_prometheus(const Status& status) {
  return gpu_metrics(status.machine) + claim_metrics(status) + queue_metrics(status) +
         gauge("warnings", "How many warnings the status has.",
               {{"", static_cast<double>(status.machine.warnings.size())}});
}

}  // namespace gpudibs
