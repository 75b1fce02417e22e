#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "claims/record.hpp"
#include "platform/wait.hpp"

namespace gpudibs::claims {

/// A record that this process has published. Destroying it withdraws the record.
class PublishedRecord {
 public:
  virtual ~PublishedRecord() = default;

  [[nodiscard]] virtual const Record& record() const = 0;

  /// The name under which `Store::names` lists the record.
  [[nodiscard]] virtual std::string name() const = 0;

  /// Renews the record's lifetime. If somebody has deleted the record, publishes it again.
  virtual void refresh() = 0;
};

/// A held lock on the store of records. Destroying it releases the lock.
class StoreLock {
 public:
  virtual ~StoreLock() = default;
};

/// How long to wait for the store's lock. The lock only saves retries, so a claimant soon goes on without it.
inline constexpr Seconds lock_timeout{0.25};

/// One process's access to the claims and the queue, which all processes share. FolderStore keeps them in
/// files, and tests keep them in memory. Each function throws Error if the store can't be used.
class Store {
 public:
  virtual ~Store() = default;

  /// The names of all records of a kind, in no order. Records that have ended may be among them.
  virtual std::vector<std::string> names(RecordKind kind) = 0;

  /// The record with this name, or nothing if it has ended or expired.
  virtual std::optional<Record> read(RecordKind kind, const std::string& name) = 0;

  /// Publishes a record under a new id, with the name `prefix` + id. On return, every process can read it.
  virtual std::unique_ptr<PublishedRecord> publish(RecordKind kind, Record record,
                                                   const std::string& prefix) = 0;

  /// Locks the store against other claimants. Returns null if the lock can't be had within `timeout`.
  virtual std::unique_ptr<StoreLock> lock(Seconds timeout) = 0;

  /// Makes `wait` return early when this record ends. An end can be missed, so callers must poll too.
  virtual void watch(RecordKind kind, const std::string& id) = 0;
  virtual void stop_watching() = 0;

  /// Sleeps until a watched record ends, a file in `others` is ready, or `limit` passes. Gives the ended ids.
  virtual std::vector<std::string> wait(Seconds limit, const platform::Files& others) = 0;
};

/// The live records of a kind, oldest first.
Records read_all(Store& store, RecordKind kind);

/// The live claims, with `Share::pids` set to the GPU processes that run under each.
Records live_claims(Store& store, const Machine& machine);

}  // namespace gpudibs::claims
