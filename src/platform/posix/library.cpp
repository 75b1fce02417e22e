#include "platform/library.hpp"

#include <dlfcn.h>

#include "base/unicode.hpp"
#include "platform/fork_guard.hpp"

namespace gpudibs::platform {

Library Library::load(std::initializer_list<const char*> names) {
  const ForkGuard guard;
  Library library;
  for (const char* name : names) {
    library.handle_ = ::dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    if (library) break;
    const char* error = ::dlerror();
    if (library.error_.empty() && error != nullptr) library.error_ = text::printable(error);
  }
  return library;
}

Library Library::if_loaded(const char* name) {
  Library library;
  const ForkGuard guard;
  library.handle_ = ::dlopen(name, RTLD_LAZY | RTLD_LOCAL | RTLD_NOLOAD);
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
