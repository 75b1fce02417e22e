#pragma once

#include "claims/queue/clock.hpp"
#include "supervisor/launcher.hpp"

namespace gpudibs::supervisor {

struct Rules {
  Seconds grace{};
  int retries = 0;
  /// Whether a job that gave way to another request queues again; false for a sweep's job, which the sweep
  /// itself queues again.
  bool requeues = false;
};

/// Takes a job from where `progress` stands to its end: wait, claim, start, watch, stop, record. This is the
/// one place that signals a job.
void supervise(Launcher& launcher, claims::Clock& clock, const Rules& rules, Progress& progress);

}  // namespace gpudibs::supervisor
