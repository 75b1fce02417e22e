#include "select/topology.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace gpudibs {
namespace {

using Set = std::vector<std::size_t>;  // some GPUs, as their positions in the ranking

constexpr int nvlink_score = 100;
constexpr double exhaustive_limit = 20'000;  // with more sets than this, search greedily; 16 GPUs have fewer
constexpr std::size_t greedy_seeds = 72;

double combinations(std::size_t from, std::size_t taken) {
  double product = 1;
  for (std::size_t i = 1; i <= taken; ++i)
    product *= static_cast<double>(from - taken + i) / static_cast<double>(i);
  return product;
}

/// Scores a link between two GPUs: 100 for each NVLink, plus from 60 for one board down to 10 across CPUs.
/// Among AMD's XGMI links, a lower weight counts most, then a higher bandwidth, then the PCIe path.
int link_score(const Link& link) {
  int worth = std::min(link.nvlinks, 1000);  // the link's worth, as a number of NVLinks
  if (worth > 0) {
    worth += std::min(link.bandwidth.value_or(0) / 1000, 999);
    worth += 1000 * (255 - std::min(link.weight.value_or(255), 255));
  }
  return (nvlink_score * worth) + (link.pcie ? 60 - (10 * static_cast<int>(*link.pcie)) : 0);
}

class Search {
 public:
  Search(const DeviceList& ranked, const Request& request, const SelectContext& context)
      : size_(ranked.size()),
        scores_(size_ * size_),
        degrees_(size_),
        by_links_(!request.by),
        needs_nvlink_(request.nvlink) {
    std::map<int, std::size_t> positions;
    for (std::size_t at = 0; at < size_; ++at) {
      positions[ranked[at]->index] = at;
      ours_.push_back(context.on(*ranked[at]).ours ? 1 : 0);
      sound_.push_back(ranked[at]->warnings.empty() ? 1 : 0);
    }
    for (std::size_t at = 0; at < size_; ++at) {
      for (const Link& link : ranked[at]->links) {
        const auto peer = positions.find(link.peer);
        if (peer == positions.end() || peer->second == at) continue;
        // A hand-written snapshot may give a link from one end only.
        const long long value = std::max<long long>(link_score(link), score(at, peer->second));
        scores_[(at * size_) + peer->second] = scores_[(peer->second * size_) + at] = value;
      }
    }
    for (std::size_t at = 0; at < scores_.size(); ++at) degrees_[at / size_] += scores_[at];
  }

  Set best(std::size_t count) {
    if (combinations(size_, count) <= exhaustive_limit) {
      Set set;
      try_all(set, {}, count);
    } else {
      for (std::size_t seed = 0; seed < std::min(size_, greedy_seeds); ++seed) grow_from(seed, count);
    }
    std::ranges::sort(best_);
    return best_;
  }

 private:
  /// How good a set of GPUs is, as five numbers that are compared in order, with more being better: how many
  /// of its GPUs the requester already holds, how many have no warning, the score of the links within the
  /// set, the score of the links among the other GPUs, and how highly its GPUs rank.
  using Merit = std::array<long long, 5>;

  [[nodiscard]] long long score(std::size_t first, std::size_t second) const {
    return scores_[(first * size_) + second];
  }

  /// The merit of a set after adding the GPU `added`, whose links to the set's members score `gain`.
  [[nodiscard]] Merit with(const Merit& merit, std::size_t added, long long gain) const {
    const long long weight = by_links_ ? 1 : 0;
    return {merit[0] + ours_[added], merit[1] + sound_[added], merit[2] + (weight * gain),
            merit[3] - (weight * (degrees_[added] - gain)), merit[4] - static_cast<long long>(added)};
  }

  [[nodiscard]] bool joined_by_nvlink(Set set) const {
    std::size_t reached = 1;
    for (std::size_t from = 0; from < reached; ++from) {
      for (std::size_t to = reached; to < set.size(); ++to) {
        if (score(set[from], set[to]) >= nvlink_score) std::swap(set[to], set[reached++]);
      }
    }
    return reached == set.size();
  }

  void offer(const Set& set, const Merit& merit) {
    if ((!best_.empty() && merit <= best_merit_) || (needs_nvlink_ && !joined_by_nvlink(set))) return;
    best_ = set;
    best_merit_ = merit;
  }

  void try_all(Set& set, const Merit& merit, std::size_t count) {
    if (set.size() == count) {
      offer(set, merit);
      return;
    }
    for (std::size_t next = set.empty() ? 0 : set.back() + 1; next + count - set.size() <= size_; ++next) {
      long long gain = 0;
      for (const std::size_t member : set) gain += score(member, next);
      set.push_back(next);
      try_all(set, with(merit, next, gain), count);
      set.pop_back();
    }
  }

  void grow_from(std::size_t seed, std::size_t count) {
    Set set;
    Set rest(size_);
    for (std::size_t at = 0; at < size_; ++at) rest[at] = at;
    std::vector<long long> gains(size_);
    Merit merit{};
    const auto appeal = [&](std::size_t one) {
      return std::pair(needs_nvlink_ && gains[one] >= nvlink_score, with(merit, one, gains[one]));
    };
    while (set.size() < count) {
      const std::size_t next = set.empty() ? seed : std::ranges::max(rest, {}, appeal);
      merit = with(merit, next, gains[next]);
      set.push_back(next);
      std::erase(rest, next);
      for (const std::size_t other : rest) gains[other] += score(next, other);
    }
    offer(set, merit);
  }

  std::size_t size_;
  std::vector<long long> scores_;
  std::vector<long long> degrees_;
  std::vector<int> ours_;
  std::vector<int> sound_;
  bool by_links_;
  bool needs_nvlink_;
  Set best_;
  Merit best_merit_{};
};

}  // namespace

DeviceList best_connected(const DeviceList& ranked, std::size_t count, const Request& request,
                          const SelectContext& context) {
  const bool any_links = std::ranges::any_of(ranked, [](const Device* one) { return !one->links.empty(); });
  const bool links_matter = request.nvlink || (!request.by && any_links && count < ranked.size());
  if (count == 1 || !links_matter) return {ranked.begin(), ranked.begin() + static_cast<long>(count)};
  DeviceList chosen;
  if (!any_links) return chosen;
  for (const std::size_t at : Search(ranked, request, context).best(count)) chosen.push_back(ranked[at]);
  return chosen;
}

}  // namespace gpudibs
