#pragma once

#include <optional>
#include <string>

#include "base/format.hpp"
#include "select/select.hpp"

namespace gpudibs {

struct Rejection {
  Reason reason;
  std::string detail;
};

template <class... Arguments>
Rejection reject(Reason reason, fmt::format_string<const Arguments&...> pattern,
                 const Arguments&... arguments) {
  return {reason, text::format(pattern, arguments...)};
}

/// Why a device can't meet the request, or nothing if it can. Lasting reasons come before passing ones.
std::optional<Rejection> judge(const Machine& machine, const Device& device, const Request& request,
                               const SelectContext& context);

}  // namespace gpudibs
