#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/journal_entry.hpp"
#include "sweep/folder.hpp"

// A sweep's journal: the append-only file of its jobs' outcomes. docs/formats.md has the format.
namespace gpudibs::sweeps {

std::string to_line(const JournalEntry& entry);

/// Parses a journal line of format version 1 or 2; nothing if a full disk cut it short. A whole entry that
/// follows a partial one on the same line is still read.
std::optional<JournalEntry> parse_entry(std::string_view line);

/// The base name of a job's log, result and folder. `generation` counts how often the job was started afresh.
std::string job_name(std::size_t number, std::uint64_t key, int generation = 0);

class Journal {
 public:
  enum class Access : std::uint8_t { read, append };

  /// Opens a sweep's journal, creating it for `append`. Throws InputError if the file is not a journal, or
  /// has a newer format.
  Journal(const Folder& folder, Access access);

  [[nodiscard]] int version() const { return version_; }
  [[nodiscard]] std::uint64_t size() const { return file_.info().size; }
  /// Marks the journal as version 2, so that releases that would skip its new entries refuse it instead.
  void raise_version();

  /// Appends the entries in one write, so several processes can append, and syncs them to disk. Throws Error.
  void append(const std::vector<JournalEntry>& entries) const;

  /// Calls `visit` for each entry from byte `offset` on, and returns the offset at which to continue later.
  std::uint64_t read_from(std::uint64_t offset, const std::function<void(JournalEntry)>& visit) const;

 private:
  void write(std::string_view text) const;

  std::string path_;
  platform::File file_;
  int version_ = 2;
};

}  // namespace gpudibs::sweeps
