#include "platform/encoding.hpp"

#include <iconv.h>

#include <cerrno>
#include <cstdint>
#include <memory>
#include <type_traits>

#include "gpudibs/errors.hpp"
#include "platform/fork_guard.hpp"

namespace gpudibs::platform {
namespace {

std::string from_utf16(std::string& bytes) {
  constexpr const char* remedy = "Save it as UTF-8";
  const ForkGuard guard;  // iconv loads a library
  iconv_t converter = ::iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    throw InputError("it is UTF-16, which this system's iconv does not convert", remedy);
  const std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)> closer(converter, ::iconv_close);
  std::string text(bytes.size() / 2 * 3, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  ::iconv(converter, &in, &in_left, &out, &out_left);
  if (in_left > 0) throw InputError("it starts as UTF-16, but is cut off or damaged", remedy);
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace

std::string decode_text(std::string bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) bytes = from_utf16(bytes);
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
