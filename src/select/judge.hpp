#pragma once

#include <optional>
#include <string>

#include "select/select.hpp"

namespace gpudibs {

struct Rejection {
  Reason reason;
  std::string detail;
};

/// Why a device can't meet the request, or nothing if it can. Lasting reasons come before passing ones.
std::optional<Rejection> judge(const Machine& machine, const Device& device, const Request& request,
                               const SelectContext& context);

}  // namespace gpudibs
