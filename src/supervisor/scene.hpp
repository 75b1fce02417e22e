#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "claims/rules/trespass.hpp"
#include "claims/store/folder.hpp"
#include "model/site.hpp"
#include "supervisor/poller.hpp"

namespace gpudibs::supervisor {

/// Who was on each GPU at one reading of the driver, with the claims and the site's settings just after it.
struct Scene {
  /// A GPU process's pid is cleared unless it names a live process in our PID namespace.
  Machine machine;
  std::optional<Site> site;  ///< absent if the site file is broken
  claims::Records claims;
  std::vector<claims::Sighting> sightings;
  bool pids_are_certain = true;  ///< false if the driver may give the pids of another namespace
};

/// Who was on each GPU at `reading`. The result is cached, so all of a process's claims share it. Throws
/// Error if the claims can't be read.
std::shared_ptr<const Scene> scene_at(const Reading& reading, const claims::FolderLocation& folder);

}  // namespace gpudibs::supervisor
