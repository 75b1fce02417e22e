#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "gpudibs/errors.hpp"
#include "gpudibs/units.hpp"
#include "platform/file.hpp"

// A sweep's append-only record. docs/formats.md has the format.
namespace gpudibs::jobs {

enum class Event : std::uint8_t { start, submit, done, failed, interrupted };

struct JournalEntry {
  Event event = Event::start;
  std::uint64_t key = 0;   ///< identifies the job by its command
  std::size_t number = 0;  ///< its place in the list at the time, from 1
  Time started{};
  Time ended{};
  std::optional<int> status{};
  std::optional<Bytes> peak{};
  std::string where{};  ///< its GPUs or, for `submit`, its Slurm task
  std::string text{};   ///< its label at the start, and a note at the end

  [[nodiscard]] bool is_end() const { return event >= Event::done; }
  [[nodiscard]] std::string log_name() const;

  bool operator==(const JournalEntry&) const = default;
};

std::string to_line(const JournalEntry& entry);

/// Nothing for a line that a full disk tore. An entry that follows a torn one on its line is still read.
std::optional<JournalEntry> parse_entry(std::string_view line);

class Journal {
 public:
  /// Creates the file if need be. Throws InputError if it is something else, or of a newer version.
  explicit Journal(std::string path);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const platform::File& file() const { return file_; }

  /// In one write, so that several processes can append. Throws Error.
  void append(const JournalEntry& entry) const;

  /// Visits the entries from byte `offset` on, and gives the offset to go on from.
  std::uint64_t read_from(std::uint64_t offset, const std::function<void(JournalEntry)>& visit) const;

 private:
  void write(std::string_view text) const;

  std::string path_;
  platform::File file_;
};

Error cannot_write(const std::string& path, std::error_code error);

}  // namespace gpudibs::jobs
