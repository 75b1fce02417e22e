#include "platform/library.hpp"

#include <dlfcn.h>

#include <array>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "platform/fork_guard.hpp"

namespace gpudibs::platform {

const char* file_name(KnownLibrary library) {
#ifdef __APPLE__
  constexpr std::array names{"libnvidia-ml.so.1", "libcuda.so.1",   "libexpat.1.dylib", "libz.1.dylib",
                             "libzstd.1.dylib",   "liblz4.1.dylib", "libze_loader.so.1"};
#else
  constexpr std::array names{"libnvidia-ml.so.1", "libcuda.so.1", "libexpat.so.1",    "libz.so.1",
                             "libzstd.so.1",      "liblz4.so.1",  "libze_loader.so.1"};
#endif
  return names.at(static_cast<std::size_t>(library));
}

Library Library::load(KnownLibrary known) {
  Library usual = load(file_name(known));
  if (usual || (known != KnownLibrary::nvml && known != KnownLibrary::cuda)) return usual;
  const Library in_wsl = load(std::string("/usr/lib/wsl/lib/") + file_name(known));
  return in_wsl ? in_wsl : usual;
}

Library Library::load(const std::string& path) {
  const ForkGuard guard;
  Library library;
  library.handle_ = ::dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  const char* error = library ? nullptr : ::dlerror();
  // A missing file is not reported as an error. These are glibc's words for one, and macOS's.
  if (error != nullptr && !text::contains(error, path + ": cannot open") &&
      !text::contains(error, "(no such file)"))
    library.error_ = text::printable(error);
  return library;
}

Library Library::if_loaded(KnownLibrary known) {
  Library library;
  const ForkGuard guard;
  library.handle_ = ::dlopen(file_name(known), RTLD_LAZY | RTLD_LOCAL | RTLD_NOLOAD);
  return library;
}

void* Library::symbol(const char* name) const {
  const ForkGuard guard;
  return handle_ == nullptr ? nullptr : ::dlsym(handle_, name);
}

std::optional<std::string> Library::file_of(const char* name) const {
  const ForkGuard guard;
  Dl_info info{};
  const void* address = symbol(name);
  if (address == nullptr || ::dladdr(address, &info) == 0 || info.dli_fname == nullptr) return std::nullopt;
  return text::printable(info.dli_fname);
}

}  // namespace gpudibs::platform
