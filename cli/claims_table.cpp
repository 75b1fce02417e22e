#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/transformed.hpp"
#include "base/unicode.hpp"
#include "status_table.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

constexpr std::size_t waiters_shown = 10;

std::string what(const Owner& owner) {
  const std::string name = owner.label.value_or(owner.command);
  return owner.pid ? text::format("{} (pid {})", name, *owner.pid) : name;
}

std::string labels(const std::vector<HeldGpu>& gpus) {
  const auto label_of = [](const HeldGpu& gpu) { return gpu.index ? label(*gpu.index, gpu.slice) : "?"; };
  return text::join(transformed(gpus, label_of), ",");
}

/// A line that says which GPUs are set aside for a waiting request, and why. It is empty for a request that
/// wants one GPU and has none set aside, since such a request simply takes the next free GPU.
std::string note_on_keeping(const WaiterStatus& waiter, std::size_t place, std::size_t width) {
  if (waiter.reason.empty() || (waiter.kept.empty() && waiter.count == 1)) return "";
  return '\n' + text::shorten(text::format("  {} kept for waiter {}: {}",
                                           waiter.kept.empty() ? "nothing" : "GPU " + labels(waiter.kept),
                                           place, waiter.reason),
                              width);
}

std::vector<std::string> row(const ClaimStatus& claim, Time now) {
  std::string share = "whole";
  for (const HeldGpu& gpu : claim.gpus) {
    if (gpu.memory) share = format_size(*gpu.memory);
  }
  std::string purpose =
      claim.kind == ClaimKind::hold ? claim.owner.label.value_or("hold") : what(claim.owner);
  if (claim.until) purpose += ", " + time_left(*claim.until - now);
  if (claim.yields) purpose += ", yields";
  if (claim.parent) purpose += " in " + *claim.parent;
  return {claim.id,
          text::shorten(labels(claim.gpus), 16),
          share,
          text::shorten(claim.owner.user, 12),
          age(claim.since, now),
          purpose};
}

}  // namespace

std::string claims_table(const Status& status, std::size_t width) {
  std::string lines;
  if (!status.claims.empty()) {
    text::Rows rows{{"CLAIM", "GPU", "SHARE", "USER", "AGE", "FOR"}};
    for (const ClaimStatus& claim : status.claims) rows.push_back(row(claim, status.time));
    lines += "\n\n" + grid(rows, width);
  }
  if (status.queue.empty()) return lines;
  text::Rows rows{{"QUEUE", "WANTS", "USER", "WAITED", "FOR"}};
  std::string notes;
  for (const WaiterStatus& waiter : status.queue) {
    if (rows.size() > waiters_shown) break;
    notes += note_on_keeping(waiter, rows.size(), width);
    if (waiter.starts_by)
      notes += text::format("\n  waiter {} should start {}", rows.size(),
                            describe_wait(*waiter.starts_by - status.time));
    rows.push_back({std::to_string(rows.size()), waiter.wants, text::shorten(waiter.owner.user, 12),
                    age(waiter.since, status.time), what(waiter.owner) + (waiter.yields ? ", yields" : "")});
  }
  lines += "\n\n" + grid(rows, width);
  if (status.queue.size() > waiters_shown)
    lines += text::format("\n  and {} more", status.queue.size() - waiters_shown);
  return lines + notes;
}

std::string processes_table(const Status& status, std::size_t width) {
  text::Rows rows{{"GPU", "PID", "USER", "MEMORY", "AGE", "CLAIM", "COMMAND"}};
  const auto add = [&](const Device& device) {
    std::vector<Process> processes = device.processes;
    std::ranges::stable_sort(processes, std::greater(), &Process::memory);
    for (const Process& process : processes) {
      const auto claim = std::ranges::find(status.claims, process.claim, &ClaimStatus::id);
      rows.push_back(
          {label(device.index, device.slice), process.pid ? std::to_string(*process.pid) : "?",
           text::shorten(process.user.value_or("?"), 10), process.memory ? format_size(*process.memory) : "?",
           process.started ? age(*process.started, status.time) : "?",
           claim == status.claims.end() ? "-" : text::shorten(claim->owner.label.value_or(claim->id), 12),
           process.command.value_or(process.name.value_or("?"))});
    }
  };
  for (const Device& gpu : status.machine.devices) {
    if (gpu.slices.empty()) add(gpu);
    std::ranges::for_each(gpu.slices, add);
  }
  return rows.size() > 1 ? grid(rows, width) : "The driver lists no process.";
}

}  // namespace gpudibs::cli
