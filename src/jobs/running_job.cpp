#include "jobs/running_job.hpp"

#include "base/format.hpp"
#include "base/unicode.hpp"
#include "platform/process.hpp"

namespace gpudibs::jobs {
namespace {

constexpr Seconds longest_wait{0.5};
constexpr Seconds patience_with_leftovers{5};

platform::Child start_with_claim(const platform::Command& command, const Environment& variables,
                                 const platform::File& log, const claims::RecordFile* claim) {
  // With a copy of the lock, the job keeps its claim even if we are killed.
  const platform::File lock = claim ? platform::inheritable_copy(claim->locked_file()) : platform::File();
  return platform::start_job(command, variables, log);
}

}  // namespace

JobEnd failure_to_start(const platform::Command& command, std::error_code error) {
  return {.status = error == std::errc::no_such_file_or_directory ? 127 : 126,
          .note = text::format("can't run {}: {}", text::quote(command.front()), error.message())};
}

RunningJob::RunningJob(const platform::Command& command, const Environment& variables,
                       const platform::File& log, claims::RecordFile* claim,
                       const std::optional<std::string>& source)
    : claim_(claim),
      process_(start_with_claim(command, variables, log, claim)),
      marks_{platform::identify_process(process_.pid()), claim ? claim->record().id : "", true},
      ended_(platform::watch_process(process_.pid())) {
  if (claim == nullptr) return;
  claim->set_process(marks_.first);
  terms_.emplace(*claim, source);
}

bool RunningJob::wait(const platform::File& other) {
  Seconds limit = ended_ && !stopper_ ? longest_wait : Stopper::period;
  if (terms_ && !stopper_) limit = std::min(limit, terms_->time_to_check());
  const platform::Files files{&other, &ended_};
  const std::vector<std::size_t> ready =
      claim_ ? claim_->keep_alive(files, limit) : platform::wait_for_any(files, platform::after(limit));

  std::optional<EarlyEnd> early;
  if (!stopper_ && !has_ended() && terms_) early = terms_->check();
  if (early) {
    end_.note = "it " + early->words;
    if (early->cause != EarlyEnd::Cause::idle) {
      stop({platform::terminate_signal}, claim_->record().grace);
      end_.cause =
          early->cause == EarlyEnd::Cause::evicted ? JobEnd::Cause::evicted : JobEnd::Cause::time_limit;
    }
  }
  if (stopper_) stopper_->step();
  return !ready.empty() && ready.front() == 0;
}

void RunningJob::stop(std::deque<platform::Signal> signals, Seconds patience) {
  if (stopper_ || has_ended()) return;
  stopper_.emplace(marks_, std::move(signals), patience);
  end_.cause = JobEnd::Cause::stopped;
}

JobEnd RunningJob::finish() {
  end_.status = process_.status().value_or(0);
  if (!stopper_) stopper_ = Stopper(marks_, {platform::terminate_signal}, patience_with_leftovers);
  stopper_->finish();
  terms_.reset();
  return end_;
}

}  // namespace gpudibs::jobs
