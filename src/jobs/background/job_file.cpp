#include "jobs/background/job_file.hpp"

#include <algorithm>
#include <thread>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "json/stored_job.hpp"
#include "platform/environment.hpp"
#include "platform/lock.hpp"
#include "platform/path.hpp"
#include "platform/process.hpp"
#include "platform/system.hpp"

namespace gpudibs::jobs {
namespace {

using platform::File;
using std::filesystem::perms;

constexpr std::size_t progress_size = 2_KiB;
constexpr std::size_t longest_note = 600;  // in bytes, before escapes

/// Homes are shared between hosts, and locks and pids are not.
std::string jobs_folder() {
  platform::require(platform::Ability::claims);
  std::optional<std::string> state = platform::get_nonempty_env("XDG_STATE_HOME");
  if (!state || !state->starts_with('/')) {
    const std::optional<std::string> home = platform::get_nonempty_env("HOME");
    if (!home) throw InputError("there is no place for background jobs", "Set HOME or XDG_STATE_HOME");
    state = *home + "/.local/state";
  }
  return text::format("{}/gpudibs/{}", *state, platform::host_name());
}

std::string path_of_job(const std::string& id) {
  return text::format("{}/{}.job", jobs_folder(), id);
}

Error cannot_store(const std::string& path, std::error_code error) {
  return Error(
      text::format("can't write {}: {}", text::printable(path), error.message()),
      platform::is_out_of_space(error) ? "Free some space" : "Set XDG_STATE_HOME to a folder of your own");
}

File private_folder() {
  const std::string path = jobs_folder();
  std::error_code error = platform::make_directories(path);
  File folder;
  for (const std::string& own : {platform::parent_of(path), path}) {
    folder = File::open(own, File::Mode::directory);
    if (!error) error = folder ? folder.set_permissions(perms::owner_all) : folder.error();
  }
  if (error) throw cannot_store(path, error);
  return folder;
}

std::string padded_progress(StoredJob stored) {
  std::string line;
  for (std::size_t room = longest_note; line.empty() || (line.size() >= progress_size && room > 0);
       room /= 2) {
    stored.job.note.resize(std::min(stored.job.note.size(), room));
    stored.job.gpus.resize(std::min(stored.job.gpus.size(), room));
    line = json::job_progress(stored);
  }
  line.resize(progress_size - 1, ' ');
  return line + '\n';
}

}  // namespace

std::vector<std::string> job_ids() {
  std::error_code error;
  std::vector<std::string> ids;
  for (const std::string& name : platform::list_directory(jobs_folder(), error)) {
    const std::string id = name.substr(0, name.find('.'));
    if (name == id + ".job" && text::to_integer<unsigned>(id)) ids.push_back(id);
  }
  if (error && error != std::errc::no_such_file_or_directory)
    throw Error(text::format("can't read {}: {}", text::printable(jobs_folder()), error.message()));
  std::ranges::sort(ids, {}, [](const std::string& id) { return std::pair(id.size(), id); });
  return ids;
}

JobFile JobFile::create(const Job& job) {
  const File folder = private_folder();
  // An id is never used again, even once its job is cleared.
  const std::string counter_path = jobs_folder() + "/last-id";
  const File counter = folder.open_entry("last-id", File::Mode::append);
  if (!counter) throw cannot_store(counter_path, counter.error());
  platform::wait_for_flock(counter);
  std::uint64_t number =
      text::to_integer<std::uint64_t>(text::trim(counter.read_all(64).value_or(""))).value_or(0) + 1;
  while (platform::exists(path_of_job(std::to_string(number)))) ++number;
  const std::string id = std::to_string(number);
  folder.open_entry("last-id", File::Mode::read_write).try_write_at(0, id + '\n');

  // It gets its name only once it is whole and locked.
  folder.remove_entry("new");
  const File appending = folder.open_entry("new", File::Mode::create);
  std::error_code error = appending
                              ? appending.write(padded_progress({job}) + json::job_description(job) + '\n')
                              : appending.error();
  JobFile created(id, folder.open_entry("new", File::Mode::read_write));
  if (!error) error = platform::set_record_lock(created.file_, platform::Lock::exclusive);
  folder.remove_entry(id + ".log");
  if (!error) error = folder.open_entry(id + ".log", File::Mode::create).error();
  if (!error) std::filesystem::rename(jobs_folder() + "/new", path_of_job(id), error);
  static_cast<void>(platform::set_flock(counter, platform::Lock::none));
  if (error) throw cannot_store(path_of_job(id), error);
  return created;
}

JobFile JobFile::open(const std::string& id) {
  File file = text::to_integer<unsigned>(id) ? File::open(path_of_job(id), File::Mode::read) : File();
  if (!file)
    throw InputError("there is no job " + text::quote(id) + " on this host", "`gpudibs jobs` lists them");
  return {id, std::move(file)};
}

std::string JobFile::log_path() const {
  return text::format("{}/{}.log", jobs_folder(), id_);
}

StoredJob JobFile::parse() const {
  std::string content(std::min<std::size_t>(file_.info().size, 16_MiB), '\0');
  content.resize(file_.read_at(0, content).count);
  StoredJob stored{{.id = id_, .log = log_path()}};
  std::string_view lines = content;
  json::read_job_line(text::take_until(lines, '\n'), stored);
  json::read_job_line(text::take_until(lines, '\n'), stored);
  return stored;
}

StoredJob JobFile::parse_patiently() const {
  for (int tries = 3;; --tries) {
    try {
      return parse();
    } catch (const InputError& error) {
      if (tries == 1)
        return {
            {.id = id_, .note = text::format("its file can't be read: {}", error.what()), .log = log_path()}};
      std::this_thread::yield();  // it may be in the middle of being overwritten
    }
  }
}

StoredJob JobFile::read() const {
  // Life is checked first: a supervisor writes the end before it lets go.
  bool alive = platform::is_record_locked(file_);
  StoredJob stored = parse_patiently();
  if (alive && platform::local_pid(stored.supervisor) && !platform::is_running(stored.supervisor)) {
    stored = parse_patiently();
    alive = platform::is_running(stored.process);  // else only a leftover child has the lock
  }
  Job& job = stored.job;
  if (alive || has_ended(job.state)) return stored;
  if (!job.command.empty())
    job.note = is_cancelled() ? "" : "the machine was restarted, or its supervisor was killed";
  job.state = is_cancelled() ? JobState::cancelled : JobState::interrupted;
  return stored;
}

void JobFile::save(StoredJob stored) const {
  file_.try_write_at(0, padded_progress(std::move(stored)));
}

void JobFile::mark_cancelled() const {
  if (const std::error_code error = file_.set_permissions(perms::owner_read))
    throw cannot_store(path_of_job(id_), error);
}

bool JobFile::is_cancelled() const {
  return (file_.info().permissions & perms::owner_write) == perms::none;
}

void JobFile::remove() const {
  platform::remove_file(log_path());
  platform::remove_file(path_of_job(id_));
}

}  // namespace gpudibs::jobs
