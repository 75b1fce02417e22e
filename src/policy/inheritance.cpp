#include "policy/inheritance.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/strings.hpp"
#include "claims/store/this_process.hpp"
#include "model/machine.hpp"
#include "platform/environment.hpp"
#include "platform/process.hpp"

namespace gpudibs {
namespace {

constexpr const char* policy_variable = "GPUDIBS_DEVICE";

/// Lists words such as `gpu:1=GPU-…`: a policy, and the identity of the GPU that it led to. An ordinal would
/// not do, since a child may have another mask.
constexpr const char* choice_variable = "GPUDIBS_CHOICE";

std::vector<std::string> listed_choices() {
  const std::string list = platform::get_env(choice_variable).value_or("");
  const std::vector<std::string_view> words = text::words(list);
  return {words.begin(), words.end()};
}

const Device* allowed_gpu(const policy::Scene& scene, std::string_view key) {
  for (const Device* gpu : candidates(scene.machine())) {
    if (key_of(*gpu) == key && scene.allows(*gpu)) return gpu;
  }
  return nullptr;
}

}  // namespace

DevicePolicy policy::inherited_policy() {
  return with_context(policy_variable, [] {
    return parse_device_policy(platform::get_nonempty_env(policy_variable).value_or("gpu"));
  });
}

const Device* policy::inherited_choice(const DevicePolicy& policy, const Scene& scene) {
  for (std::string_view choice : listed_choices()) {
    if (text::take_until(choice, '=') == to_string(policy)) return allowed_gpu(scene, choice);
  }
  return nullptr;
}

std::vector<const Device*> policy::gpus_claimed_by_ancestor(const Scene& scene) {
  if (scene.state.claims.empty() || scene.machine().origin != Origin::live) return {};
  const claims::Requester self = claims::own_requester(claims::Purpose::auto_cuda);
  const Ancestry ancestry = platform::ancestry_of(platform::own_pid());
  // A job's own claim is left out: its mask already confines this process, which may take any of its GPUs.
  const std::set<const claims::Record*> of_job = claims::enclosing_claims(self.parent, scene.state.claims);
  const claims::Record* newest = nullptr;
  for (const claims::Record& claim : scene.state.claims) {
    if (!claim.process || !contains(ancestry, *claim.process) || claims::is_of_process(claim, self) ||
        of_job.contains(&claim))
      continue;
    if (newest == nullptr || claim.since > newest->since) newest = &claim;
  }
  std::vector<const Device*> gpus;
  if (newest == nullptr) return gpus;
  for (const claims::Share& share : newest->gpus) {
    if (const Device* gpu = allowed_gpu(scene, share.gpu)) gpus.push_back(gpu);
  }
  return gpus;
}

void policy::pass_on(const DevicePolicy& policy) {
  platform::set_env(policy_variable, to_string(policy));
  // What an ordinal meant to a parent process no longer counts.
  std::vector<std::string> choices = listed_choices();
  if (std::erase_if(choices, [](const std::string& one) {
        return text::contains(one.substr(0, one.find('=')), ":");
      }) > 0)
    platform::set_env(choice_variable, text::join(choices, " "));
}

void policy::pass_on_choice(const DevicePolicy& policy, const Device& gpu) {
  const std::string start = to_string(policy) + '=';
  std::vector<std::string> choices = listed_choices();
  std::erase_if(choices, [&](const std::string& one) { return one.starts_with(start); });
  choices.push_back(start + key_of(gpu));
  platform::set_env(choice_variable, text::join(choices, " "));
}

Environment device_policy_variables() {
  Environment variables;
  for (const char* name : {policy_variable, choice_variable}) {
    if (const std::optional<std::string> value = platform::get_env(name))
      variables.emplace_back(name, *value);
  }
  return variables;
}

}  // namespace gpudibs
