#pragma once

// A lab's jobs on a machine of eight GPUs, served by the product's waiters or by a simpler rule.

#include <list>
#include <set>

#include "claims/queue/waiter.hpp"
#include "machines.hpp"
#include "memory_store.hpp"

namespace gpudibs::claims::lab {

inline constexpr int gpu_count = 8;

struct Job {
  int user = 0;
  int gpus = 1;
  Seconds submitted{};
  Seconds length{};
  bool of_sweep = false;
  std::optional<Seconds> started{};
};

/// Serves jobs. The clock is the simulation's.
class Rule {
 public:
  virtual ~Rule() = default;
  virtual void submit(Job& job) = 0;
  virtual void finish(Job& job) = 0;

  /// Starts jobs until no more can start, and returns them.
  virtual std::vector<Job*> start_all(int idle) = 0;

  SharedRecords shared;
};

/// Each job is a Waiter, as each `gpudibs run` is.
class Product final : public Rule {
 public:
  Product() {
    shared.expire = false;
    for (int index = 0; index < gpu_count; ++index) machine_.devices.push_back(gpu(index));
  }

  void submit(Job& job) override {
    ++newcomers_;
    const std::string user = std::to_string(job.user);
    const ClaimRequest wanted{{Purpose::job, user}, {.count = job.gpus, .idle = true}, {.user = user}};
    waiting_.emplace_back(&job, Waiter(wanted, {machine_, [this] { return machine_; }},
                                       std::make_unique<MemoryStore>(shared), shared.clock));
  }

  void finish(Job& job) override { running_.erase(&job); }

  std::vector<Job*> start_all(int idle) override {
    std::vector<Job*> started;
    const auto attempt = [&](std::pair<Job*, Waiter>& one) {
      std::optional<Grant> grant = one.second.attempt(true);
      if (!grant) return false;
      running_.emplace(one.first, std::move(*grant));
      started.push_back(one.first);
      idle -= one.first->gpus;
      return true;
    };
    const auto any_fits = [&] {
      return std::ranges::any_of(waiting_, [&](const auto& one) { return one.first->gpus <= idle; });
    };
    // Unless something fits, only newcomers have anything to do.
    if (!any_fits()) {
      for (auto one = std::prev(waiting_.end(), newcomers_); one != waiting_.end(); ++one) attempt(*one);
    }
    newcomers_ = 0;
    // Each waiter's turn comes after those before it in its queue, so a round that starts nothing is the
    // last.
    for (bool again = any_fits(); again;) again = waiting_.remove_if(attempt) > 0 && any_fits();
    return started;
  }

 private:
  std::ptrdiff_t newcomers_ = 0;
  Machine machine_{.origin = Origin::saved};
  std::list<std::pair<Job*, Waiter>> waiting_;
  std::map<Job*, Grant> running_;
};

/// The oldest waiting job that fits starts.
class WhateverFits final : public Rule {
 public:
  void submit(Job& job) override { waiting_.push_back(&job); }
  void finish(Job& /*job*/) override {}

  std::vector<Job*> start_all(int idle) override {
    std::vector<Job*> started;
    waiting_.remove_if([&](Job* job) {
      if (job->gpus > idle) return false;
      idle -= job->gpus;
      started.push_back(job);
      return true;
    });
    return started;
  }

 private:
  std::list<Job*> waiting_;
};

/// Runs the jobs, which are in the order of their submission, until all have started. Returns the waste: the
/// share of GPU time, up to the last submission, that stood idle while a waiting job would have fitted.
inline double simulate(Rule& rule, std::vector<Job>& jobs) {
  constexpr Seconds tick{600};  // claims age and waits grow between events too
  ManualClock& clock = rule.shared.clock;
  const Seconds last = jobs.back().submitted;
  std::multimap<Seconds, Job*> ends;
  std::multiset<int> waiting;
  int idle = gpu_count;
  Seconds wasted{};
  for (auto next = jobs.begin(); next != jobs.end() || !waiting.empty();) {
    const Seconds before = clock.now();
    const bool would_fit = !waiting.empty() && *waiting.begin() <= idle;
    const Seconds now = std::min({would_fit ? before + tick : Seconds::max(),
                                  next == jobs.end() ? Seconds::max() : next->submitted,
                                  ends.empty() ? Seconds::max() : ends.begin()->first});
    if (now <= last && would_fit) wasted += idle * (now - before);
    clock.sleep(now - before);
    for (; !ends.empty() && ends.begin()->first <= now; ends.erase(ends.begin())) {
      rule.finish(*ends.begin()->second);
      idle += ends.begin()->second->gpus;
    }
    for (; next != jobs.end() && next->submitted <= now; ++next) {
      rule.submit(*next);
      waiting.insert(next->gpus);
    }
    for (Job* job : rule.start_all(idle)) {
      job->started = now;
      idle -= job->gpus;
      waiting.erase(waiting.find(job->gpus));
      ends.emplace(now + job->length, job);
    }
  }
  return wasted / (last * gpu_count);
}

}  // namespace gpudibs::claims::lab
