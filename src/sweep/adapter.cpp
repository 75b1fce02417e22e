#include "sweep/adapter.hpp"

#include <algorithm>
#include <utility>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "sweep/script.hpp"

namespace gpudibs::sweeps {
namespace {

BadGpus::Gpus labels_in(const std::string& where) {
  const std::vector<std::string_view> labels = text::words(where, ",");
  return {labels.begin(), labels.end()};
}

}  // namespace

claims::ClaimRequest RequestAdapter::Changes::apply_to(claims::ClaimRequest wanted) const {
  Request& request = wanted.request;
  if (count) request.count = *count;
  if (memory) request.mem = *memory;
  if (memory) request.idle = false;
  if (std::ssize(only) >= std::max(request.count.least, 1)) request.only = only;
  request.exclude.insert(request.exclude.end(), exclude.begin(), exclude.end());
  wanted.context.before = [last = rank_last](const Device& first, const Device& second) {
    return std::ranges::count(last, label(first.index, first.slice)) <
           std::ranges::count(last, label(second.index, second.slice));
  };
  return wanted;
}

std::optional<Bytes> RequestAdapter::memory_for(std::size_t index) const {
  // Running jobs' peaks count only once some job has finished, since they may still be growing.
  if (!sweep_.settings().auto_memory || !sweep_.peak_memory()) return std::nullopt;
  const Bytes peak = std::max(sweep_.peak_memory().value_or(0), running_peak_);
  const Bytes size = std::max(peak + (peak / 4), least_.contains(index) ? least_.at(index) : 1_MiB);
  // Ask for a whole GPU if `size` is nearly that: even an idle GPU might not have `size` bytes free.
  return size < whole_ - (whole_ / 10) ? std::optional(size) : std::nullopt;
}

RequestAdapter::Changes RequestAdapter::changes_for(std::size_t index) const {
  const std::optional<int> count = count_of_line(sweep_.jobs(), index);
  // A job whose command names several GPUs may need every GPU, so bad ones are ranked last, not excluded.
  if (count > 1) return {memory_for(index), {}, {}, bad_gpus_.excluded(), count};
  return {memory_for(index), bad_gpus_.only_for(index), bad_gpus_.excluded(), bad_gpus_.suspects(), count};
}

void RequestAdapter::note_start(std::size_t index, const Changes& changes) {
  given_.erase(index);
  if (changes.memory) given_[index] = *changes.memory;
}

void RequestAdapter::note_past_start(std::size_t index, const std::string& gpus) {
  accept(bad_gpus_.note_success(index, labels_in(gpus)));
}

void RequestAdapter::requeue() {
  for (const std::size_t index : std::exchange(to_requeue_, {})) sweep_.run_again(index);
}

std::string_view RequestAdapter::review(std::size_t index, const JournalEntry& end) {
  const Outcome& outcome = end.outcome;
  if (end.is_done()) {
    given_.erase(index);
    accept(bad_gpus_.note_success(index, labels_in(outcome.gpus)));
    const bool has_figure = outcome.peak || sweep_.peak_memory();
    if (sweep_.settings().auto_memory && !has_figure && !std::exchange(told_of_no_figure_, true))
      sweep_.notify(
          "--mem auto: the driver gave no figure for a job's memory, so jobs keep whole GPUs until it does",
          true);
  }
  // The job succeeded or was stopped, so there is no failure to explain.
  if (end.is_done() || outcome.ending != Ending::exited) return "";
  if (outcome.evidence.out_of_gpu_memory && given_.contains(index)) {
    least_[index] = given_[index] * 2;
    return " with more memory";
  }
  if (outcome.duration() < BadGpus::start_up && count_of_line(sweep_.jobs(), index).value_or(1) == 1)
    accept(bad_gpus_.note_failure(index, labels_in(outcome.gpus)));
  return "";
}

void RequestAdapter::accept(const BadGpus::Verdict& verdict) {
  if (verdict.set_aside) {
    sweep_.notify(
        text::format("warning: GPU {} is set aside, since jobs fail at once there and succeed elsewhere. "
                     "They run again. See `gpudibs doctor`",
                     *verdict.set_aside),
        true);
    for (const std::size_t index : verdict.run_again) sweep_.restore_retries(index);
  }
  to_requeue_.insert(to_requeue_.end(), verdict.run_again.begin(), verdict.run_again.end());
}

}  // namespace gpudibs::sweeps
