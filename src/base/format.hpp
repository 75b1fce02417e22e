#pragma once

// Only fmt's small header is included everywhere; its formatting engine is compiled once, in format.cpp.
#if __has_include(<fmt/base.h>)
#include <fmt/base.h>
#else
#include <fmt/core.h>
#endif

#include <string>

namespace gpudibs::text {

std::string render(fmt::string_view pattern, fmt::format_args arguments);

template <class... Arguments>
std::string format(fmt::format_string<const Arguments&...> pattern, const Arguments&... arguments) {
#if FMT_VERSION >= 110100
  return render(pattern.get(), fmt::make_format_args(arguments...));
#else
  return render(pattern, fmt::make_format_args(arguments...));
#endif
}

}  // namespace gpudibs::text
