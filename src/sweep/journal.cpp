#include "sweep/journal.hpp"

#include <algorithm>

#include "base/checksum.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "json/stored.hpp"
#include "model/machine.hpp"
#include "sweep/version1.hpp"

namespace gpudibs::sweeps {
namespace {

constexpr std::string_view journal_header = "gpudibs-journal 2\n";
constexpr text::Framing entry_framing{8, ""};  // the checksum covers the tab that follows it
constexpr std::size_t longest_line = 256_KiB;

/// A line's last entry, from its checksum on, if it has `fields` fields and the checksum is right.
std::optional<std::string_view> checked_end(std::string_view line, int fields) {
  std::size_t start = line.size();
  for (; fields > 0 && start > entry_framing.digits && start != std::string_view::npos; --fields)
    start = line.rfind('\t', start - 1);
  if (fields > 0 || start < entry_framing.digits || start == std::string_view::npos) return std::nullopt;
  line.remove_prefix(start - entry_framing.digits);
  return text::strip_checksum(entry_framing, line) ? std::optional(line) : std::nullopt;
}

}  // namespace

std::string job_name(std::size_t number, std::uint64_t key, int generation) {
  return text::format("{:04}-{:06x}{}", number, key >> 40U,
                      generation > 0 ? text::format("-{}", generation + 1) : "");
}

std::string to_line(const JournalEntry& entry) {
  return text::add_checksum(entry_framing, '\t' + json::to_line(entry)) + '\n';
}

std::optional<JournalEntry> parse_entry(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (const std::optional<std::string_view> old = checked_end(line, 9)) return parse_entry_of_version_1(*old);
  const std::optional<std::string_view> checked = checked_end(line, 1);
  if (!checked) return std::nullopt;
  try {
    auto entry = json::from_line<JournalEntry>(checked->substr(entry_framing.digits));
    // An entry's name and list become file names, so a slash in them could lead out of the sweep's folder.
    return text::contains(entry.name + entry.list, "/") ? std::nullopt : std::optional(std::move(entry));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Journal::Journal(const Folder& folder, Access access)
    : path_(folder.path("/journal")),
      file_(platform::File::open(
          path_, access == Access::read ? platform::File::Mode::read : platform::File::Mode::append)) {
  if (!file_ && access == Access::read)
    throw InputError(text::format("can't read {}: {}", text::printable(path_), file_.error().message()));
  if (!file_) throw cannot_write(path_, file_.error());
  std::string start(64, '\0');
  start.resize(file_.read_at(0, start).count);
  if (journal_header.starts_with(start)) {  // the file is new, or a full disk cut its header short
    if (access == Access::append) write(journal_header.substr(start.size()));
    return;
  }
  const std::string_view first = text::trim(std::string_view(start).substr(0, start.find('\n')));
  if (first == "gpudibs-journal 1") version_ = 1;
  if (version_ == 1 || first == text::trim(journal_header)) return;
  if (first.starts_with("gpudibs-journal "))
    throw InputError(text::printable(path_) + " is the journal of a newer gpudibs", "Upgrade gpudibs");
  throw InputError(text::printable(path_) + " is not a sweep's journal", "Choose another --out");
}

void Journal::raise_version() {
  platform::File::open(path_, platform::File::Mode::read_write).try_write_at(0, text::trim(journal_header));
  version_ = 2;
}

void Journal::write(std::string_view text) const {
  if (const std::error_code error = file_.write(text)) throw cannot_write(path_, error);
}

void Journal::append(const std::vector<JournalEntry>& entries) const {
  if (entries.empty()) return;
  std::string lines;
  for (const JournalEntry& entry : entries) lines += to_line(entry);
  write(lines);
  if (const std::error_code error = file_.sync()) throw cannot_write(path_, error);
}

std::uint64_t Journal::read_from(std::uint64_t offset, const std::function<void(JournalEntry)>& visit) const {
  std::vector<char> buffer(std::min<std::uint64_t>(longest_line, minus(size(), offset) + 4_KiB));
  while (true) {
    const auto [count, error] = file_.read_at(offset, buffer);
    if (error) throw Error(text::format("can't read {}: {}", text::printable(path_), error.message()));
    std::string_view lines(buffer.data(), count);
    const bool full = lines.size() == buffer.size();
    lines = lines.substr(0, lines.rfind('\n') + 1);
    // A full buffer with no line end is debris from a crash. Skip half, since an entry may begin in the rest.
    offset += lines.empty() && full ? buffer.size() / 2 : lines.size();
    while (!lines.empty()) {
      if (std::optional<JournalEntry> entry = parse_entry(text::take_until(lines, '\n')))
        visit(std::move(*entry));
    }
    if (!full) return offset;
  }
}

}  // namespace gpudibs::sweeps
