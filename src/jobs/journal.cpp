#include "jobs/journal.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/names.hpp"

namespace gpudibs::jobs {
namespace {

using Milliseconds = std::chrono::milliseconds;

constexpr std::string_view journal_header = "gpudibs-journal 1\n";
constexpr Names<Event, 5> event_names{"event", {"start", "submit", "done", "failed", "interrupted"}};
constexpr std::size_t field_count = 9;
constexpr std::size_t checksum_size = 8;
constexpr std::size_t longest_line = 64_KiB;

std::string entry_checksum(std::string_view fields) {
  return text::format("{:08x}", text::hash(fields) >> 32U);
}

long long unix_milliseconds(Time time) {
  return std::chrono::duration_cast<Milliseconds>(time.time_since_epoch()).count();
}

Time time_from(std::string_view word) {
  return Time(
      Milliseconds(std::min(text::to_integer<std::uint64_t>(word).value_or(0), std::uint64_t{1} << 42U)));
}

template <class Number>
std::string or_dash(const std::optional<Number>& number) {
  return number ? std::to_string(*number) : "-";
}

}  // namespace

std::string JournalEntry::log_name() const {
  return text::format("{:04}-{:06x}.log", number, key >> 40U);
}

std::string to_line(const JournalEntry& entry) {
  const std::string fields = text::format(
      "\t{}\t{:016x}\t{}\t{}\t{}\t{}\t{}\t{}\t{}", event_names.of(entry.event), entry.key, entry.number,
      unix_milliseconds(entry.started), unix_milliseconds(entry.ended), or_dash(entry.status),
      or_dash(entry.peak), text::printable(entry.where), text::printable(entry.text));
  return entry_checksum(fields) + fields + '\n';
}

std::optional<JournalEntry> parse_entry(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  const std::vector<std::string_view> all = text::split(line, '\t');
  if (all.size() <= field_count) return std::nullopt;
  const std::string_view* field = &all[all.size() - field_count];
  const auto start = static_cast<std::size_t>(field[0].data() - line.data()) - 1;
  if (start < checksum_size ||
      line.substr(start - checksum_size, checksum_size) != entry_checksum(line.substr(start)))
    return std::nullopt;
  const std::optional<Event> event = event_names.find(field[0]);
  if (!event) return std::nullopt;
  return JournalEntry{*event,
                      text::to_integer<std::uint64_t>(field[1], 16).value_or(0),
                      text::to_integer<std::size_t>(field[2]).value_or(0),
                      time_from(field[3]),
                      time_from(field[4]),
                      text::to_integer(field[5]),
                      text::to_integer<Bytes>(field[6]),
                      text::printable(field[7]),
                      text::printable(field[8])};
}

Error cannot_write(const std::string& path, std::error_code error) {
  return Error(text::format("can't write {}: {}", text::printable(path), error.message()),
               platform::is_out_of_space(error) ? "Free some space, and run the sweep again to resume it"
                                                : "Choose another --out");
}

Journal::Journal(std::string path)
    : path_(std::move(path)), file_(platform::File::open(path_, platform::File::Mode::append)) {
  if (!file_) throw cannot_write(path_, file_.error());
  const std::string start = file_.read_all(64).value_or("?");
  if (journal_header.starts_with(start)) {  // new, or cut short by a full disk
    write(journal_header.substr(start.size()));
    return;
  }
  std::string_view rest = start;
  const std::string_view first = text::trim(text::take_until(rest, '\n'));
  if (first == text::trim(journal_header)) return;
  if (first.starts_with("gpudibs-journal "))
    throw InputError(text::printable(path_) + " is the journal of a newer gpudibs", "Upgrade gpudibs");
  throw InputError(text::printable(path_) + " is not a sweep's journal", "Choose another --out");
}

void Journal::write(std::string_view text) const {
  if (const std::error_code error = file_.write(text)) throw cannot_write(path_, error);
}

void Journal::append(const JournalEntry& entry) const {
  write(to_line(entry));
}

std::uint64_t Journal::read_from(std::uint64_t offset, const std::function<void(JournalEntry)>& visit) const {
  std::array<char, longest_line> buffer;
  while (true) {
    const auto [count, error] = file_.read_at(offset, buffer);
    if (error) throw Error(text::format("can't read {}: {}", text::printable(path_), error.message()));
    std::string_view lines(buffer.data(), count);
    const bool full = lines.size() == buffer.size();
    lines = lines.substr(0, lines.rfind('\n') + 1);
    offset +=
        lines.empty() && full ? buffer.size() / 2 : lines.size();  // what a crash left may have no line ends
    while (!lines.empty()) {
      if (std::optional<JournalEntry> entry = parse_entry(text::take_until(lines, '\n')))
        visit(std::move(*entry));
    }
    if (!full) return offset;
  }
}

}  // namespace gpudibs::jobs
