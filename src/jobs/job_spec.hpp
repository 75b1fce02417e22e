#pragma once

#include <string>
#include <vector>

#include "claims/store/record_file.hpp"
#include "gpudibs/decision.hpp"
#include "jobs/journal.hpp"
#include "platform/channel.hpp"

namespace gpudibs::jobs {

/// A job, with all that its supervisor needs.
struct JobSpec {
  std::vector<std::string> command;
  Environment variables;
  Entry entry;       ///< its start
  platform::Fd log;  ///< locked
  claims::RecordFile claim;
};

/// The parcel holds both locks until it is unpacked or dropped.
platform::Parcel pack(JobSpec charge);
JobSpec unpack(platform::Parcel parcel);

}  // namespace gpudibs::jobs
