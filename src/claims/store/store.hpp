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

  /// As `Store::names` lists it.
  [[nodiscard]] virtual std::string name() const = 0;

  /// Renews its lifetime. If somebody has deleted it, publishes it again and returns true.
  virtual bool refresh() = 0;
};

/// Destroying it unlocks the store.
class StoreLock {
 public:
  virtual ~StoreLock() = default;
};

/// The lock only saves retries and keeps order. No claim's safety rests on it, so nobody waits long for it.
inline constexpr Seconds lock_timeout{0.25};

/// One process's access to the records that all share. FolderStore is the real one, and tests have one in
/// memory. Each function throws Error if the store can't be used.
class Store {
 public:
  virtual ~Store() = default;

  /// In no order, and with those of records that have ended.
  virtual std::vector<std::string> names(RecordKind kind) = 0;

  /// Nothing if the record has ended or expired.
  virtual std::optional<Record> read(RecordKind kind, const std::string& name) = 0;

  /// Gives the record a new id. Its name is `prefix` and then that id. From the return on, all can read it.
  virtual std::unique_ptr<PublishedRecord> publish(RecordKind kind, Record record,
                                                   const std::string& prefix) = 0;

  /// Null if the lock can't be had in time.
  virtual std::unique_ptr<StoreLock> lock(Seconds timeout) = 0;

  /// Makes `wait` return early when this record ends. That is a courtesy: an end can go unnoticed.
  virtual void watch(RecordKind kind, const std::string& id) = 0;
  virtual void stop_watching() = 0;

  /// Sleeps until a watched record ends, one of `others` is ready, or the time is up. Returns the ids that
  /// ended.
  virtual std::vector<std::string> wait(Seconds limit, const platform::Files& others) = 0;
};

/// The live records of a kind, oldest first.
Records read_all(Store& store, RecordKind kind);

/// The live claims, each with its processes on this machine.
Records live_claims(Store& store, const Machine& machine);

}  // namespace gpudibs::claims
