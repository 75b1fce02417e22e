#include "jobs/sweep/attempt_file.hpp"

#include "base/format.hpp"
#include "base/strings.hpp"
#include "platform/lock.hpp"

namespace gpudibs::jobs {
namespace {

constexpr std::size_t room_for_end = 1_KiB;

}  // namespace

std::string attempt_path(const std::string& folder, const JournalEntry& entry) {
  return text::format("{}/running/{:016x}", folder, entry.key);
}

platform::File create_attempt_file(const std::string& path) {
  platform::remove_file(path);  // the last attempt's supervisor may not yet have let go of it
  std::error_code error = platform::write_file(path, std::string(room_for_end, '\n'));
  platform::File file = platform::File::open(path, platform::File::Mode::read_write);
  if (!error) error = file ? platform::set_flock(file, platform::Lock::exclusive) : file.error();
  if (error) throw cannot_write(path, error);
  return file;
}

void save_end(const platform::File& attempt, const JournalEntry& end) {
  attempt.try_write_at(0, to_line(end));
}

std::optional<JournalEntry> saved_end(const platform::File& attempt, const JournalEntry& start) {
  const std::string content = attempt.read_all(4 * room_for_end).value_or("");
  std::string_view lines = content;
  const std::optional<JournalEntry> end = parse_entry(text::take_until(lines, '\n'));
  return end && end->started == start.started ? end : std::nullopt;
}

}  // namespace gpudibs::jobs
