#include "jobs/job_environment.hpp"

#include "base/strings.hpp"
#include "platform/path.hpp"
#include "probe/probe.hpp"

namespace gpudibs::jobs {

Environment inherited_settings(const claims::FolderLocation& folder, const Options& options) {
  Environment settings;
  if (folder.chosen) settings.emplace_back("GPUDIBS_DIR", folder.path);
  const std::optional<std::string> source = saved_source(options);
  if (source == demo_machine) {
    settings.emplace_back("GPUDIBS_FROM", demo_machine);
  } else if (source && source != "-") {
    // A pipe has no real path, and can't be read again.
    if (const std::optional<std::string> path = platform::real_path(*source))
      settings.emplace_back("GPUDIBS_FROM", *path);
  }
  return settings;
}

Environment job_environment(const Decision& decision, const std::string& claim_id, Naming naming,
                            const Environment& inherited) {
  Environment variables = environment(decision, naming);
  std::vector<std::string> uuids;
  for (const Picked& picked : decision.picked) {
    if (picked.device.uuid) uuids.push_back(*picked.device.uuid);
  }
  variables.emplace_back("GPUDIBS_CLAIM", claim_id);
  variables.emplace_back("GPUDIBS_UUIDS", text::join(uuids, ","));
  variables.insert(variables.end(), inherited.begin(), inherited.end());
  return variables;
}

}  // namespace gpudibs::jobs
