#include "jobs/state_folder.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "platform/environment.hpp"
#include "platform/lock.hpp"
#include "platform/path.hpp"
#include "platform/process.hpp"
#include "platform/system.hpp"
#include "platform/wait.hpp"

namespace gpudibs::jobs {
namespace {

/// There is a state folder for each host, since hosts can share a home but not locks or pids.
std::string state_folder() {
  platform::require(platform::Ability::claims);
  const std::optional<std::string> state = platform::user_folder("XDG_STATE_HOME", ".local/state");
  if (!state) throw InputError("there is no place for background jobs", "Set HOME or XDG_STATE_HOME");
  return text::format("{}/gpudibs/{}", *state, platform::host_name());
}

Error cannot_store(const std::string& path, std::error_code error) {
  return cannot_write(path, error, "Set XDG_STATE_HOME to a folder of your own");
}

std::string make_state_folder() {
  std::string path = state_folder();
  std::error_code error = platform::make_directories(path);
  for (const std::string& own : {platform::parent_of(path), path}) {
    const auto folder = platform::File::open(own, platform::File::Mode::directory);
    if (!error) error = folder ? folder.set_permissions(std::filesystem::perms::owner_all) : folder.error();
  }
  if (error) throw cannot_store(path, error);
  return path;
}

platform::File open_locked(const std::string& path, const Options& options) {
  platform::File file = platform::File::open(path, platform::File::Mode::append);
  if (!file) throw cannot_store(path, file.error());
  platform::Deadline deadline(Seconds(30), options);
  while (platform::is_lock_busy(platform::set_flock(file, platform::Lock::exclusive))) {
    if (deadline.passed())
      throw Error(text::printable(path) + " stays locked",
                  "Resume or end the gpudibs process that was stopped");
    deadline.tick("another process to unlock " + text::printable(path));
    platform::wait_for_any({}, platform::after(Seconds(0.005)));
  }
  return file;
}

}  // namespace

bool is_listed(const std::string& id) {
  return platform::exists(record_path(id));
}

std::string record_path(const std::string& id) {
  return text::format("{}/{}.job", state_folder(), JobId(id).record);
}

std::string log_path(const std::string& id) {
  return text::format("{}/{}.log", state_folder(), id);
}

std::string make_subfolder(const std::string& name) {
  std::string path = make_state_folder() + '/' + name;
  if (const std::error_code error = platform::make_directories(path)) throw cannot_store(path, error);
  return path;
}

void give_own_folder(JobSpec& spec, const std::string& name) {
  spec.dir = make_subfolder("files") + '/' + name;
  spec.result = spec.dir + "/gpudibs-result.json";
}

std::string take_next_id(const Options& options) {
  using platform::File;
  const std::string folder = make_state_folder();
  const std::string path = folder + "/last-id";
  const File counter = open_locked(path, options);
  auto number = text::to_integer<std::uint64_t>(text::trim(counter.read_all(64).value_or(""))).value_or(0);
  // Creating the log reserves the id, even if the counter can't be written afterwards.
  File log;
  for (std::string id = std::to_string(++number); !log; id = std::to_string(log ? number : ++number)) {
    if (is_listed(id) || platform::exists(text::format("{}/files/{}", folder, id))) continue;
    log = File::open(log_path(id), File::Mode::create);
    if (!log && log.error() != std::errc::file_exists) throw cannot_store(log_path(id), log.error());
  }
  File::open(path, File::Mode::read_write).try_write_at(0, text::format("{}\n", number));
  // Unlock explicitly: closing the file would leave it locked if another thread has forked meanwhile.
  static_cast<void>(platform::set_flock(counter, platform::Lock::none));
  return std::to_string(number);
}

platform::File lock_records(const Options& options) {
  return open_locked(make_state_folder() + "/lock", options);
}

std::string run_folder_name() {
  return text::format("run-{}-{}", platform::own_pid(), random_id());
}

void remove_empty_run_folders() {
  for (const std::string& folder : platform::entries_of(state_folder() + "/files", "run-")) {
    const std::optional<int> pid = text::to_integer(text::split(platform::base_name(folder), '-').at(1));
    if (pid && !platform::process_exists(*pid)) platform::remove_if_empty(folder);
  }
}

std::vector<std::string> job_ids() {
  std::error_code error;
  std::vector<std::string> ids;
  for (const std::string& name : platform::list_directory(state_folder(), error)) {
    if (const JobId id(name); id.member == ".job" && id.number()) ids.push_back(id.record);
  }
  if (error && error != std::errc::no_such_file_or_directory)
    throw Error(text::format("can't read {}: {}", text::printable(state_folder()), error.message()));
  std::ranges::sort(ids, {}, [](const std::string& id) { return JobId(id).number(); });
  return ids;
}

void remove_job(const std::string& id) {
  platform::remove_if_empty(state_folder() + "/files/" + id);
  platform::remove_file(log_path(id));
  platform::remove_file(record_path(id));
}

}  // namespace gpudibs::jobs
