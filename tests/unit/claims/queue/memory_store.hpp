#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "claims/queue/clock.hpp"
#include "claims/rules/expiry.hpp"
#include "claims/store/store.hpp"

namespace gpudibs::claims {

/// Time passes only in `sleep`, which runs the events that fall due.
class ManualClock final : public Clock {
 public:
  Seconds now() override { return elapsed_; }

  void sleep(Seconds duration) override {
    sleep_unless(duration, [] { return false; });
  }

  /// Returns early if an event makes `woken` true.
  void sleep_unless(Seconds duration, const std::function<bool()>& woken) {
    const Seconds end = elapsed_ + std::max(duration, Seconds(0));
    while (!woken() && !events_.empty() && events_.begin()->first <= end) {
      const auto event = events_.extract(events_.begin());
      elapsed_ = event.key();
      event.mapped()();
    }
    if (!woken()) elapsed_ = end;
  }

  void after(Seconds delay, std::function<void()> event) {
    events_.emplace(elapsed_ + delay, std::move(event));
  }

 private:
  Seconds elapsed_{};
  std::multimap<Seconds, std::function<void()>> events_;
};

/// What the stores of all simulated processes share.
struct SharedRecords {
  ManualClock clock;
  std::map<std::pair<RecordKind, std::string>, Record> entries;
  int published = 0;
  bool expire = true;  ///< off where waiters look too seldom to keep their records fresh
};

/// One process's store. It never has the lock, as if its holder were stopped, so nothing can rest on that.
class MemoryStore final : public Store {
 public:
  explicit MemoryStore(SharedRecords& shared) : shared_(shared) {}

  /// Called before and after a claim is published, so that a test can let another process run just then.
  std::function<void()> before_claim = [] {};
  std::function<void()> after_claim = [] {};
  int listings = 0;

  std::vector<std::string> names(RecordKind kind) override {
    ++listings;
    std::vector<std::string> found;
    for (auto entry = shared_.entries.lower_bound({kind, ""});
         entry != shared_.entries.end() && entry->first.first == kind; ++entry)
      found.push_back(entry->first.second);
    return found;
  }

  std::optional<Record> read(RecordKind kind, const std::string& name) override {
    const auto found = shared_.entries.find({kind, name});
    if (found == shared_.entries.end()) return std::nullopt;
    const Record& record = found->second;
    return shared_.expire && has_expired(kind, record, shared_.clock.now()) ? std::nullopt
                                                                            : std::optional(record);
  }

  std::unique_ptr<PublishedRecord> publish(RecordKind kind, Record record,
                                           const std::string& prefix) override {
    if (kind == RecordKind::claim) before_claim();
    record.id = std::to_string(1'000'000 + ++shared_.published);
    record.user_name = record.user;
    auto published = std::make_unique<Published>(shared_, std::pair(kind, prefix + record.id), record);
    if (kind == RecordKind::claim) after_claim();
    return published;
  }

  std::unique_ptr<StoreLock> lock(Seconds /*timeout*/) override { return nullptr; }
  void watch(RecordKind /*kind*/, const std::string& id) override { watched_.push_back(id); }
  void stop_watching() override { watched_.clear(); }

  std::vector<std::string> wait(Seconds limit, const platform::Files& /*others*/) override {
    shared_.clock.sleep_unless(limit, [&] { return !ended().empty(); });
    return ended();
  }

 private:
  class Published final : public PublishedRecord {
   public:
    Published(SharedRecords& shared, std::pair<RecordKind, std::string> key, Record record)
        : shared_(shared), key_(std::move(key)), record_(std::move(record)) {
      refresh();
    }
    ~Published() override { shared_.entries.erase(key_); }

    [[nodiscard]] const Record& record() const override { return record_; }
    [[nodiscard]] std::string name() const override { return key_.second; }
    void refresh() override {
      record_.refreshed = shared_.clock.now();
      shared_.entries.insert_or_assign(key_, record_);
    }

   private:
    SharedRecords& shared_;
    std::pair<RecordKind, std::string> key_;
    Record record_;
  };

  [[nodiscard]] std::vector<std::string> ended() const {
    std::vector<std::string> ids = watched_;
    for (const auto& [key, entry] : shared_.entries) std::erase(ids, entry.id);
    return ids;
  }

  SharedRecords& shared_;
  std::vector<std::string> watched_;
};

}  // namespace gpudibs::claims
