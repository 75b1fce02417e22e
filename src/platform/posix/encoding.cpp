#include "platform/encoding.hpp"

#include <iconv.h>

#include <cstdint>
#include <memory>
#include <type_traits>

#include "gpudibs/errors.hpp"
#include "platform/fork_guard.hpp"

namespace gpudibs::platform {

std::optional<std::string> from_utf16(std::string bytes) {
  const ForkGuard guard;  // iconv_open loads a library, under the loader's lock
  iconv_t converter = ::iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    throw InputError("it is UTF-16, which this system's iconv does not convert", "Save it as UTF-8");
  const std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)> closer(converter, ::iconv_close);
  std::string text(bytes.size() / 2 * 3, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  ::iconv(converter, &in, &in_left, &out, &out_left);
  if (in_left > 0) return std::nullopt;
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace gpudibs::platform
