#include "claims/usage/sum.hpp"

#include <algorithm>

#include "base/unicode.hpp"
#include "claims/record.hpp"

namespace gpudibs::claims {
namespace {

/// The sum of some claims' shares of one GPU.
struct Shares {
  std::int64_t thousandths = 0;
  double idle = 0;  ///< the part of `thousandths` that was idle, averaged over each claim's length

  [[nodiscard]] double idle_among(std::int64_t some) const {
    return thousandths > 0
               ? std::max(idle, 0.0) * static_cast<double>(some) / static_cast<double>(thousandths)
               : 0;
  }
};

}  // namespace

void UsageSum::add(const UsageEntry& entry) {
  using std::chrono::milliseconds;
  const std::int64_t start = std::max(entry.start, since_);
  const std::int64_t end = entry.start + entry.length;
  if (end < start) return;
  User& user = users_[entry.user];
  ++user.usage.claims;
  if (start == entry.start) {
    user.usage.waited += milliseconds(entry.waited);
    user.usage.longest_wait = std::max<Seconds>(user.usage.longest_wait, milliseconds(entry.waited));
  }
  // The log does not say when a claim was idle, so its idle time is spread evenly over its length.
  const double idle = std::min(
      static_cast<double>(entry.idle) / static_cast<double>(std::max<std::int64_t>(entry.length, 1)), 1.0);
  for (const auto& [gpu, thousandths] : entry.gpus) {
    std::vector<Change>& changes = user.by_gpu[gpu];
    changes.insert(changes.end(),
                   {{start, thousandths, entry.hold, idle}, {end, -thousandths, entry.hold, idle}});
  }
}

std::vector<UserUsage> UsageSum::finish() {
  std::vector<UserUsage> all;
  for (auto& [name, user] : users_) {
    UserUsage& usage = all.emplace_back(user.usage);
    usage.user = text::printable(name);
    for (auto& [gpu, changes] : user.by_gpu) {
      std::ranges::sort(changes, {}, &Change::time);
      std::int64_t last = 0;
      Shares holds;
      Shares jobs;
      for (const Change& change : changes) {
        const std::int64_t of_holds = std::clamp<std::int64_t>(holds.thousandths, 0, whole_gpu);
        const std::int64_t held = std::clamp<std::int64_t>(jobs.thousandths, of_holds, whole_gpu);
        usage.gpu_time += std::chrono::microseconds((change.time - last) * held);
        // A hold's idle time covers the jobs within it, so jobs add idle time only for their share beyond it.
        usage.idle_gpu_time += std::chrono::microseconds(change.time - last) *
                               (holds.idle_among(of_holds) + jobs.idle_among(held - of_holds));
        last = change.time;
        Shares& changed = change.hold ? holds : jobs;
        changed.thousandths += change.thousandths;
        changed.idle += change.thousandths * change.idle;
      }
    }
    usage.idle_gpu_time =
        std::min<Seconds>(std::chrono::round<std::chrono::milliseconds>(usage.idle_gpu_time), usage.gpu_time);
  }
  std::ranges::stable_sort(all, std::greater(), &UserUsage::gpu_time);
  return all;
}

}  // namespace gpudibs::claims
