#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/status.hpp"
#include "model/process.hpp"

// What processes tell each other through the claims folder. docs/architecture.md has the protocol.
namespace gpudibs::claims {

enum class RecordKind : std::uint8_t {
  claim,
  ticket,  ///< a waiter's place in its user's queue
  head,    ///< the first waiter of such a queue, with the GPUs that it waits for
  hint,    ///< `auto_cuda` has just sent a process to these GPUs
};

/// A record's part of one GPU.
struct Share {
  std::string gpu;                ///< its `key_of`
  std::optional<Bytes> memory{};  ///< the promise; absent for the whole GPU
  Bytes outsiders = 0;            ///< what work without a claim was using at the grant

  /// The GPU's processes that run under the claim, if that is known. It is not stored: see `trace_processes`.
  std::optional<std::vector<int>> pids{};

  bool operator==(const Share&) const = default;
};

struct Record {
  std::string id{};  ///< given by the store
  std::vector<Share> gpus{};
  ClaimKind kind = ClaimKind::job;
  std::string user{};  ///< a uid, or GPUDIBS_USER
  std::string command{};
  std::string parent{};                ///< the id of the claim that it is nested in
  std::optional<ProcessId> process{};  ///< the record ends with it
  Time since{};
  std::optional<Time> until{};
  int per_gpu = 0;
  int count = 0;        ///< how many GPUs a waiter needs
  std::string wants{};  ///< its request, in words

  // Neither of these is stored.
  std::string user_name{};         ///< `user` as people know it
  std::optional<Time> saved_at{};  ///< for a claim from a saved status, which does not age

  [[nodiscard]] const Share* share_of(std::string_view gpu) const;

  bool operator==(const Record&) const = default;
};

using Records = std::vector<Record>;

/// Null if there is none.
const Record* find_record(const Records& records, std::string_view id);

/// `alice (python train.py)`.
std::string holder_label(const Record& record);

/// A command as other users are shown it: the program and its script, and no options, which can hold secrets.
std::string command_label(const std::vector<std::string>& command);

}  // namespace gpudibs::claims
