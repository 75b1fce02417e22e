#include "sweep/folder.hpp"

#include <thread>

#include "base/errors.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "json/stored.hpp"
#include "platform/lock.hpp"
#include "platform/path.hpp"

namespace gpudibs::sweeps {

using platform::File;

Error cannot_write(const std::string& path, std::error_code error) {
  return Error(jobs::cannot_write(path, error).cause(),
               platform::is_out_of_space(error) ? "Free some space, and run the sweep again to resume it"
                                                : "Choose another --out");
}

Folder Folder::open(const std::string& path) {
  if (!platform::exists(path + "/journal"))
    throw InputError(text::printable(path) + " is not a sweep's folder: it has no journal");
  return {File::open(path, File::Mode::directory), path};
}

Folder Folder::create(const std::string& path) {
  for (const char* part : {"/logs", "/results", "/running", "/lists"}) {
    if (const std::error_code error = platform::make_directories(path + part))
      throw cannot_write(path, error);
  }
  return {File::open(path, File::Mode::directory), path};
}

std::string Folder::name() const {
  return platform::real_path(name_) == path() ? name_ : path();
}

std::string Folder::path(std::string_view part) const {
  const std::optional<std::string> now = directory_.path();
  return (now ? *now : platform::absolute_path(name_)) + std::string(part);
}

std::string Folder::record_path(std::uint64_t key) const {
  return path(text::format("/running/{:016x}.job", key));
}

std::map<std::uint64_t, jobs::JobFile> Folder::records() const {
  std::map<std::uint64_t, jobs::JobFile> found;
  for (const std::string& entry : platform::entries_of(path("/running"))) {
    const auto key = text::to_integer<std::uint64_t>(platform::base_name(entry).substr(0, 16), 16);
    if (!key || !entry.ends_with(".job")) continue;
    // Only its owner can read a running job's state file, so other users see only the jobs that have ended.
    if (File file = File::open(entry, File::Mode::read)) found.emplace(*key, std::move(file));
  }
  return found;
}

File Folder::lock() const {
  File lock = File::open(path("/lock"), File::Mode::append);
  if (!lock) throw cannot_write(name(), lock.error());
  // A process that a killed sweep had just started can hold the lock a moment longer.
  for (int tries = 0; tries < 50; ++tries) {
    const std::error_code error = platform::set_flock(lock, platform::Lock::exclusive);
    if (!error) return lock;
    if (!platform::is_lock_busy(error)) {
      throw Error(text::format("can't lock {}: {}", text::printable(name()), error.message()),
                  "Choose an --out on a file system with locks");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  throw InputError("another sweep is using " + text::printable(name()),
                   "Wait for it, give this one another --out, or put all the values into one sweep");
}

bool Folder::is_locked() const {
  const File lock = File::open(path("/lock"), File::Mode::read);
  return lock && platform::is_lock_busy(platform::set_flock(lock, platform::Lock::shared));
}

std::string Folder::store_list(const JobList& list) const {
  const std::string content = json::write_list(list.table());
  std::string list_name = text::format("{:016x}", text::hash(content));
  const std::string file = path("/lists/" + list_name);
  if (platform::file_info(file).value_or(platform::FileInfo()).size == content.size()) return list_name;
  if (const std::error_code error = platform::store_file(file, content)) throw cannot_write(file, error);
  return list_name;
}

JobList Folder::load_list(const std::string& list_name) const {
  const std::string file = path("/lists/" + list_name);
  return with_context(text::printable(file), [&] {
    const std::optional<std::string> content = platform::read_file(file, 2_GiB);
    if (!content) throw InputError("it can't be read", "Run the sweep again to write it anew");
    return JobList(json::read_list(*content));
  });
}

void Folder::replace_list(const std::string& list_name, const JobList& list) const {
  const std::string file = path("/lists/" + list_name);
  if (const std::error_code error = platform::replace_file(file, json::write_list(list.table())))
    throw cannot_write(file, error);
}

void Folder::discard() const {
  const std::optional<std::string> folder = directory_.path();
  if (!folder) return;
  std::error_code ignored;
  for (const std::string& entry : platform::entries_of(*folder)) {
    if (platform::base_name(entry) != "jobs") std::filesystem::remove_all(entry, ignored);
  }
  platform::remove_if_empty(*folder + "/jobs");
  platform::remove_if_empty(*folder);
}

}  // namespace gpudibs::sweeps
