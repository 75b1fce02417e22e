#include "supervisor/scene.hpp"

#include <mutex>
#include <string>
#include <utility>

#include "claims/store/folder_store.hpp"
#include "claims/store/this_process.hpp"
#include "model/machine.hpp"
#include "platform/per_process.hpp"
#include "platform/process.hpp"
#include "probe/site.hpp"

namespace gpudibs::supervisor {
namespace {

struct LatestScene {
  std::mutex mutex;
  std::pair<Seconds, std::string> reading_and_folder;
  std::shared_ptr<const Scene> scene;
};

/// Fills in a GPU process's name and user, or clears its pid if no such process is running here. Returns
/// false if the pid belongs to another PID namespace.
bool identify(Process& process) {
  const int pid = std::exchange(process.pid, std::nullopt).value_or(0);
  if (!platform::is_local_gpu_process(pid)) return false;
  // Under hidepid, another user's process exists, and nothing more can be learnt of it.
  const std::optional<platform::ProcessInfo> info = platform::process_info(pid);
  if (info ? info->ended : pid <= 0 || !platform::process_exists(pid)) return true;
  process.pid = pid;
  if (info) process.name = info->name;
  if (const auto owner = platform::process_owner(pid))
    process.user = claims::user_name_of(std::to_string(*owner));
  return true;
}

std::optional<Site> site_if_sound() {
  try {
    return load_site({});
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::shared_ptr<const Scene> make_scene(const Reading& reading, const claims::FolderLocation& folder) {
  const auto scene = std::make_shared<Scene>();
  ProbeResult probed{reading.machine};
  scene->site = site_if_sound();
  apply_site(probed, scene->site.value_or(Site()));
  scene->machine = std::move(probed.machine);
  for (Device* gpu : candidates(scene->machine)) {
    for (Process& process : gpu->processes)
      scene->pids_are_certain = identify(process) && scene->pids_are_certain;
  }
  claims::FolderStore store(folder);
  scene->claims = claims::read_all(store, claims::RecordKind::claim);
  scene->sightings = claims::sight_processes(scene->machine, scene->claims, claims::descent_of);
  return scene;
}

}  // namespace

std::shared_ptr<const Scene> scene_at(const Reading& reading, const claims::FolderLocation& folder) {
  auto& latest = platform::per_process<LatestScene>();
  const std::scoped_lock lock(latest.mutex);
  const std::pair wanted(reading.began, folder.path);
  if (!latest.scene || latest.reading_and_folder != wanted) latest.scene = make_scene(reading, folder);
  latest.reading_and_folder = wanted;
  return latest.scene;
}

}  // namespace gpudibs::supervisor
