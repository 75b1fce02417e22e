#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "gpudibs/errors.hpp"

namespace gpudibs::platform {

/// The libraries that gpudibs loads at run time. Their file names and folders differ between systems.
enum class KnownLibrary : std::uint8_t { nvml, cuda, expat, zlib, zstd, lz4, level_zero };

/// The library's file name on this system, such as `libcuda.so.1`.
const char* file_name(KnownLibrary library);

/// A shared library. It is never unloaded, because an abandoned thread may still be inside it.
class Library {
 public:
  static Library load(KnownLibrary known);
  static Library load(const std::string& path);

  /// A handle to the library if this process has already loaded it. This never loads one.
  static Library if_loaded(KnownLibrary known);

  explicit operator bool() const { return handle_ != nullptr; }

  /// Why the library could not be loaded. Empty if it was loaded, or is simply not installed.
  [[nodiscard]] const std::string& error() const { return error_; }

  /// The function `name`, or null if the library lacks it.
  template <class Function>
  [[nodiscard]] Function* function(const char* name) const {
    return reinterpret_cast<Function*>(symbol(name));
  }

  [[nodiscard]] void* symbol(const char* name) const;

  /// The path of the library file that defines the symbol `name`.
  [[nodiscard]] std::optional<std::string> file_of(const char* name) const;

 private:
  void* handle_ = nullptr;
  std::string error_;
};

/// An input can't be read, because expat or a decompressor is absent or broken.
class MissingLibrary : public InputError {
 public:
  using InputError::InputError;
};

void* required_symbol(KnownLibrary known, const char* name);

/// A function of expat or of a decompressor, which is loaded on first use. Throws MissingLibrary.
template <class Function>
Function* required_function(KnownLibrary known, const char* name) {
  return reinterpret_cast<Function*>(required_symbol(known, name));
}

}  // namespace gpudibs::platform
