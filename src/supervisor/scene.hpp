#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "claims/rules/trespass.hpp"
#include "claims/store/folder.hpp"
#include "model/site.hpp"
#include "supervisor/poller.hpp"

namespace gpudibs::supervisor {

/// Who was on each GPU at one reading, and the claims and house rules just after it.
struct Scene {
  Machine machine;           ///< a process keeps its pid only if that names a live process here
  std::optional<Site> site;  ///< absent if the site file is broken
  claims::Records claims;
  std::vector<claims::Sighting> sightings;
  bool pids_are_certain = true;  ///< false if the driver may give the pids of another namespace
};

/// The scene at `reading`, which a process works out once for all its claims. Throws Error if the claims
/// can't be read.
std::shared_ptr<const Scene> scene_at(const Reading& reading, const claims::FolderLocation& folder);

}  // namespace gpudibs::supervisor
