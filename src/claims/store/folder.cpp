#include "claims/store/folder.hpp"

#include <filesystem>

#include "base/format.hpp"
#include "base/random.hpp"
#include "model/machine.hpp"
#include "platform/environment.hpp"
#include "platform/mounts.hpp"
#include "platform/path.hpp"
#include "platform/process.hpp"
#include "platform/system.hpp"

namespace gpudibs::claims {
namespace {

namespace fs = std::filesystem;
using platform::File;

/// Makes a folder and those above it, where they are missing, so that all can enter them whatever the umask.
std::error_code make_public_folders(const fs::path& path) {
  if (!path.has_relative_path() || platform::exists(path.string())) return {};
  std::error_code error = make_public_folders(path.parent_path());
  if (!error && fs::create_directory(path, error))
    fs::permissions(path, fs::perms{0755}, fs::perm_options::add, error);
  return error;
}

/// Makes the folder under another name and renames it, so that nobody sees it before its mode is set. The
/// rename can't replace a folder that another process has made meanwhile, since that folder is not empty.
void make_folder(const FolderLocation& location) {
  const std::string draft = location.path + '.' + random_id();
  std::error_code error =
      location.chosen ? make_public_folders(fs::path(draft).parent_path()) : std::error_code();
  if (!error) fs::create_directory(draft, error);
  if (error == std::errc::no_such_file_or_directory) return;
  if (error) throw folder_error(location, error);
  const File folder = File::open(draft, File::Mode::directory, File::Links::refuse);
  open_mutex(folder);
  error = folder.set_permissions(location.shared ? fs::perms{01777} : fs::perms{0700});
  if (!error) fs::rename(draft, location.path, error);
  if (!error) return;
  folder.remove_entry("mutex");
  fs::remove(draft, error);
}

std::string remedy_for(const FolderLocation& location, std::error_code error) {
  using std::errc;
  const bool forbidden = error == errc::permission_denied || error == errc::operation_not_permitted;
  if (forbidden && location.shared && platform::is_directory(location.path))
    return text::format("Have its owner run `chmod 1777 {}`", text::printable(location.path));
  if (error == errc::not_a_directory || error == errc::too_many_symbolic_link_levels)
    return "Have what stands in its place removed, or set GPUDIBS_DIR";
  if (platform::is_out_of_space(error)) return "Free some space there";
  if (error == errc::too_many_files_open) return "Raise `ulimit -n`";
  return "Set GPUDIBS_DIR to a local folder that all who share these GPUs can write";
}

}  // namespace

FolderLocation folder_for(const Machine& machine) {
  if (std::optional<std::string> chosen = platform::get_nonempty_env("GPUDIBS_DIR")) {
    while (chosen->size() > 1 && chosen->ends_with('/')) chosen->pop_back();
    return {.path = platform::absolute_path(*chosen), .chosen = true};
  }
  const std::string path = std::string(platform::shared_memory_folder()) + "/gpudibs";
  if (machine.origin == Origin::live) return {.path = path};
  std::string identity;
  for (const Device& gpu : machine.devices) identity += key_of(gpu) + gpu.name.value_or("");
  return {.path = text::format("{}-{}-{:016x}", path, platform::effective_uid(), text::hash(identity)),
          .shared = false};
}

FolderLocation queue_folder_in(const FolderLocation& claims_folder) {
  const std::string path = claims_folder.path + "/queue";
  const std::optional<platform::FileInfo> info = platform::link_info(path);
  const bool usable =
      !info || (info->type == fs::file_type::directory &&
                (!claims_folder.shared || (info->permissions & fs::perms::all) == fs::perms::all));
  return usable ? FolderLocation{.path = path, .shared = claims_folder.shared} : claims_folder;
}

File open_folder(const FolderLocation& location) {
  if (platform::why_unavailable(platform::Ability::claims)) return {};
  File folder = File::open(location.path, File::Mode::directory,
                           location.chosen ? File::Links::follow : File::Links::refuse);
  if (folder.error() == std::errc::no_such_file_or_directory) return folder;
  if (!folder) throw folder_error(location, folder.error());
  if (!location.shared && !folder.info().owned)
    throw folder_error(location, std::make_error_code(std::errc::operation_not_permitted));
  if (location.chosen && platform::has_untrusted_locks(folder)) {
    throw Error(
        text::format("the claims folder {} is on a network file system or FUSE, whose locks can't be trusted",
                     text::printable(location.path)),
        "Set GPUDIBS_DIR to a local folder");
  }
  return folder;
}

File create_folder(const FolderLocation& location) {
  platform::require(platform::Ability::claims);
  for (int tries = 1;; ++tries) {  // somebody may remove the folder at any step
    File folder = open_folder(location);
    const std::error_code error =
        folder ? platform::check_access(location.path, platform::Access::write) : folder.error();
    if (!error) return folder;
    if (error != std::errc::no_such_file_or_directory || tries == 10) throw folder_error(location, error);
    make_folder(location);
  }
}

std::pair<FolderLocation, File> create_queue_folder(const FolderLocation& claims_folder) {
  for (int tries = 1;; ++tries) {
    const File outer = create_folder(claims_folder);
    const FolderLocation location = queue_folder_in(claims_folder);
    try {
      return {location, create_folder(location)};
    } catch (const Error&) {
      if (!outer.info().deleted || tries == 10) throw;
    }
  }
}

File open_mutex(const File& folder) {
  if (const File fresh = folder.open_entry("mutex", File::Mode::create))
    static_cast<void>(fresh.set_permissions(fs::perms{0644}));
  return folder.open_entry("mutex", File::Mode::read);
}

Error folder_error(const FolderLocation& location, std::error_code error) {
  return Error(
      text::format("the claims folder {} can't be used: {}", text::printable(location.path), error.message()),
      remedy_for(location, error));
}

void throw_if_exhausted(const FolderLocation& location, std::error_code error) {
  if (error == std::errc::too_many_files_open || error == std::errc::too_many_files_open_in_system ||
      error == std::errc::not_enough_memory)
    throw folder_error(location, error);
}

}  // namespace gpudibs::claims
