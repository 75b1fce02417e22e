#define FMT_HEADER_ONLY
#define FMT_STATIC_THOUSANDS_SEPARATOR ','  // these two leave out locales
#define FMT_USE_LOCALE 0

#include "base/format.hpp"

#include <fmt/format.h>

namespace gpudibs::text {

std::string render(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

}  // namespace gpudibs::text
