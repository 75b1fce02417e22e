#include "claims_table.hpp"

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

constexpr std::size_t waiters_shown = 10;

std::string age(Time since, Time now) {
  return format_duration(std::chrono::floor<std::chrono::seconds>(std::max(now - since, {})));
}

std::string what(const Owner& owner) {
  return owner.pid ? text::format("{} (pid {})", owner.command, *owner.pid) : owner.command;
}

std::vector<std::string> row(const ClaimStatus& claim, Time now) {
  std::vector<std::string> gpus;
  std::string share = "whole";
  for (const HeldGpu& gpu : claim.gpus) {
    gpus.push_back(gpu.index ? label(*gpu.index, gpu.slice) : "?");
    if (gpu.memory) share = format_size(*gpu.memory);
  }
  std::string purpose = what(claim.owner);
  if (claim.until) {
    purpose = text::format("hold, {} left",
                           format_duration(std::chrono::ceil<std::chrono::seconds>(*claim.until - now)));
  }
  if (claim.parent) purpose += " in " + *claim.parent;
  return {claim.id,
          text::shorten(text::join(gpus, ","), 16),
          share,
          text::shorten(claim.owner.user, 12),
          age(claim.since, now),
          purpose};
}

}  // namespace

std::string claims_table(const Status& status, std::size_t width) {
  std::string lines;
  if (!status.claims.empty()) {
    Rows rows{{"CLAIM", "GPU", "SHARE", "USER", "AGE", "FOR"}};
    for (const ClaimStatus& claim : status.claims) rows.push_back(row(claim, status.time));
    lines += "\n\n" + grid(rows, width);
  }
  if (status.queue.empty()) return lines;
  Rows rows{{"QUEUE", "WANTS", "USER", "WAITED", "FOR"}};
  for (const WaiterStatus& waiter : status.queue) {
    if (rows.size() > waiters_shown) break;
    rows.push_back({std::to_string(rows.size()), waiter.wants, text::shorten(waiter.owner.user, 12),
                    age(waiter.since, status.time), what(waiter.owner)});
  }
  lines += "\n\n" + grid(rows, width);
  if (status.queue.size() > waiters_shown)
    lines += text::format("\n  and {} more", status.queue.size() - waiters_shown);
  return lines;
}

}  // namespace gpudibs::cli
