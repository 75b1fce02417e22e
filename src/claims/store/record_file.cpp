#include "claims/store/record_file.hpp"

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "platform/deadline.hpp"
#include "platform/lock.hpp"
#include "platform/random.hpp"

namespace gpudibs::claims {
namespace {

constexpr std::size_t longest_id = 64;

std::string bell_name(std::string_view id) {
  return "bell-" + std::string(id);
}

/// What follows the last dash of a file's name.
std::string_view id_in(std::string_view name) {
  return name.substr(name.rfind('-') + 1);
}

bool is_id(std::string_view id) {
  return !id.empty() && id.size() <= longest_id &&
         std::ranges::all_of(id, [](char c) { return text::is_digit(c) || text::is_letter(c); });
}

platform::Fd if_fifo(platform::Fd file) {
  struct stat info{};
  if (!file || ::fstat(file.get(), &info) != 0 || !S_ISFIFO(info.st_mode)) return {};
  return platform::above_standard(std::move(file));
}

platform::Fd hold_bell(const Folder& folder, std::string_view id) {
  return if_fifo(platform::Fd(
      ::openat(folder.descriptor(), bell_name(id).c_str(), O_RDWR | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC)));
}

/// Closing a bell rings it too, but not while a forked child has a copy.
void ring(const platform::Fd& bell) {
  if (bell) static_cast<void>(platform::write_all(bell.get(), "!"));
}

void remove_files(const Folder& folder, const std::string& name) {
  ::unlinkat(folder.descriptor(), bell_name(id_in(name)).c_str(), 0);
  ::unlinkat(folder.descriptor(), name.c_str(), 0);
}

constexpr mode_t revoked_mode = 0444;

bool has_revoked_mode(const struct stat& info) {
  return (info.st_mode & S_IWUSR) == 0;
}

bool has_ended(const Record& record) {
  if (record.until && *record.until <= now()) return true;
  // A leftover child of the holder may still have the lock.
  const std::optional<int> pid = record.process ? platform::local_pid(*record.process) : std::nullopt;
  return pid && !platform::process_exists(*pid);
}

}  // namespace

RecordFile::RecordFile(const FolderLocation& place, Topic topic, Record record)
    : folder_(Folder::create(place)),
      topic_(std::move(topic)),
      record_(std::move(record)),
      owner_(::getpid()) {
  for (int tries = 0; tries < 100; ++tries) {
    record_.id = platform::random_id();
    if (publish()) return;
  }
  throw unusable(place, EBUSY);
}

RecordFile::RecordFile(Folder folder)
    : folder_(std::move(folder)), topic_(claim_topic()), owner_(::getpid()) {}

RecordFile::~RecordFile() {
  if (!is_ours()) return;
  remove_files(folder_, name());
  platform::set_lock(file_.get(), F_UNLCK);  // also frees the copies that the job's leftovers have
  ring(bell_);
}

/// False if the name is taken, or a cleaner took the file for dead before it was locked.
bool RecordFile::publish() {
  const int directory = folder_.descriptor();
  // It tells systemd-tmpfiles not to age the folder. Waiters take none: the kernel walks all of them for
  // each.
  if (!topic_.lifetime) ::flock(directory, LOCK_SH | LOCK_NB);
  platform::Fd file = platform::above_standard(platform::Fd(
      ::openat(directory, name().c_str(), O_RDWR | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC, 0600)));
  if (!file && errno == EEXIST) return false;
  if (!file) throw unusable(place(), errno);
  const auto failure = [&] {
    const int error = errno;
    remove_files(folder_, name());
    return unusable(place(), error);
  };
  if (!platform::set_lock(file.get(), F_WRLCK)) {
    if (errno == EAGAIN || errno == EACCES) return false;
    throw failure();
  }
  struct stat info{};
  if (::fstat(file.get(), &info) != 0 || info.st_nlink == 0) return false;
  if (topic_.has_bell) {
    const std::string bell = place().path + '/' + bell_name(record_.id);
    ::unlink(bell.c_str());
    if (::mkfifo(bell.c_str(), 0600) == 0) bell_ = hold_bell(folder_, record_.id);
    if (bell_) ::fchmod(bell_.get(), 0644);
  }
  if (::fchmod(file.get(), 0644) != 0 || !platform::write_all(file.get(), to_text(record_))) throw failure();
  file_ = std::move(file);
  return true;
}

void RecordFile::refresh() {
  struct stat ours{};
  struct stat listed{};
  const std::string path = place().path + '/' + name();
  if (::fstat(file_.get(), &ours) == 0 && ::lstat(path.c_str(), &listed) == 0 &&
      ours.st_ino == listed.st_ino) {
    if (topic_.lifetime) ::futimens(file_.get(), nullptr);
    return;
  }
  try {
    folder_ = Folder::create(place());
    ::unlink(path.c_str());
    publish();
  } catch (const Error&) {
    return;  // the next refresh tries again
  }
}

void RecordFile::tie_to(const platform::ProcessId& process) {
  record_.process = process;
  static_cast<void>(
      platform::write_all(file_.get(), process_line(process)));  // without it, the lock still tells
}

void RecordFile::revoke() const {
  ::fchmod(file_.get(), revoked_mode);
}

bool RecordFile::is_ours() const {
  return file_ && owner_ == ::getpid();
}

bool is_revoked(const platform::Fd& record) {
  struct stat info{};
  return ::fstat(record.get(), &info) == 0 && has_revoked_mode(info);
}

void RecordFile::take_over() {
  owner_ = ::getpid();
}

void RecordFile::pack_into(platform::Parcel& parcel) && {
  std::move(folder_).pack_into(parcel);
  parcel.words.insert(parcel.words.end(), {to_text(record_), record_.id});
  parcel.files.push_back(std::move(file_));
  if (bell_) parcel.files.push_back(std::move(bell_));
}

RecordFile RecordFile::unpack_claim(platform::Parcel& parcel) {
  RecordFile claim(Folder::unpack(parcel));
  claim.record_ = parse_record(parcel.take_word()).value_or(Record{});
  claim.record_.id = parcel.take_word();
  claim.file_ = parcel.take_file();
  claim.bell_ = parcel.take_file();
  return claim;
}

std::optional<Record> read_live(const Folder& folder, const Topic& topic, const std::string& name) {
  const platform::Fd file = folder.open_entry(name);
  struct stat info{};
  if (!file || !is_id(id_in(name)) || ::fstat(file.get(), &info) != 0 || !S_ISREG(info.st_mode))
    return std::nullopt;
  if (!platform::is_write_locked(file.get())) {
    // With the read lock held, a publisher that is about to lock this file fails, and starts again.
    if (info.st_uid == ::geteuid() && platform::set_lock(file.get(), F_RDLCK)) remove_files(folder, name);
    return std::nullopt;
  }
  const Seconds untouched = now() - std::chrono::system_clock::from_time_t(info.st_mtime);
  if (has_revoked_mode(info) || (topic.lifetime && untouched > *topic.lifetime)) return std::nullopt;
  std::optional<Record> record = parse_record(platform::read_all(file.get(), record_limit).value_or(""));
  if (!record || has_ended(*record)) return std::nullopt;
  record->id = id_in(name);
  return record;
}

Records read_all_live(const Folder& folder, const Topic& topic, const std::vector<std::string>& names) {
  Records records;
  for (const std::string& name : names) {
    if (!name.starts_with(topic.prefix)) continue;
    if (std::optional<Record> record = read_live(folder, topic, name)) records.push_back(std::move(*record));
  }
  std::ranges::sort(records, {}, [](const Record& record) { return std::tie(record.since, record.id); });
  return records;
}

platform::Fd listen_to(const Folder& folder, const std::string& id) {
  return if_fifo(folder.open_entry(bell_name(id)));
}

bool revoke(const Folder& folder, const std::string& id) {
  const platform::Fd file = folder.open_entry(claim_topic().prefix + id);
  if (!file || ::fchmod(file.get(), revoked_mode) != 0) return false;
  ring(hold_bell(folder, id));
  return true;
}

}  // namespace gpudibs::claims
