// The queue's waste and waits in a model of a lab's work. docs/performance.md describes the model.

#include <array>
#include <iostream>
#include <random>

#include "base/format.hpp"
#include "claims/queue/lab.hpp"

namespace gpudibs::claims::lab {
namespace {

using namespace std::chrono_literals;

constexpr Seconds period = 14 * 24h;
constexpr int users = 6;
constexpr unsigned first_seed = 1001;  // `youth_for` was tuned on the seeds 1 to 300

std::vector<Job> workload(unsigned seed, Seconds mean_gap) {
  std::mt19937 random(seed);
  const auto uniform = [&](double least, double most) {
    return std::uniform_real_distribution(least, most)(random);
  };
  const auto log_normal = [&](Seconds median, double sigma, Seconds most) {
    return std::min(median * std::lognormal_distribution(0.0, sigma)(random), most);
  };
  const auto gap = [&] { return mean_gap * std::exponential_distribution(1.0)(random); };
  std::vector<Job> jobs;
  for (int user = 0; user < users; ++user) {
    for (Seconds now = gap(); now < period; now += gap()) {
      const double kind = uniform(0, 1);
      if (kind < 0.12) {
        for (int left = static_cast<int>(uniform(8, 41)); left > 0; --left)
          jobs.push_back({user, 1, now, uniform(5, 40) * Seconds(1min), true});
      } else if (kind < 0.8) {
        jobs.push_back({user, 1, now, log_normal(45min, 1.7, 72h)});
      } else {
        jobs.push_back(
            {user, std::array{2, 2, 2, 4, 4, 8}.at(random() % 6), now, log_normal(60min, 1.3, 48h)});
      }
    }
  }
  std::ranges::stable_sort(jobs, {}, &Job::submitted);
  return jobs;
}

/// The mean and the worst, in hours, without sweeps' jobs.
std::pair<double, double> waits(const std::vector<Job>& jobs, int gpus) {
  double sum = 0;
  double worst = 0;
  int count = 0;
  for (const Job& job : jobs) {
    if (job.gpus != gpus || job.of_sweep) continue;
    const double hours = (job.started.value_or(job.submitted) - job.submitted) / 1h;
    sum += hours;
    worst = std::max(worst, hours);
    ++count;
  }
  return {sum / std::max(count, 1), worst};
}

template <class Served>
void report(const char* name, Seconds mean_gap, unsigned seeds) {
  double load = 0;
  double waste = 0;
  std::vector<Job> all;
  for (unsigned seed = first_seed; seed < first_seed + seeds; ++seed) {
    std::vector<Job> jobs = workload(seed, mean_gap);
    Served rule;
    waste += simulate(rule, jobs) / seeds;
    for (const Job& job : jobs) load += job.gpus * job.length / (period * gpu_count * seeds);
    all.insert(all.end(), jobs.begin(), jobs.end());
  }
  const auto [mean, worst] = waits(all, gpu_count);
  std::cout << text::format("| {:.2f} | {} | {:.1f}% | {:.1f} | {:.1f} ({:.0f}) |\n", load, name, waste * 100,
                            waits(all, 1).first, mean, worst)
            << std::flush;
}

}  // namespace
}  // namespace gpudibs::claims::lab

int main() {  // NOLINT(bugprone-exception-escape): a benchmark may crash
  using namespace gpudibs::claims::lab;
  constexpr unsigned seeds = 300;  // the mean of six still varies by a factor of two
  std::cout << "| Load | Rule | Waste | Wait, 1 GPU | Wait, 8 GPUs (worst) |\n|---|---|---|---|---|\n";
  for (const int minutes : {420, 270}) {
    report<WhateverFits>("whatever fits", std::chrono::minutes(minutes), seeds);
    report<Product>("gpudibs", std::chrono::minutes(minutes), seeds);
  }
}
