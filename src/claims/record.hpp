#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/status.hpp"
#include "platform/process.hpp"

// What a file in the claims folder says: a claim, a place in the queue, or a hint. docs/formats.md has the
// format.
namespace gpudibs::claims {

inline constexpr std::size_t record_limit = 256_KiB;

struct Share {
  std::string gpu;                ///< its `key_of`
  std::optional<Bytes> memory{};  ///< absent for the whole GPU
  Bytes outsiders = 0;            ///< what work without a claim was using at the grant

  bool operator==(const Share&) const = default;
};

struct Record {
  std::string id{};  ///< from the file's name
  std::vector<Share> gpus{};
  ClaimKind kind = ClaimKind::job;
  std::string user{};  ///< a uid, or GPUDIBS_USER
  std::string command{};
  std::string parent{};
  std::optional<platform::ProcessId> process{};
  Time since{};
  std::optional<Time> until{};
  int per_gpu = 0;
  int count = 0;        ///< of a waiter
  std::string wants{};  ///< likewise

  [[nodiscard]] const Share* share_of(std::string_view gpu) const;

  bool operator==(const Record&) const = default;
};

using Records = std::vector<Record>;

std::string to_text(const Record& record);

/// The line that, appended to a record, ties it to a process.
std::string process_line(const platform::ProcessId& process);

/// Nothing if the text is not an intact record. One of an unknown version holds its GPUs whole.
std::optional<Record> parse_record(std::string_view content);

const Record* find_record(const Records& records, std::string_view id);

/// The time, as finely as a record keeps it.
Time now();

/// The key of the user who runs this process.
std::string own_user();

/// A user's key as people know it.
std::string user_label(const std::string& user);

/// `alice (python train.py)`.
std::string holder_label(const Record& record);

/// A command as other users are shown it: the program and its script, and no options, which can hold secrets.
std::string command_label(const std::vector<std::string>& command);

}  // namespace gpudibs::claims
