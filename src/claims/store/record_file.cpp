#include "claims/store/record_file.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "base/random.hpp"
#include "base/strings.hpp"
#include "claims/rules/expiry.hpp"
#include "claims/store/record_text.hpp"
#include "claims/store/this_process.hpp"
#include "platform/child.hpp"
#include "platform/lock.hpp"
#include "platform/process.hpp"
#include "platform/uptime.hpp"

namespace gpudibs::claims {
namespace {

using platform::File;
using std::filesystem::file_type;
using std::filesystem::perms;

constexpr Seconds refresh_period{0.5};
constexpr perms live_mode{0644};
constexpr perms revoked_mode{0444};  // marks a claim as ended; only its owner can set the mode

/// The name of the FIFO that announces a record's end. It is part of the stored format.
std::string fifo_name(std::string_view id) {
  return "bell-" + std::string(id);
}

/// A record's id, which is what follows the last dash of its file's name.
std::string_view id_in(std::string_view file_name) {
  return file_name.substr(file_name.rfind('-') + 1);
}

bool is_id(std::string_view id) {
  return !id.empty() && id.size() <= 64 &&
         std::ranges::all_of(id, [](char c) { return text::is_digit(c) || text::is_letter(c); });
}

File open_fifo(const File& folder, std::string_view id, File::Mode mode) {
  File fifo = folder.open_entry(fifo_name(id), mode);
  return fifo.info().type == file_type::fifo ? std::move(fifo) : File();
}

/// Wakes the waiters that poll a FIFO. Closing it is not enough while a forked child has a copy.
void wake_watchers(const File& fifo) {
  if (fifo) fifo.try_write("!");
}

void remove_files(const File& folder, const std::string& file_name) {
  folder.remove_entry(fifo_name(id_in(file_name)));
  folder.remove_entry(file_name);
}

bool has_revoked_mode(const platform::FileInfo& info) {
  return (info.permissions & perms::owner_write) == perms::none;
}

/// Whether a record's process has ended. The file's lock can't tell, since a leftover child may hold it.
bool has_lost_its_process(const Record& record) {
  const std::optional<int> pid = record.process ? platform::local_pid(*record.process) : std::nullopt;
  return pid && !platform::process_exists(*pid);
}

/// Parses a record's file; nothing if it is unlocked or incomplete. A revoked record comes back expired.
std::optional<Record> read_locked_file(const FolderLocation& location, const File& folder,
                                       const std::string& file_name) {
  const File file = folder.open_entry(file_name, File::Mode::read);
  throw_if_exhausted(location, file.error());
  const platform::FileInfo info = file.info();
  if (info.type != file_type::regular || !is_id(id_in(file_name))) return std::nullopt;
  if (!platform::is_record_locked(file)) {
    // An unlocked file is dead, or so new that its creator has yet to lock it. Remove it only under a shared
    // lock, which makes such a creator's own lock fail, so that the creator tries again.
    if (info.owned && !platform::set_record_lock(file, platform::Lock::shared))
      remove_files(folder, file_name);
    return std::nullopt;
  }
  if (has_revoked_mode(info)) return Record{.until = Seconds(0)};
  return parse_record(file.read_all(record_limit).value_or(""));
}

/// The record that was read under `name`, with its id and its user's name; nothing if it has ended.
std::optional<Record> if_alive(std::optional<Record> record, RecordKind kind, const std::string& name) {
  if (!record || has_expired(kind, *record, platform::uptime()) || has_lost_its_process(*record))
    return std::nullopt;
  record->id = id_in(name);
  record->user_name = user_name_of(record->user);
  return record;
}

}  // namespace

std::string file_prefix(RecordKind kind) {
  // How each kind of record's file name begins, in the order of RecordKind. This is part of the stored
  // format.
  constexpr std::array prefixes{"claim-", "ticket-", "front-", "hint-"};
  return prefixes.at(static_cast<std::size_t>(kind));
}

RecordFile::RecordFile(FolderLocation claims_folder, RecordKind kind, Record record, std::string prefix)
    : claims_folder_(std::move(claims_folder)),
      kind_(kind),
      record_(std::move(record)),
      prefix_(std::move(prefix)),
      owner_(platform::own_pid()) {
  for (int tries = 0; tries < 100; ++tries) {
    create_own_folder();
    record_.id = kind_ == RecordKind::claim ? next_claim_id() : random_id();
    if (!create_files()) continue;
    if (kind_ != RecordKind::claim) return;
    for (const WitnessPost& post : posts_) set_witness(post, record_);
    return;
  }
  throw folder_error(location_, std::make_error_code(std::errc::device_or_resource_busy));
}

std::vector<std::string> RecordFile::describe() const {
  std::vector<std::string> description{claims_folder_.path, claims_folder_.shared ? "shared" : "",
                                       claims_folder_.chosen ? "chosen" : "", to_text(record_), record_.id};
  for (const WitnessPost& post : posts_) description.push_back(post.path_down);
  return description;
}

platform::Files RecordFile::files() const {
  platform::Files files{&file_};
  for (const WitnessPost& post : posts_) files.push_back(&post.folder);
  if (exit_fifo_) files.push_back(&exit_fifo_);
  return files;
}

RecordFile::RecordFile(const std::vector<std::string>& description, std::span<File> files)
    : claims_folder_{description.at(0), !description.at(1).empty(), !description.at(2).empty()},
      record_(parse_record(description.at(3)).value_or(Record())),
      location_(claims_folder_),
      file_(std::move(files[0])),
      owner_(platform::own_pid()) {
  record_.id = description.at(4);
  for (const std::string& path_down : std::span(description).subspan(5))
    posts_.push_back({std::move(files[1 + posts_.size()]), path_down});
  if (files.size() > 1 + posts_.size()) exit_fifo_ = std::move(files.back());
}

std::vector<File> RecordFile::inheritable_locks() const {
  std::vector<File> copies;
  copies.push_back(platform::inheritable_copy(file_));
  for (const WitnessPost& post : posts_) copies.push_back(platform::inheritable_copy(post.folder));
  return copies;
}

RecordFile::~RecordFile() {
  if (owner_ == platform::own_pid()) withdraw();
}

void RecordFile::withdraw() {
  if (is_withdrawn()) return;
  for (const WitnessPost& post : posts_) clear_witness(post);
  remove_files(folder(), file_name());
  // Unlock explicitly: after a mere close, the job's leftover children would still hold the lock.
  static_cast<void>(platform::set_record_lock(file_, platform::Lock::none));
  wake_watchers(exit_fifo_);
  file_ = File();
  exit_fifo_ = File();
  posts_.clear();
}

std::string RecordFile::file_name() const {
  return file_prefix(kind_) + name();
}

void RecordFile::create_own_folder() {
  File folder;
  std::tie(location_, folder) = kind_ == RecordKind::ticket
                                    ? create_queue_folder(claims_folder_)
                                    : std::pair(claims_folder_, create_folder(claims_folder_));
  if (kind_ != RecordKind::claim) {
    posts_.resize(1);
    posts_.front().folder = std::move(folder);
    return;
  }
  // Lock the folder while a claim lasts, since systemd-tmpfiles leaves the files of a locked folder alone.
  static_cast<void>(platform::set_flock(folder, platform::Lock::shared));
  std::vector<WitnessPost> posts = open_posts(location_, std::move(folder));
  if (file_) {
    move_witnesses(std::move(posts));
  } else {
    posts_ = std::move(posts);
  }
}

/// Moves the folder locks that encode this claim to the folders in `posts`. A folder that is among both the
/// old and the new ones keeps its locks throughout.
void RecordFile::move_witnesses(std::vector<WitnessPost> posts) {
  for (WitnessPost& post : posts) {
    const auto same = std::ranges::find_if(posts_, [&](const WitnessPost& old) {
      return old.path_down == post.path_down && old.folder.info().identity == post.folder.info().identity;
    });
    if (same != posts_.end()) std::swap(*same, post);
    set_witness(post, record_);
  }
  for (const WitnessPost& old : std::exchange(posts_, std::move(posts))) clear_witness(old);
}

/// Creates the record's locked file and its FIFO. Returns false if the name is taken, if the folder has been
/// removed, or if another process mistook the new file for a dead record before we could lock it.
bool RecordFile::create_files() {
  File file = folder().open_entry(file_name(), File::Mode::create);
  if (file.error() == std::errc::file_exists || file.error() == std::errc::no_such_file_or_directory)
    return false;
  if (!file) throw folder_error(location_, file.error());
  std::error_code error = platform::set_record_lock(file, platform::Lock::exclusive);
  if (platform::is_lock_busy(error) || file.info().deleted) return false;

  if (kind_ != RecordKind::hint) {  // nobody waits for a hint to end, so it needs no FIFO
    folder().remove_entry(fifo_name(record_.id));
    if (!platform::make_fifo(location_.path + '/' + fifo_name(record_.id)))
      exit_fifo_ = open_fifo(folder(), record_.id, File::Mode::read_write);
    static_cast<void>(exit_fifo_.set_permissions(live_mode));
  }
  if (!error) error = file.set_permissions(live_mode);
  if (!error)
    error = file.write(to_text(record_) + (lifetime_of(kind_) ? refreshed_line(platform::uptime()) : ""));
  if (error) {
    remove_files(folder(), file_name());
    throw folder_error(location_, error);
  }
  file_ = std::move(file);
  return true;
}

void RecordFile::refresh() {
  if (is_withdrawn()) return;
  const std::optional<platform::FileInfo> listed = platform::link_info(location_.path + '/' + file_name());
  if (listed && listed->identity == file_.info().identity) {
    if (lifetime_of(kind_)) {
      const std::string line = refreshed_line(platform::uptime());
      folder().open_entry(file_name(), File::Mode::read_write).try_write_at(listed->size - line.size(), line);
    }
    return;
  }
  if (is_revoked()) return;
  if (record_.until) read_extension();
  try {
    create_own_folder();
    folder().remove_entry(file_name());
    create_files();
  } catch (const Error&) {
    return;  // the next refresh tries again to publish the record
  }
}

bool RecordFile::is_revoked() const {
  return !is_withdrawn() && has_revoked_mode(file_.info());
}

void RecordFile::set_idle_since(std::optional<Seconds> since) {
  if (record_.idle_since.has_value() == since.has_value()) return;
  record_.idle_since = since;
  file_.try_write(idle_line(since));
}

void RecordFile::read_extension() {
  std::string content(std::min<std::size_t>(file_.info().size, record_limit), '\0');
  content.resize(file_.read_at(0, content).count);
  record_.until = std::max(record_.until, parse_record(content).value_or(Record()).until);
}

std::vector<std::size_t> RecordFile::keep_alive(const platform::Files& files, Seconds limit) {
  std::vector<std::size_t> ready =
      platform::wait_for_any(files, platform::after(std::min(limit, refresh_period)));
  if (ready.empty()) refresh();
  return ready;
}

void RecordFile::set_process(const ProcessId& process) {
  record_.process = process;
  file_.try_write(process_line(process));  // if the write fails, the record still ends with its lock
  for (const WitnessPost& post : posts_) set_witness_process(post, record_.id, process.pid);
}

void RecordFile::set_owned(bool owned) {
  owner_ = owned ? platform::own_pid() : 0;
}

std::optional<Record> read_record_file(const FolderLocation& location, const File& folder, RecordKind kind,
                                       const std::string& name) {
  return if_alive(read_locked_file(location, folder, file_prefix(kind) + name), kind, name);
}

std::optional<Record> read_claim(const FolderLocation& location, const std::vector<WitnessPost>& posts,
                                 const std::string& id) {
  std::optional<Record> claim =
      read_locked_file(location, posts.front().folder, file_prefix(RecordKind::claim) + id);
  for (const WitnessPost& post : posts) {
    if (!claim) claim = read_witness(post, id);
  }
  return if_alive(std::move(claim), RecordKind::claim, id);
}

File open_exit_fifo(const FolderLocation& location, const std::string& id) {
  return open_fifo(open_folder(location), id, File::Mode::read);
}

std::error_code revoke_claim(const FolderLocation& location, const std::string& id) {
  const File folder = open_folder(location);
  const File file = folder.open_entry(file_prefix(RecordKind::claim) + id, File::Mode::read);
  if (const std::error_code error = file ? file.set_permissions(revoked_mode) : file.error()) return error;
  wake_watchers(open_fifo(folder, id, File::Mode::read_write));
  return {};
}

std::error_code extend_claim(const FolderLocation& location, const std::string& id, Seconds until) {
  const File file = open_folder(location).open_entry(file_prefix(RecordKind::claim) + id, File::Mode::append);
  return file ? file.write(until_lines(until)) : file.error();
}

}  // namespace gpudibs::claims
