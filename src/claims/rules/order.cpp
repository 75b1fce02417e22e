#include "claims/rules/order.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "claims/rules/accounting.hpp"

namespace gpudibs::claims {

void order_fronts(Records& fronts, const Records& claims, Time time) {
  std::map<std::pair<std::string, std::string>, std::set<std::string_view>> held;  // by user and scope
  for (const Record& claim : claims) {
    auto& gpus = held[{claim.user, scope_of(claim.parent, claims)}];
    for (const Share& share : claim.gpus) gpus.insert(share.gpu);
  }
  std::ranges::sort(fronts, {}, [&](const Record& front) {
    const auto hours = std::chrono::duration_cast<std::chrono::hours>(time - front.since).count();
    return std::tuple(std::ssize(held[{front.user, scope_of(front.parent, claims)}]) - hours, front.since,
                      front.id);
  });
}

void earmark(ClaimsByGpu& by_gpu, const Records& ahead, const Records& claims) {
  std::map<std::string, int> load;
  for (const Record& claim : claims) {
    for (const Share& share : claim.gpus) load[share.gpu] += claim.kind == ClaimKind::hold ? 0 : 1;
  }
  for (const Record& front : ahead) {
    std::vector<std::string> gpus;
    for (const Share& share : front.gpus) {
      if (!by_gpu[share.gpu].kept_for) gpus.push_back(share.gpu);
    }
    // Nothing new starts on an earmarked GPU, so its load only falls, and the choice settles.
    std::ranges::stable_sort(gpus, {}, [&](const std::string& gpu) { return load[gpu]; });
    gpus.resize(std::min(gpus.size(), static_cast<std::size_t>(front.count)));
    for (const std::string& gpu : gpus) by_gpu[gpu].kept_for = holder_label(front);
  }
}

}  // namespace gpudibs::claims
