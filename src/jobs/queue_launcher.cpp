#include "jobs/queue_launcher.hpp"

#include "gpudibs/decision.hpp"
#include "jobs/command.hpp"
#include "jobs/state_folder.hpp"
#include "platform/file.hpp"
#include "platform/memory.hpp"
#include "supervisor/acquire.hpp"
#include "supervisor/job_environment.hpp"

namespace gpudibs::jobs {

claims::ClaimRequest claim_request_of(const JobSpec& spec, const Request& request) {
  return make_claim_request(request, claims::Purpose::job,
                            claims::command_label(without_assignments(spec.command)), spec.terms);
}

std::optional<claims::Grant> QueueLauncher::wait_for_claim(const Request& request) {
  static constexpr Seconds note_period{5};
  const auto join_queue = [&] {
    claims::ClaimRequest wanted = claim_request_of(spec_, request);
    wanted.first = first_;
    return make_detached_waiter(std::move(wanted), assignment_.options, queue_key_);
  };
  claims::Waiter waiter = join_queue();
  std::string& note = progress_.waits_for;
  bool due = true;
  for (platform::Instant next_note; !is_called_off();) {
    const bool moves = assignment_.file.is_marked_first();
    first_ = first_ || moves;
    if (moves) waiter = join_queue();
    std::optional<claims::Grant> grant = due || moves ? waiter.attempt(true) : std::nullopt;
    if (moves) assignment_.file.clear_first_mark();
    if (grant) return grant;
    const std::string earlier = note;
    if (!waiter.is_head()) {
      note = "behind your earlier requests";
    } else if (platform::SteadyClock::now() >= next_note) {
      note = waiter.obstacles_in_brief();
      next_note = platform::after(note_period);
    }
    if (note != earlier) save();
    placed_();
    platform::release_freed_memory();  // memory freed after listing a long queue is most of our footprint
    due = waiter.pause(Seconds::max(), {&assignment_.inbox.stops(), &assignment_.inbox.wakes()});
    assignment_.inbox.clear_wakes();
  }
  return std::nullopt;
}

void QueueLauncher::start() {
  const std::optional<Request> request = spec_.request_to_claim();
  if (!request) {
    placed_();
    // Hide the GPUs from a job that asked for 0. A job with no request at all claims GPUs for itself.
    Environment variables = spec_.request ? environment(Decision()) : Environment();
    variables.emplace_back("GPUDIBS_CLAIM", "");
    launch(nullptr, variables, "", log_path(assignment_.id));
    return;
  }
  grant_ = wait_for_claim(*request);
  if (!grant_) return;
  // Answer the submitter before `launch` forks, or the extra process would keep the channel to it open.
  placed_();
  launch(&claims::file_of(*grant_->claim),
         supervisor::job_environment(grant_->decision, spec_.naming,
                                     supervisor::claim_variables(*grant_, assignment_.options)),
         picked_labels(grant_->decision), log_path(assignment_.id));
}

void QueueLauncher::finish() {
  ChildLauncher::finish();
  grant_.reset();
  static_cast<void>(platform::sync_file(spec_.result));  // most jobs write no result
  // A job that gave up its GPUs to another goes to the front of its user's queue.
  first_ = progress_.outcome.ending == Ending::gave_way;
}

}  // namespace gpudibs::jobs
