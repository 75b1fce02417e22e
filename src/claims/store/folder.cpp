#include "claims/store/folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <thread>

#include "base/format.hpp"
#include "model/machine.hpp"
#include "platform/deadline.hpp"
#include "platform/system.hpp"

namespace gpudibs::claims {
namespace {

constexpr const char* mutex_name = "mutex";

platform::Fd create_mutex(int directory, const std::string& name) {
  platform::Fd mutex(::openat(directory, name.c_str(), O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644));
  if (mutex) ::fchmod(mutex.get(), 0644);
  return mutex;
}

/// To take a claim that we failed to read for one that is not there would be unsafe.
void refuse_if_exhausted(const FolderLocation& place) {
  if (errno == EMFILE || errno == ENFILE || errno == ENOMEM) throw unusable(place, errno);
}

/// Built aside and moved into place, so that nobody meets it with the mode that a umask gave it. The move
/// can't replace a folder that a rival made, since that holds a mutex.
void make_folder(const FolderLocation& place) {
  std::string draft = place.path + ".XXXXXX";
  if (!platform::make_directories(platform::parent_of(place.path)) || ::mkdtemp(draft.data()) == nullptr)
    throw unusable(place, errno);
  const std::string mutex = draft + '/' + mutex_name;
  ::chmod(draft.c_str(), place.shared ? 01777 : 0700);
  create_mutex(AT_FDCWD, mutex);
  if (::rename(draft.c_str(), place.path.c_str()) == 0) return;
  ::unlink(mutex.c_str());
  ::rmdir(draft.c_str());
}

}  // namespace

FolderLocation folder_for(const Machine& machine) {
  if (std::optional<std::string> chosen = platform::setting("GPUDIBS_DIR")) {
    while (chosen->size() > 1 && chosen->ends_with('/')) chosen->pop_back();
    return {.path = platform::absolute_path(*chosen), .chosen = true};
  }
  const std::string path = std::string(platform::shared_memory_folder()) + "/gpudibs";
  if (machine.origin == Origin::live) return {.path = path};
  std::string identity;
  for (const Device& gpu : machine.devices) identity += key_of(gpu) + gpu.name.value_or("");
  return {.path = text::format("{}-{}-{:016x}", path, ::geteuid(), text::hash(identity)), .shared = false};
}

Error unusable(const FolderLocation& place, int error) {
  const std::string path = text::printable(place.path);
  std::string remedy = "Set GPUDIBS_DIR to a local folder that all who share these GPUs can write";
  if ((error == EACCES || error == EPERM) && place.shared && platform::is_directory(place.path))
    remedy = text::format("Have its owner run `chmod 1777 {}`", path);
  if (error == ENOTDIR || error == ELOOP)
    remedy = "Have what stands in its place removed, or set GPUDIBS_DIR";
  if (error == ENOSPC || error == EDQUOT) remedy = "Free some space there";
  if (error == EMFILE) remedy = "Raise `ulimit -n`";
  return Error{
      text::format("the claims folder {} can't be used: {}. {}", path, platform::error_text(error), remedy)};
}

std::optional<Folder> Folder::open(const FolderLocation& place) {
  platform::Fd directory = platform::above_standard(platform::Fd(
      ::open(place.path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC | (place.chosen ? 0 : O_NOFOLLOW))));
  if (!directory && errno == ENOENT) return std::nullopt;
  if (!directory) throw unusable(place, errno);
  struct stat info{};
  if (!place.shared && (::fstat(directory.get(), &info) != 0 || info.st_uid != ::geteuid()))
    throw unusable(place, EPERM);
  if (place.chosen && platform::is_network_file_system(directory.get())) {
    throw Error(
        text::format("the claims folder {} is on a network file system, whose locks and listings lag. Set "
                     "GPUDIBS_DIR to a local folder",
                     text::printable(place.path)));
  }
  return Folder(place, std::move(directory));
}

Folder Folder::create(const FolderLocation& place) {
  std::optional<Folder> folder = open(place);
  if (!folder) {
    make_folder(place);
    folder = open(place);
  }
  if (!folder) throw unusable(place, ENOENT);
  if (::faccessat(folder->descriptor(), ".", W_OK, 0) != 0) throw unusable(place, errno);
  return std::move(*folder);
}

void Folder::pack_into(platform::Parcel& parcel) && {
  parcel.words.insert(parcel.words.end(),
                      {place_.path, place_.shared ? "shared" : "", place_.chosen ? "chosen" : ""});
  parcel.files.push_back(std::move(directory_));
}

Folder Folder::unpack(platform::Parcel& parcel) {
  return {{.path = parcel.take_word(),
           .shared = !parcel.take_word().empty(),
           .chosen = !parcel.take_word().empty()},
          parcel.take_file()};
}

FolderLocation Folder::queue() const {
  struct stat info{};
  const bool junk = ::fstatat(descriptor(), "queue", &info, AT_SYMLINK_NOFOLLOW) == 0 &&
                    (!S_ISDIR(info.st_mode) || (place_.shared && (info.st_mode & 0777U) != 0777U));
  return junk ? place_ : FolderLocation{.path = place_.path + "/queue", .shared = place_.shared};
}

std::vector<std::string> Folder::names(std::size_t most) const {
  errno = 0;
  std::vector<std::string> found = platform::list_directory(place_.path, most);
  if (found.empty()) refuse_if_exhausted(place_);
  return found;
}

platform::Fd Folder::open_entry(const std::string& name) const {
  platform::Fd entry(
      ::openat(descriptor(), name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  if (!entry) refuse_if_exhausted(place_);
  return entry;
}

Turn::Turn(const Folder& folder, Seconds allowance) : mutex_(folder.open_entry(mutex_name)) {
  if (!mutex_) mutex_ = create_mutex(folder.descriptor(), mutex_name);
  if (!mutex_) mutex_ = folder.open_entry(mutex_name);
  const platform::Instant end = platform::after(allowance);
  for (std::chrono::microseconds pause(50); mutex_;
       pause = std::min(pause * 2, std::chrono::microseconds(4000))) {
    held_ = ::flock(mutex_.get(), LOCK_EX | LOCK_NB) == 0;
    if (held_ || errno != EWOULDBLOCK || platform::Clock::now() >= end) return;
    std::this_thread::sleep_for(pause);
  }
}

// Closing would not be enough if another thread has forked meanwhile.
Turn::~Turn() {
  if (held_) ::flock(mutex_.get(), LOCK_UN);
}

}  // namespace gpudibs::claims
