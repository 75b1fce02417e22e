#pragma once

#include <initializer_list>
#include <optional>
#include <string>

namespace gpudibs::platform {

/// A shared library. It is never unloaded, because an abandoned thread may still be inside it.
class Library {
 public:
  /// Loads the first of `names` that can be.
  static Library load(std::initializer_list<const char*> names);

  /// The library if this process has it loaded already.
  static Library if_loaded(const char* name);

  explicit operator bool() const { return handle_ != nullptr; }

  /// The loader's complaint about the first name.
  [[nodiscard]] const std::string& error() const { return error_; }

  /// Sets `function` to the symbol, or to null.
  template <class Function>
  void bind(Function*& function, const char* name) const {
    function = reinterpret_cast<Function*>(symbol(name));
  }

  [[nodiscard]] void* symbol(const char* name) const;

  /// The file that holds a symbol.
  [[nodiscard]] std::optional<std::string> file_of(const char* name) const;

 private:
  void* handle_ = nullptr;
  std::string error_;
};

}  // namespace gpudibs::platform
