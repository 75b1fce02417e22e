#pragma once

#include <string>
#include <vector>

#include "gpudibs/decision.hpp"
#include "jobs/journal.hpp"
#include "platform/channel.hpp"

namespace gpudibs::jobs {

/// A job for a supervisor to start.
struct JobSpec {
  std::vector<std::string> command;
  Environment variables;
  JournalEntry entry;  ///< of its start, from which that of its end is made
};

platform::Message to_message(const JobSpec& job);

/// Throws if the message is not one of those.
JobSpec job_from(const platform::Message& message);

}  // namespace gpudibs::jobs
