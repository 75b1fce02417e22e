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

/// Why a device is passed over; nothing if it may be picked.
using Verdict = std::optional<Rejection>;

template <class... Arguments>
Rejection reject(Reason reason, fmt::format_string<const Arguments&...> pattern,
                 const Arguments&... arguments) {
  return {reason, text::format(pattern, arguments...)};
}

/// Why a device can't meet the request, or nothing if it can. A permanent reason, such as too little total
/// memory, is given before a temporary one, such as being busy.
Verdict judge(const Machine& machine, const Device& device, const Request& request,
              const SelectContext& context);

}  // namespace gpudibs
