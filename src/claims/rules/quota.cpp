#include "claims/rules/quota.hpp"

#include <algorithm>
#include <map>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "select/room.hpp"

namespace gpudibs::claims {
namespace {

Records counted_claims(const std::string& user, const Records& claims) {
  Records own = claims;
  std::erase_if(own, [&](const Record& claim) {
    return claim.user != user || claim.yields || !scope_of(claim.parent, claims).empty();
  });
  return own;
}

/// How many thousandths of a GPU one user's claims hold. A job on a GPU that the user has also reserved with
/// `gpudibs hold` is not counted twice.
int thousandths_of(const Records& claims) {
  std::map<std::string_view, std::pair<int, int>> holds_and_jobs;
  for (const Record& claim : claims) {
    for (const Share& share : claim.gpus) {
      auto& [holds, jobs] = holds_and_jobs[share.gpu];
      (claim.kind == ClaimKind::hold ? holds : jobs) += share.thousandths;
    }
  }
  int sum = 0;
  for (const auto& [gpu, both] : holds_and_jobs)
    sum += std::min(std::max(both.first, both.second), whole_gpu);
  return sum;
}

bool has_quota(const ClaimRequest& wanted, const Records& claims) {
  return wanted.max_gpus && scope_of(wanted.requester.parent, claims).empty();
}

}  // namespace

bool is_within_quota(const ClaimRequest& wanted, const Record& claim, const Records& others) {
  if (!has_quota(wanted, others)) return true;
  Records own = counted_claims(wanted.requester.user, others);
  own.push_back(claim);
  return thousandths_of(own) <= wanted.max_gpus.value_or(0) * whole_gpu;
}

Decision select_within_quota(const ClaimRequest& wanted, const Machine& machine, const Records& claims,
                             const SelectContext& context) {
  Decision decision = select(machine, wanted.request, context);
  if (!has_quota(wanted, claims)) return decision;
  ClaimRequest fewer = wanted;
  fewer.is_port_free = nullptr;
  while (decision && !is_within_quota(wanted, record_for(fewer, decision, context, claims, {}), claims)) {
    fewer.request.count.most = static_cast<int>(decision.picked.size()) - 1;
    if (fewer.request.count.most < fewer.request.count.least) return {};
    decision = select(machine, fewer.request, context);
  }
  return decision;
}

std::optional<std::string> why_over_quota(const ClaimRequest& wanted, const Machine& machine,
                                          const Records& claims, Seconds now) {
  if (!has_quota(wanted, claims)) return std::nullopt;
  const Records own = counted_claims(wanted.requester.user, claims);
  const Machine emptied = as_if_empty(machine);
  const SelectContext context = context_for(wanted, emptied, own, now);
  if (!select(emptied, wanted.request, context) || select_within_quota(wanted, emptied, own, context))
    return std::nullopt;
  return text::format(
      "this site allows each user {} (max_gpus_per_user), and you hold {:g}; --yield does not count",
      text::count_of(static_cast<std::size_t>(wanted.max_gpus.value_or(0)), "GPU"),
      thousandths_of(own) / double{whole_gpu});
}

}  // namespace gpudibs::claims
