#include "claims/rules/ports.hpp"

#include <set>

#include "base/random.hpp"

namespace gpudibs::claims {

std::optional<int> choose_port(const std::string& scope, const Records& claims,
                               const std::function<bool(int)>& is_free) {
  const std::set<const Record*> enclosing = enclosing_claims(scope, claims);
  std::set<int> taken;
  for (const Record& claim : claims) {
    if (claim.kind != ClaimKind::hold && !enclosing.contains(&claim))
      taken.insert(claim.port.value_or(torchrun_port));
  }
  const std::optional<int> inherited = enclosing.empty() ? std::nullopt : find_record(claims, scope)->port;
  const auto will_do = [&](int port) { return !taken.contains(port) && is_free(port); };
  if (will_do(inherited.value_or(torchrun_port))) return inherited;
  for (int tries = 0; tries < 100; ++tries) {
    // Ports 20000 to 28999 lie below the ephemeral range, from which the system assigns ports itself.
    const int port = 20000 + static_cast<int>(random_below(9000));
    if (will_do(port)) return port;
  }
  return inherited;
}

}  // namespace gpudibs::claims
