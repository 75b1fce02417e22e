#pragma once

#include <string>
#include <vector>

#include "claim/posting.hpp"
#include "gpudibs/decision.hpp"
#include "launch/journal.hpp"
#include "os/channel.hpp"

namespace gpudibs::launch {

/// A job, with all that its shepherd needs.
struct Charge {
  std::vector<std::string> command;
  Environment variables;
  Entry entry;  ///< its start
  os::Fd log;   ///< locked
  claims::Posting claim;
};

/// The parcel holds both locks until it is unpacked or dropped.
os::Parcel pack(Charge charge);
Charge unpack(os::Parcel parcel);

}  // namespace gpudibs::launch
