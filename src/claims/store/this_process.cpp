#include "claims/store/this_process.hpp"

#include <map>
#include <mutex>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "platform/environment.hpp"
#include "platform/per_process.hpp"
#include "platform/process.hpp"

namespace gpudibs::claims {
namespace {

/// A cache of users' names by uid, since looking one up may go over the network.
struct KnownUsers {
  std::mutex mutex;
  std::map<unsigned, std::string> names;
};

}  // namespace

std::string own_user() {
  const std::optional<std::string> chosen = platform::get_nonempty_env("GPUDIBS_USER");
  return chosen ? text::shorten(text::printable(*chosen), 64) : std::to_string(platform::own_uid());
}

std::string user_name_of(const std::string& user) {
  const std::optional<unsigned> uid = text::to_integer<unsigned>(user);
  if (!uid) return user.empty() ? "someone" : text::shorten(user, 32);
  auto& known = platform::per_process<KnownUsers>();
  const std::scoped_lock lock(known.mutex);
  std::string& name = known.names[*uid];
  if (name.empty()) name = platform::user_name(*uid);
  return name;
}

Requester own_requester(Purpose purpose) {
  return {purpose, own_user(), platform::get_nonempty_env("GPUDIBS_CLAIM").value_or(""),
          platform::identify_process(platform::own_pid())};
}

FindAncestry ancestry_on(const Machine& machine) {
  return [live = machine.origin == Origin::live](int pid) {
    return live && platform::is_local_gpu_process(pid) ? platform::ancestry_of(pid) : Ancestry();
  };
}

Descent descent_of(int pid) {
  Ancestry ancestry = platform::ancestry_of(pid);
  if (ancestry.empty()) return {};
  const bool in_container = ancestry.front().pid != pid;
  return {std::move(ancestry), platform::variable_of(pid, "GPUDIBS_CLAIM"), in_container};
}

}  // namespace gpudibs::claims
