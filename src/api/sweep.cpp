#include "gpudibs/sweep.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "api/acquire.hpp"
#include "base/format.hpp"
#include "base/names.hpp"
#include "jobs/slurm/commands.hpp"
#include "jobs/sweep/schedulers.hpp"
#include "jobs/sweep/timeline.hpp"
#include "model/request.hpp"
#include "platform/child.hpp"

namespace gpudibs {
namespace {

void check_settings(const Sweep& settings) {
  if (settings.jobs && *settings.jobs < 1) throw InputError("--jobs must be at least 1");
  if (settings.retries < 0) throw InputError("--retries must be 0 or more");
  if (settings.out == "") throw InputError("--out is empty");
  if (settings.on == Scheduler::local && !settings.sbatch_args.empty())
    throw InputError("--sbatch-arg needs --on slurm");
  if (settings.on == Scheduler::slurm && settings.naming == Naming::uuids)
    throw InputError("Slurm can't express --uuid: it names the GPUs itself");
}

/// A typo should not fail a thousand times.
void check_program(const JobList& jobs) {
  const std::string program = jobs.command(0).front();
  const int error =
      program == jobs.command(jobs.size() - 1).front() ? platform::why_not_executable(program) : 0;
  if (error != 0)
    throw InputError(text::format("can't run {}: {}", text::quote(program), platform::error_text(error)));
}

SweepReport conclude(const jobs::SweepState& sweep) {
  jobs::Timeline timeline;
  SweepReport report = sweep.report([&](const jobs::Entry& attempt) { timeline.add(attempt); });
  const std::string path = sweep.folder() + "/timeline.svg";
  if (!platform::write_file(path, timeline.draw(sweep.jobs()))) throw jobs::cannot_write(path, errno);
  return report;
}

}  // namespace

// What can be refused is refused before the folder is made.
SweepReport sweep(const Request& request, const JobList& jobs, const Sweep& settings,
                  const Options& options) {
  validate(request);
  check_settings(settings);
  if (settings.on == Scheduler::slurm) {
    const std::string gres = slurm::gres_for(request, options);
    jobs::SweepState sweep(jobs, settings);
    jobs::run_on_slurm(sweep, gres, options);
    return conclude(sweep);
  }
  check_program(jobs);
  const std::string name =
      "sweep " + text::printable(platform::base_name(settings.out.value_or(jobs.default_folder())));
  claims::Waiter waiter = make_waiter(apply_for(request, claims::Purpose::job, name), options);
  jobs::SweepState sweep(jobs, settings);
  for (const std::string& warning : waiter.machine().warnings) sweep.notify("warning: " + warning, true);
  jobs::run_locally(sweep, waiter, options);
  return conclude(sweep);
}

std::size_t SweepReport::count(JobState state) const {
  return static_cast<std::size_t>(std::ranges::count(jobs, state, &JobResult::state));
}

std::vector<std::string> log_tail(const SweepReport& report, std::size_t index, std::size_t lines) {
  constexpr off_t looked_at = 16_KiB;
  const platform::Fd log(
      ::open((report.folder + "/logs/" + report.jobs.at(index).log).c_str(), O_RDONLY | O_CLOEXEC));
  ::lseek(log.get(), std::max<off_t>(::lseek(log.get(), 0, SEEK_END) - looked_at, 0), SEEK_SET);
  const std::string end = platform::read_all(log.get(), looked_at).value_or("");
  std::vector<std::string> tail;
  for (const std::string_view line : text::words(end, "\n")) {
    // Of a progress bar, only its last state.
    if (const auto states = text::words(line, "\r"); !states.empty())
      tail.push_back(text::printable(text::plain_text(states.back())));
  }
  tail.erase(tail.begin(), tail.end() - static_cast<long>(std::min(lines, tail.size())));
  return tail;
}

std::string_view to_string(JobState state) {
  return Names<JobState, 5>{"state", {"waiting", "running", "done", "failed", "interrupted"}}.of(state);
}

}  // namespace gpudibs
