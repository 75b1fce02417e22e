#pragma once

#include <optional>
#include <string>

#include "select/select.hpp"

namespace gpudibs {

struct Rejection {
  Reason reason;
  std::string detail;
};

/// The first thing that keeps one device from meeting the request. What waiting can't change comes first.
std::optional<Rejection> judge(const Machine& machine, const Device& device, const Request& request,
                               const SelectContext& context);

}  // namespace gpudibs
