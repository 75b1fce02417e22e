#pragma once

#include <string>

#include "gpudibs/background.hpp"
#include "platform/channel.hpp"

namespace gpudibs::jobs {

/// What a background job's supervisor is told. The environment and the working folder it inherits.
struct JobOrder {
  std::string id;
  Request request;
  Submission job;
  Options options;  ///< without callbacks
  std::string queue_key;
};

platform::Message to_message(const JobOrder& order);

/// Throws if the message is not one of those.
JobOrder order_from(const platform::Message& message);

}  // namespace gpudibs::jobs
