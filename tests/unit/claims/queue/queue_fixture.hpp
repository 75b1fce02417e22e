#pragma once

#include <gtest/gtest.h>

#include <list>

#include "claims/queue/waiter.hpp"
#include "gpudibs/errors.hpp"
#include "machines.hpp"
#include "memory_store.hpp"
#include "model/request.hpp"

namespace gpudibs::claims {

using namespace std::chrono_literals;

/// How a simulated process differs from a plain `run`.
struct How {
  std::optional<Seconds> during{};
  bool yields = false;
  std::optional<Seconds> time_limit{};
  int pid = 0;
  bool detached = false;
};

/// A simulated process that wants GPUs.
struct Job {
  MemoryStore* store = nullptr;
  std::optional<Waiter> waiter;
  std::optional<Grant> grant;
  bool stopped = false;
  int readings = 0;

  /// Empty while it waits.
  [[nodiscard]] std::vector<int> gpus() const { return grant ? picked(grant->decision) : std::vector<int>(); }
  [[nodiscard]] bool waits() const { return waiter && !grant; }
  Waiter& place() { return waiter.value(); }  // NOLINT(bugprone-unchecked-optional-access): a test may throw

  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): likewise
  [[nodiscard]] PublishedRecord& claim() const { return *grant.value().claim; }

  void attempt() { grant = place().attempt(true); }
  void end() {
    grant.reset();
    waiter.reset();
  }
};

class Queue : public testing::Test {
 protected:
  void have_gpus(int count) {
    for (int index = 0; index < count; ++index) machine.devices.push_back(gpu(index));
  }

  /// A job that has not yet made its first attempt.
  Job& prepare(const std::string& user, Request request = {}, const How& how = {}) {
    Job& job = jobs.emplace_back();
    request.idle = !is_sized(request);
    auto store = std::make_unique<MemoryStore>(shared);
    job.store = store.get();
    const auto read = [this, &job] {
      ++job.readings;
      shared.clock.sleep(reading_takes);
      if (driver_fails) throw DriverError("the driver fails");
      return machine;
    };
    const ProcessId process{how.pid != 0 ? how.pid : 1000 + static_cast<int>(jobs.size()), 1, 1};
    const ClaimRequest wanted{
        .requester =
            {how.during ? Purpose::hold : Purpose::job, user, "", process, {{process.pid, 1}}, how.yields},
        .request = request,
        .draft = {.kind = how.during ? ClaimKind::hold : ClaimKind::job,
                  .user = user,
                  .process = how.during ? std::nullopt : std::optional(process),
                  .yields = how.yields,
                  .grace = 30s,
                  .detached = how.detached},
        .context = {.for_claim = true},
        .during = how.during,
        .time_limit = how.time_limit};
    job.waiter.emplace(wanted, MachineSource{machine, read, 30s}, std::move(store), shared.clock);
    return job;
  }

  Job& start(const std::string& user, const Request& request = {}, const How& how = {}) {
    shared.clock.sleep(1ms);
    Job& job = prepare(user, request, how);
    job.attempt();
    return job;
  }

  /// Each waiter attempts when it would have woken. The newest looks first, so no order comes from the test.
  void pass(Seconds duration, Seconds step = 100ms) {
    for (const Seconds end = shared.clock.now() + duration; shared.clock.now() < end;) {
      // NOLINTNEXTLINE(modernize-loop-convert): clang 14 can't compile libstdc++'s views
      for (auto job = jobs.rbegin(); job != jobs.rend(); ++job) {
        if (job->waits() && !job->stopped && job->place().pause(0s)) job->attempt();
      }
      shared.clock.sleep(step);
    }
  }

  void finish(Job& job) {
    job.end();
    pass(500ms);
  }

  /// A long time in a moment. The waiters' records would expire between such steps.
  void skip(Seconds duration) {
    shared.expire = false;
    pass(duration, 1min);
    pass(3s);
    shared.expire = true;
  }

  Machine machine{.origin = Origin::saved};
  bool driver_fails = false;
  Seconds reading_takes{};
  SharedRecords shared;
  std::list<Job> jobs;
};

}  // namespace gpudibs::claims
