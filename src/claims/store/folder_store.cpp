#include "claims/store/folder_store.hpp"

#include <algorithm>
#include <mutex>
#include <thread>
#include <unordered_map>

#include "claims/store/record_status.hpp"
#include "platform/lock.hpp"
#include "platform/path.hpp"
#include "platform/per_process.hpp"
#include "platform/process.hpp"

namespace gpudibs::claims {
namespace {

// Each watched claim or request takes a file descriptor, and a process often may have only 1,024.
constexpr std::size_t most_watched = 400;

class MutexLock final : public StoreLock {
 public:
  explicit MutexLock(platform::File mutex) : mutex_(std::move(mutex)) {}
  MutexLock(const MutexLock&) = delete;
  MutexLock& operator=(const MutexLock&) = delete;

  // Unlocks explicitly: closing the file would leave the lock with any child that was forked meanwhile.
  ~MutexLock() override { static_cast<void>(platform::set_flock(mutex_, platform::Lock::none)); }

 private:
  platform::File mutex_;
};

/// A one-second cache of this process's own claims, so that a process that takes many need not read them all
/// again for each. That is safe, since such a claim ends only with the process or by losing its file.
class OwnClaims {
 public:
  std::optional<Record> read(const std::string& path,
                             const std::function<std::optional<Record>()>& read_file) {
    std::unique_lock lock(mutex_);
    if (platform::SteadyClock::now() > fresh_until_) by_path_.clear();
    if (const auto known = by_path_.find(path); known != by_path_.end()) return known->second;
    lock.unlock();
    std::optional<Record> claim = read_file();
    if (!claim || claim->from_witness || claim->kind != ClaimKind::job || claim->process != self_)
      return claim;
    lock.lock();
    if (by_path_.empty()) fresh_until_ = platform::after(Seconds(1));
    return by_path_[path] = *claim;
  }

 private:
  ProcessId self_ = platform::identify_process(platform::own_pid());
  std::mutex mutex_;
  std::unordered_map<std::string, Record> by_path_;
  platform::Instant fresh_until_;
};

}  // namespace

FolderStore::FolderStore(const ProbeResult& probed) : location_(folder_for(probed.machine)) {
  for (const Record& claim : saved_records(probed)) saved_claims_.emplace(claim.id, claim);
}

FolderLocation FolderStore::location_of(RecordKind kind) const {
  return kind == RecordKind::ticket ? queue_folder_in(location_) : location_;
}

std::vector<std::string> FolderStore::names(RecordKind kind) {
  const FolderLocation location = location_of(kind);
  std::error_code error;
  std::vector<std::string> names;
  platform::File folder = open_folder(location);
  if (folder) names = platform::list_directory(location.path, error);
  if (error && error != std::errc::no_such_file_or_directory) throw folder_error(location, error);
  const std::string prefix = file_prefix(kind);
  std::erase_if(names, [&](const std::string& name) { return !name.starts_with(prefix); });
  for (std::string& name : names) name.erase(0, prefix.size());
  if (kind != RecordKind::claim) return names;
  listed_ = open_posts(location, std::move(folder));
  for (const WitnessPost& post : listed_) add_witnessed_ids(post, names);
  std::erase_if(names, [&](const std::string& name) { return saved_claims_.contains(name); });
  for (const auto& [id, claim] : saved_claims_) names.push_back(id);
  return names;
}

std::optional<Record> FolderStore::read(RecordKind kind, const std::string& name) {
  if (kind == RecordKind::claim && saved_claims_.contains(name)) return saved_claims_.at(name);
  const FolderLocation location = location_of(kind);
  if (kind != RecordKind::claim) return read_record_file(location, open_folder(location), kind, name);
  if (listed_.empty()) listed_ = open_posts(location, open_folder(location));
  return platform::per_process<OwnClaims>().read(location.path + '/' + name,
                                                 [&] { return read_claim(location, listed_, name); });
}

std::unique_ptr<PublishedRecord> FolderStore::publish(RecordKind kind, Record record,
                                                      const std::string& prefix) {
  return std::make_unique<RecordFile>(location_, kind, std::move(record), prefix);
}

std::unique_ptr<StoreLock> FolderStore::lock(Seconds timeout) {
  using std::chrono::microseconds;
  platform::File mutex = open_mutex(create_folder(location_));
  // If the last try timed out, the lock's holder is probably paused, so wait only briefly this time.
  const platform::Instant end = platform::after(lock_was_stuck_ ? timeout / 25 : timeout);
  for (microseconds pause(50);; pause = std::min(pause * 2, microseconds(4000))) {
    const std::error_code error = platform::set_flock(mutex, platform::Lock::exclusive);
    lock_was_stuck_ = platform::is_lock_busy(error);
    if (!error) return std::make_unique<MutexLock>(std::move(mutex));
    if (!lock_was_stuck_ || platform::SteadyClock::now() >= end) return nullptr;
    std::this_thread::sleep_for(pause);
  }
}

void FolderStore::watch(RecordKind kind, const std::string& id) {
  if (watched_.size() < most_watched) watched_.emplace_back(id, open_exit_fifo(location_of(kind), id));
}

std::vector<std::string> FolderStore::wait(Seconds limit, const platform::Files& others) {
  platform::Files files;
  for (const auto& [id, fifo] : watched_) files.push_back(&fifo);
  files.insert(files.end(), others.begin(), others.end());
  std::vector<std::string> ended;
  for (const std::size_t ready : platform::wait_for_any(files, platform::after(limit))) {
    if (ready < watched_.size()) ended.push_back(watched_[ready].first);
  }
  return ended;
}

}  // namespace gpudibs::claims
