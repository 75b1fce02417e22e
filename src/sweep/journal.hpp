#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/journal_entry.hpp"
#include "sweep/folder.hpp"

// A sweep's append-only record. docs/formats.md has the format.
namespace gpudibs::sweeps {

std::string to_line(const JournalEntry& entry);

/// Of either version. Nothing for a line that a full disk tore. An entry that follows a torn one on its line
/// is still read.
std::optional<JournalEntry> parse_entry(std::string_view line);

/// Of a job's log, result and folder. `generation` counts how often it has been started afresh.
std::string job_name(std::size_t number, std::uint64_t key, int generation = 0);

class Journal {
 public:
  enum class Access : std::uint8_t { read, append };

  /// To append, it creates the file if need be. Throws InputError if it is something else, or of a newer
  /// version.
  Journal(const Folder& folder, Access access);

  [[nodiscard]] int version() const { return version_; }
  [[nodiscard]] std::uint64_t size() const { return file_.info().size; }
  /// Keeps earlier releases out, since they would skip today's entries. The old entries stay as they are.
  void raise_version();

  /// In one write, so that several processes can append. It returns once they are on the disk. Throws Error.
  void append(const std::vector<JournalEntry>& entries) const;

  /// Visits the entries from byte `offset` on, and gives the offset to go on from.
  std::uint64_t read_from(std::uint64_t offset, const std::function<void(JournalEntry)>& visit) const;

 private:
  void write(std::string_view text) const;

  std::string path_;
  platform::File file_;
  int version_ = 2;
};

}  // namespace gpudibs::sweeps
