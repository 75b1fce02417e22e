#include "claims/rules/order.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "claims/rules/accounting.hpp"

namespace gpudibs::claims {

void order_heads(Records& heads, const Records& claims, Seconds now) {
  using UserInScope = std::pair<std::string, std::string>;
  std::map<std::pair<UserInScope, std::string_view>, int> by_gpu;
  for (const Record& claim : claims) {
    const UserInScope user{claim.user, scope_of(claim.parent, claims)};
    for (const Share& share : claim.gpus) by_gpu[{user, share.gpu}] += claim.yields ? 0 : share.thousandths;
  }
  std::map<UserInScope, std::int64_t> held;
  // A user may have both a job and a `gpudibs hold` on one GPU, so count each GPU at most once.
  for (const auto& [key, thousandths] : by_gpu) held[key.first] += std::min(thousandths, whole_gpu);

  std::ranges::sort(heads, {}, [&](const Record& head) {
    const auto hours = std::chrono::duration_cast<std::chrono::hours>(now - head.since).count();
    return std::tuple(head.yields, head.passing,
                      held[{head.user, scope_of(head.parent, claims)}] - (hours * whole_gpu), head.since,
                      head.id);
  });
}

Records heads_before(const Record& own, Records heads, const Records& claims, Seconds now) {
  const std::string scope = scope_of(own.parent, claims);
  std::erase_if(
      heads, [&](const Record& head) { return head.id == own.id || scope_of(head.parent, claims) != scope; });
  heads.push_back(own);
  order_heads(heads, claims, now);
  heads.erase(std::ranges::find(heads, own.id, &Record::id), heads.end());
  return heads;
}

Records interleave(const std::map<std::string, Records>& queues, const Records& claims, Seconds now) {
  Records waiters;
  for (std::size_t position = 0;; ++position) {
    Records round;
    for (const auto& [key, queue] : queues) {
      if (position < queue.size()) round.push_back(queue[position]);
    }
    if (round.empty()) return waiters;
    order_heads(round, claims, now);
    waiters.insert(waiters.end(), round.begin(), round.end());
  }
}

}  // namespace gpudibs::claims
