#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gpudibs::platform {

/// Owns a file descriptor.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int descriptor) : descriptor_(descriptor) {}
  Fd(Fd&& other) noexcept : descriptor_(other.release()) {}
  Fd& operator=(Fd&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  Fd(const Fd&) = delete;
  Fd& operator=(const Fd&) = delete;
  ~Fd();

  [[nodiscard]] int get() const { return descriptor_; }
  int release() { return std::exchange(descriptor_, -1); }
  explicit operator bool() const { return descriptor_ >= 0; }

 private:
  int descriptor_ = -1;
};

/// Moves a descriptor off 0, 1 and 2, where it lands if the caller has closed those.
Fd above_standard(Fd file);

/// Owns a descriptor from a call that can't make it close on exec. It then does, and is above standard error.
Fd adopt(int descriptor);

std::string error_text(int error = errno);

/// Reads to the end, or until it has more than `limit` bytes. On failure errno says why.
std::optional<std::string> read_all(int descriptor, std::size_t limit);

/// The same for a small file, such as those of /proc and /sys.
std::optional<std::string> read_file(const std::string& path, std::size_t limit = 1U << 20U);

/// On failure errno says why.
[[nodiscard]] bool write_all(int descriptor, std::string_view data);

/// Creates or replaces a file. On failure errno says why.
[[nodiscard]] bool write_file(const std::string& path, std::string_view data);

bool exists(const std::string& path);
bool is_directory(const std::string& path);

/// Absolute, with links resolved.
std::optional<std::string> real_path(const std::string& path);

/// Against the working directory. The path need not exist.
std::string absolute_path(const std::string& path);

/// As `mkdir -p`. On failure errno says why.
bool make_directories(const std::string& path);

/// The names in a folder, in no order; none if it can't be read.
std::vector<std::string> list_directory(const std::string& path, std::size_t most = SIZE_MAX);

std::string_view base_name(std::string_view path);

/// All but the last part; `.` if there is only one.
std::string parent_of(std::string_view path);

/// A variable's value. Set but empty is not unset.
std::optional<std::string> variable(const char* name);

/// A variable that configures something, for which empty means unset.
std::optional<std::string> setting(const char* name);

/// `path`, given without its leading slash, under GPUDIBS_SYSROOT.
std::string system_path(std::string_view path);

/// The paths of a folder's entries whose names start with `prefix`, sorted.
std::vector<std::string> entries_of(const std::string& folder, std::string_view prefix = "");

}  // namespace gpudibs::platform
