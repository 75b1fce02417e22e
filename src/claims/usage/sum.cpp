#include "claims/usage/sum.hpp"

#include <algorithm>

#include "base/unicode.hpp"
#include "claims/record.hpp"

namespace gpudibs::claims {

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
  // The log does not say when a claim was idle, so a claim that began before `since_` counts pro rata.
  const double part =
      static_cast<double>(end - start) / static_cast<double>(std::max<std::int64_t>(entry.length, 1));
  for (const auto& [gpu, thousandths] : entry.gpus) {
    user.usage.idle_gpu_time += milliseconds(entry.idle) * part * thousandths / whole_gpu;
    std::vector<Change>& changes = user.by_gpu[gpu];
    changes.insert(changes.end(), {{start, thousandths, entry.hold}, {end, -thousandths, entry.hold}});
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
      std::int64_t holds = 0;
      std::int64_t jobs = 0;
      for (const Change& change : changes) {
        const std::int64_t held = std::clamp<std::int64_t>(std::max(holds, jobs), 0, whole_gpu);
        usage.gpu_time += std::chrono::microseconds((change.time - last) * held);
        last = change.time;
        (change.hold ? holds : jobs) += change.thousandths;
      }
    }
    usage.idle_gpu_time = std::min(usage.idle_gpu_time, usage.gpu_time);
  }
  std::ranges::stable_sort(all, std::greater(), &UserUsage::gpu_time);
  return all;
}

}  // namespace gpudibs::claims
