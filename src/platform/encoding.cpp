#include "platform/encoding.hpp"

#include "gpudibs/errors.hpp"

namespace gpudibs::platform {

std::string decode_text(std::string bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    std::optional<std::string> converted = from_utf16(std::move(bytes));
    if (!converted) throw InputError("it starts as UTF-16, but is cut off or damaged", "Save it as UTF-8");
    bytes = std::move(*converted);
  }
  std::size_t kept = 0;
  for (std::size_t at = bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0; at < bytes.size(); ++at) {
    if (bytes[at] != '\r') {
      bytes[kept++] = bytes[at];
    } else if (bytes[at + 1] != '\n' && bytes[at + 1] != '\r') {
      bytes[kept++] = '\n';
    }
  }
  bytes.resize(kept);
  return bytes;
}

}  // namespace gpudibs::platform
