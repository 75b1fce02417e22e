#pragma once

#include "claims/queue/clock.hpp"
#include "supervisor/launcher.hpp"

namespace gpudibs::supervisor {

struct Rules {
  Seconds grace{};
  int retries = 0;
  bool requeues = false;  ///< whether a job that yielded its GPUs waits again; a sweep requeues its own
};

/// Takes a job from where `progress` stands to its end: wait, claim, start, watch, stop, record. This is the
/// one place that signals a job.
void supervise(Launcher& launcher, claims::Clock& clock, const Rules& rules, Progress& progress);

}  // namespace gpudibs::supervisor
