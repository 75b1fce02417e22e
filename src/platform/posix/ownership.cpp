#include "platform/ownership.hpp"

#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <set>

#include "platform/fork_guard.hpp"
#include "platform/path.hpp"
#include "platform/posix/native.hpp"
#include "platform/process.hpp"

namespace gpudibs::platform {
namespace {

/// Whether this process's group bears the user's name, and lists no other member.
bool has_private_group() {
  const std::string user = user_name(::geteuid());
  const ForkGuard guard;
  group entry{};
  group* found = nullptr;
  std::array<char, 4096> storage{};
  ::getgrgid_r(::getegid(), &entry, storage.data(), storage.size(), &found);
  if (found == nullptr || entry.gr_name != user) return false;
  return entry.gr_mem[0] == nullptr || (entry.gr_mem[0] == user && entry.gr_mem[1] == nullptr);
}

class Inspector {
 public:
  std::optional<std::string> check(const std::string& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) return std::nullopt;
    if (std::optional<std::string> found = check_way_to(absolute_path(path))) return found;
    return is_exposed(path, status) ? std::optional(resolved_path(path)) : std::nullopt;
  }

  std::optional<std::string> check_below(const std::string& folder,
                                         const std::function<bool(const std::string&)>& counts) {
    std::error_code error;
    for (const std::string& name : list_directory(folder, error)) {
      std::string path = folder;
      path.append("/").append(name);
      struct stat status{};
      if (!counts(path) || ::lstat(path.c_str(), &status) != 0) continue;
      if (is_exposed(path, status)) return path;
      const bool is_link = S_ISLNK(status.st_mode);
      std::optional<std::string> found = is_link ? check(path) : std::nullopt;
      if (!found && (S_ISDIR(status.st_mode) || (is_link && followed_.insert(resolved_path(path)).second)))
        found = check_below(path, counts);
      if (found) return found;
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] bool is_foreign(const struct stat& status) const {
    return status.st_uid != 0 && status.st_uid != user_;
  }

  bool is_exposed(const std::string& path, const struct stat& status) {
    if (is_foreign(status)) return true;
    if (S_ISLNK(status.st_mode)) return false;
    if ((status.st_mode & mode_t{S_IWOTH}) != 0) return true;
    if ((status.st_mode & mode_t{S_IWGRP}) == 0) return false;
    if (!private_group_) private_group_ = has_private_group();
    const bool own_group = status.st_gid == ::getegid() ? *private_group_ : status.st_gid == 0;
    return !own_group || has_access_list(path);
  }

  std::optional<std::string> check_way_to(const std::filesystem::path& path) {
    std::filesystem::path so_far;
    for (const std::filesystem::path& part : path) {
      so_far /= part;
      struct stat status{};
      if (::lstat(so_far.c_str(), &status) != 0) break;
      // In a sticky folder such as /tmp, others can add entries, but can't replace the one that leads on.
      const bool is_sticky = S_ISDIR(status.st_mode) && (status.st_mode & mode_t{S_ISVTX}) != 0;
      if (is_sticky ? is_foreign(status) : is_exposed(so_far, status)) return so_far;
      if (!S_ISLNK(status.st_mode)) continue;
      std::error_code error;
      if (auto found = check_way_to(so_far.parent_path() / read_symlink(so_far, error))) return found;
    }
    return std::nullopt;
  }

  uid_t user_ = ::geteuid();
  std::optional<bool> private_group_;
  std::set<std::string> followed_;  // the targets of the links that have been followed
};

}  // namespace

std::optional<std::string> writable_by_others(const std::string& path) {
  return Inspector().check(path);
}

std::optional<std::string> writable_by_others_in(const std::string& folder,
                                                 const std::function<bool(const std::string&)>& counts) {
  Inspector inspector;
  if (std::optional<std::string> found = inspector.check(folder)) return found;
  return inspector.check_below(folder, counts);
}

}  // namespace gpudibs::platform
