#define FMT_HEADER_ONLY

#include "base/format.hpp"

#include <fmt/format.h>

namespace gpudibs::text {

std::string render(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

}  // namespace gpudibs::text
