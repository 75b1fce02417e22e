#include "sweep/bad_gpus.hpp"

#include <algorithm>

namespace gpudibs::sweeps {
namespace {

constexpr std::size_t suspicious_failures = 3;

}  // namespace

BadGpus::Verdict BadGpus::note_success(std::size_t job, const Gpus& gpus) {
  Verdict verdict;
  for (const std::string& gpu : gpus) {
    failures_.erase(gpu);
    last_success_[gpu] = gpus;
  }
  if (trial_ && std::ranges::count(gpus, trial_->suspect) > 0) trial_.reset();
  if (trial_ && trial_->job == job) {
    verdict = {trial_->suspect, failures_[trial_->suspect]};
    std::erase(verdict.run_again, job);
    set_aside_.push_back(trial_->suspect);
    failures_.erase(trial_->suspect);
    trial_.reset();
  }
  start_trial(verdict);
  return verdict;
}

BadGpus::Verdict BadGpus::note_failure(std::size_t job, const Gpus& gpus) {
  Verdict verdict;
  if (trial_ && trial_->job == job && std::ranges::count(gpus, trial_->suspect) == 0) {
    failures_.erase(trial_->suspect);
    at_fault_.insert(job);
    trial_.reset();
  }
  if (at_fault_.contains(job)) return verdict;
  for (const std::string& gpu : gpus) {
    // If the job started on a GPU that has since been found faulty, just run the job again.
    if (std::ranges::count(set_aside_, gpu) > 0) return {std::nullopt, {job}};
  }
  for (const std::string& gpu : gpus) {
    if (std::ranges::count(failures_[gpu], job) == 0) failures_[gpu].push_back(job);
  }
  start_trial(verdict);
  return verdict;
}

void BadGpus::start_trial(Verdict& verdict) {
  const Gpus failing = suspects();
  if (trial_ || failing.empty() || !may_run_again_) return;
  const auto is_doubted = [&](const std::string& gpu) {
    return std::ranges::count(failing, gpu) + std::ranges::count(set_aside_, gpu) > 0;
  };
  Gpus working;
  for (const auto& [gpu, together] : last_success_) {
    if (std::ranges::none_of(together, is_doubted))
      working.insert(working.end(), together.begin(), together.end());
  }
  if (working.empty()) return;
  trial_ = {failing.front(), failures_[failing.front()].front(), working};
  verdict.run_again.push_back(trial_->job);
}

void BadGpus::call_off_trial() {
  trial_.reset();
  last_success_.clear();
}

BadGpus::Gpus BadGpus::suspects() const {
  Gpus gpus;
  for (const auto& [gpu, jobs] : failures_) {
    if (jobs.size() >= suspicious_failures) gpus.push_back(gpu);
  }
  return gpus;
}

BadGpus::Gpus BadGpus::excluded() const {
  Gpus gpus = set_aside_;
  if (trial_) gpus.push_back(trial_->suspect);
  return gpus;
}

}  // namespace gpudibs::sweeps
