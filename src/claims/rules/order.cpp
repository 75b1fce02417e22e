#include "claims/rules/order.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "claims/rules/accounting.hpp"

namespace gpudibs::claims {

void order_heads(Records& heads, const Records& claims, Time time) {
  std::map<std::pair<std::string, std::string>, std::set<std::string_view>> held;  // by user and scope
  for (const Record& claim : claims) {
    auto& gpus = held[{claim.user, scope_of(claim.parent, claims)}];
    for (const Share& share : claim.gpus) gpus.insert(share.gpu);
  }
  std::ranges::sort(heads, {}, [&](const Record& head) {
    const auto hours = std::chrono::duration_cast<std::chrono::hours>(time - head.since).count();
    return std::tuple(std::ssize(held[{head.user, scope_of(head.parent, claims)}]) - hours, head.since,
                      head.id);
  });
}

void keep_gpus_for(ClaimsByGpu& by_gpu, const Records& ahead, const Records& claims) {
  std::map<std::string, int> load;
  for (const Record& claim : claims) {
    for (const Share& share : claim.gpus) load[share.gpu] += claim.kind == ClaimKind::hold ? 0 : 1;
  }
  for (const Record& head : ahead) {
    std::vector<std::string> gpus;
    for (const Share& share : head.gpus) {
      if (!by_gpu[share.gpu].kept_for) gpus.push_back(share.gpu);
    }
    // Nothing new starts on a GPU that is kept, so its load only falls, and the choice settles.
    std::ranges::stable_sort(gpus, {}, [&](const std::string& gpu) { return load[gpu]; });
    gpus.resize(std::min(gpus.size(), static_cast<std::size_t>(head.count)));
    for (const std::string& gpu : gpus) by_gpu[gpu].kept_for = holder_label(head);
  }
}

Records heads_before(const Record& own, Records heads, const Records& claims, Time time) {
  const std::string scope = scope_of(own.parent, claims);
  std::erase_if(
      heads, [&](const Record& head) { return head.id == own.id || scope_of(head.parent, claims) != scope; });
  heads.push_back(own);
  order_heads(heads, claims, time);
  heads.erase(std::ranges::find(heads, own.id, &Record::id), heads.end());
  return heads;
}

Records interleave(const std::vector<Records>& queues, const Records& claims, Time time) {
  Records waiters;
  for (std::size_t position = 0;; ++position) {
    Records round;
    for (const Records& queue : queues) {
      if (position < queue.size()) round.push_back(queue[position]);
    }
    if (round.empty()) return waiters;
    order_heads(round, claims, time);
    waiters.insert(waiters.end(), round.begin(), round.end());
  }
}

}  // namespace gpudibs::claims
