#include "jobs/job_environment.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "claims/store/record_file.hpp"
#include "platform/environment.hpp"
#include "platform/path.hpp"
#include "probe/probe.hpp"

namespace gpudibs::jobs {
namespace {

/// Settings that the user's own override.
Environment defaults_for(const claims::Record& claim) {
  Environment variables;
  if (const std::optional<Bytes> memory = claim.least_memory()) {
    // By default jax and TensorFlow take most of a GPU as they start.
    variables = {{"GPUDIBS_MEMORY", std::to_string(*memory)},
                 {"XLA_PYTHON_CLIENT_PREALLOCATE", "false"},
                 {"TF_FORCE_GPU_ALLOW_GROWTH", "true"}};
  }
  if (claim.port) variables.emplace_back("PET_MASTER_PORT", std::to_string(*claim.port));
  return variables;
}

}  // namespace

std::optional<std::string> source_for_child(const Options& options) {
  std::optional<std::string> source = saved_source(options);
  if (!source || source == demo_machine) return source;
  return source == "-" ? std::nullopt
                       : platform::real_path(*source);  // a pipe has none, and can't be read again
}

Environment claim_variables(const claims::Grant& grant, const Options& options) {
  const claims::RecordFile& claim = claims::file_of(*grant.claim);
  std::vector<std::string> uuids;
  for (const Picked& picked : grant.decision.picked) {
    if (picked.device.uuid) uuids.push_back(*picked.device.uuid);
  }
  Environment variables{{"GPUDIBS_CLAIM", claim.record().id}, {"GPUDIBS_UUIDS", text::join(uuids, ",")}};
  if (claim.location().chosen) variables.emplace_back("GPUDIBS_DIR", claim.location().path);
  if (const std::optional<std::string> site = platform::get_nonempty_env("GPUDIBS_SITE");
      site && !site->starts_with('/'))
    variables.emplace_back("GPUDIBS_SITE", platform::absolute_path(*site));
  if (const std::optional<std::string> source = source_for_child(options))
    variables.emplace_back("GPUDIBS_FROM", *source);

  const Environment inherited = grant.enclosing ? defaults_for(*grant.enclosing) : Environment();
  for (const auto& [name, value] : defaults_for(claim.record())) {
    const std::optional<std::string> set = platform::get_env(name.c_str());
    if (!set || std::ranges::count(inherited, std::pair(name, *set)) > 0) variables.emplace_back(name, value);
  }
  return variables;
}

Environment log_variables() {
  return platform::get_env("PYTHONUNBUFFERED") ? Environment() : Environment{{"PYTHONUNBUFFERED", "1"}};
}

Environment job_environment(const Decision& decision, Naming naming, const Environment& of_claim) {
  Environment variables = environment(decision, naming);
  variables.insert(variables.end(), of_claim.begin(), of_claim.end());
  return variables;
}

}  // namespace gpudibs::jobs
