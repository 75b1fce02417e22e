#include "supervisor/job_environment.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "claims/store/record_file.hpp"
#include "platform/environment.hpp"
#include "platform/path.hpp"
#include "probe/probe.hpp"

namespace gpudibs::supervisor {
namespace {

/// Variables that keep frameworks to a claim's memory and port. A value that the user has set overrides them.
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
                       : platform::real_path(*source);  // a pipe has no real path, and can't be read again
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

Environment record_variables(const std::string& id, const JobSpec& spec) {
  Environment variables{{"GPUDIBS_JOB", id}, {"GPUDIBS_JOB_DIR", spec.dir}, {"GPUDIBS_RESULT", spec.result}};
  if (!platform::get_env("PYTHONUNBUFFERED")) variables.emplace_back("PYTHONUNBUFFERED", "1");
  return variables;
}

// GPUDIBS_OUTER lists `NAME=value`, or just `NAME` for a variable that was unset, between semicolons.
Changes outer_environment() {
  const std::string outer = platform::get_env("GPUDIBS_OUTER").value_or("");
  Changes changes;
  for (std::string_view item : text::words(outer, ";")) {
    const bool was_set = text::contains(item, "=");
    const std::string name(text::take_until(item, '='));
    changes.emplace_back(name, was_set ? std::optional<std::string>(item) : std::nullopt);
  }
  return changes;
}

Environment remembering_outer(Environment variables) {
  Changes outer = outer_environment();
  for (const auto& [name, value] : variables) {
    const bool only_says_where = name == "GPUDIBS_DIR" || name == "GPUDIBS_SITE" || name == "GPUDIBS_FROM";
    if (!only_says_where && std::ranges::count(outer, name, &Changes::value_type::first) == 0)
      outer.emplace_back(name, platform::get_env(name.c_str()));
  }
  std::vector<std::string> items;
  for (const auto& [name, value] : outer) items.push_back(value ? name + '=' + *value : name);
  variables.emplace_back("GPUDIBS_OUTER", text::join(items, ";"));
  return variables;
}

Environment job_environment(const Decision& decision, Naming naming, const Environment& of_claim) {
  Environment variables = environment(decision, naming);
  variables.insert(variables.end(), of_claim.begin(), of_claim.end());
  return variables;
}

}  // namespace gpudibs::supervisor
