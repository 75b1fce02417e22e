#include <span>

#include "background/handle.hpp"
#include "background/notify.hpp"
#include "background/submit.hpp"
#include "background/sweep_job.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/transformed.hpp"
#include "base/unicode.hpp"
#include "claims/rules/expiry.hpp"
#include "jobs/frozen_copy.hpp"
#include "jobs/queue_launcher.hpp"
#include "jobs/state_folder.hpp"
#include "json/stored.hpp"
#include "platform/channel.hpp"
#include "platform/contained.hpp"
#include "platform/environment.hpp"
#include "platform/own_helper.hpp"
#include "platform/path.hpp"
#include "platform/process.hpp"
#include "platform/terminal.hpp"
#include "supervisor/acquire.hpp"
#include "supervisor/attached.hpp"
#include "supervisor/job_environment.hpp"
#include "supervisor/loop.hpp"
#include "sweep/trial.hpp"
#include "vendors/reader.hpp"

namespace gpudibs::background {
namespace {

using platform::File;

void keep(const Order& order, std::span<File> files) {
  if (const std::optional<std::string> site = platform::get_nonempty_env("GPUDIBS_SITE"))
    platform::set_env("GPUDIBS_SITE", platform::absolute_path(*site));
  static_cast<void>(platform::change_directory("/"));  // so as not to block unmounting the caller's folder
  const File output = order.has_output ? std::move(files[0]) : File();
  {
    claims::RecordFile claim(order.claim, files.subspan(order.has_output ? 1 : 0));
    supervisor::keep_claim(claim, order.pid, output, order.options.from);
  }
  // The job may outlive its claim, if that was released for being idle. It may then still write to its
  // folder, so remove the folder only if the job has ended.
  if (!order.dir.empty() && order.pid && !platform::is_running(platform::identify_process(*order.pid)))
    platform::remove_if_empty(order.dir);
}

jobs::Assignment take_assignment(const Order& order, File record) {
  jobs::JobFile file(std::move(record));
  StoredJob job = file.parse();
  jobs::Assignment assignment{order.id, std::move(file), std::move(job), order.options};
  assignment.job.progress.supervisor = platform::identify_process(platform::own_pid());
  assignment.file.save(assignment.job.progress);
  return assignment;
}

/// A job that another job submitted inherits that job's claim and visible GPUs (CUDA_VISIBLE_DEVICES). This
/// drops both from the environment, unless the new job fits within that claim and on no other GPUs. In that
/// case it stays within the claim, since the submitter may be waiting for it.
void leave_enclosing_job(const JobSpec& spec, const Options& options) {
  supervisor::Changes outer = supervisor::outer_environment();
  if (outer.empty()) return;
  std::optional<Request> elsewhere =
      spec.sweep && spec.sweep->on_slurm ? std::nullopt : spec.request_to_claim();
  const std::string parents = platform::get_env("GPUDIBS_UUIDS").value_or("");
  outer.emplace_back("GPUDIBS_OUTER", std::nullopt);
  const auto swap_environment = [&] {
    for (auto& [name, value] : outer)
      platform::set_env(name, std::exchange(value, platform::get_env(name.c_str())));
  };
  const auto is_possible = [&](const Request& request) {
    try {
      make_waiter(jobs::claim_request_of(spec, request), options);
      return true;
    } catch (const NoDeviceError&) {
      return false;
    }
  };
  const bool fits_within = elsewhere && is_possible(*elsewhere);
  swap_environment();
  if (!fits_within) return;
  for (const std::string_view uuid : text::words(parents, ",")) elsewhere->exclude.emplace_back(uuid);
  if (!is_possible(*elsewhere)) swap_environment();
}

/// Returns false, with the outcome set, if the job is not to run.
bool wait_for_dependencies(jobs::Assignment& assignment, const std::function<void()>& placed) {
  const std::vector<Dependency>& after = assignment.job.spec.after;
  Progress& progress = assignment.job.progress;
  std::vector<Handle> earlier =
      transformed(after, [](const Dependency& job) { return Handle::open(job.id); });

  std::optional<supervisor::Stop> stop;
  while (!stop && progress.met < after.size()) {
    Handle& other = earlier[progress.met];
    const JobState state = other.read().state;
    stop = jobs::stop_request(assignment.file);
    if (stop) break;
    if (state == JobState::done || (has_ended(state) && after[progress.met].any_end)) {
      ++progress.met;
    } else if (has_ended(state)) {
      stop = {Ending::dependency, text::format("job {} did not succeed", other.id())};
    } else {
      const std::string note = "after job " + other.id();
      if (std::exchange(progress.waits_for, note) != note) assignment.file.save(progress);
      placed();
      const File ended = other.watch();
      platform::wait_for_any({&ended, &assignment.inbox.stops(), &assignment.inbox.wakes()},
                             platform::after(claims::heartbeat * (ended ? claims::detached_slowness : 1)));
      assignment.inbox.clear_wakes();
    }
  }
  if (stop) progress.outcome = {.ending = stop->ending, .detail = stop->detail};
  return !stop;
}

/// Runs the sweep of a job's record. Only a growing sweep has a `caller`.
void run_stored_sweep(jobs::Assignment& assignment, File lock, sweeps::Caller* caller = nullptr) {
  const JobSpec& spec = assignment.job.spec;
  const SweepSpec stored = spec.sweep.value_or(SweepSpec());
  // The sweep's folder may have been moved while the sweep waited, so it is found from the open lock file.
  sweeps::Folder folder =
      sweeps::Folder::open(lock.path() ? platform::parent_of(lock.path().value_or("")) : stored.folder);
  const JobList list = folder.load_list(stored.list);
  Sweep settings = settings_of(spec);
  settings.stop_signal = [caller] {
    if (caller != nullptr && !caller->is_there()) return static_cast<int>(platform::terminate_signal);
    return static_cast<int>(supervisor::Inbox::stop_signal().value_or(platform::Signal{}));
  };
  sweeps::Feed feed = sweeps::make_feed(spec.request.value_or(Request()), list, stored.folder, settings,
                                        assignment.options, caller == nullptr);
  run_as_job({std::move(folder), std::move(lock), list, stored.list, stored.salt, assignment.id, spec.frozen,
              caller},
             std::move(feed), settings, assignment.file, assignment.job.progress, assignment.options);
}

void record_end(jobs::Assignment& assignment) {
  Progress& progress = assignment.job.progress;
  if (std::exchange(progress.phase, Phase::ended) != Phase::ended)
    progress.outcome.ended = std::chrono::system_clock::now();
  assignment.file.save(progress);
  static_cast<void>(assignment.file.file().sync());
  assignment.file.unlock();
}

void settle_frozen_copy(jobs::Assignment& assignment) {
  const std::optional<std::string> remark = jobs::bring_back_files(assignment.job.spec.frozen);
  std::string& notices = assignment.job.progress.outcome.notices;
  if (remark) notices += notices.empty() ? *remark : "; " + *remark;
}

void serve_caller(const Order& order, std::span<File> files, File channel) {
  jobs::Assignment assignment = take_assignment(order, std::move(files[0]));
  const auto folder = sweeps::Folder::open(assignment.job.spec.dir);
  sweeps::Caller caller(platform::identify_process(order.pid.value_or(0)), std::move(files[2]),
                        std::move(channel), assignment.inbox);
  assignment.options.on_long_wait = [&](const std::string& message) { caller.tell({.text = message}); };
  caller.tell({.state = JobState::running});
  try {
    run_stored_sweep(assignment, std::move(files[1]), &caller);
  } catch (const std::exception& error) {
    set_fault(assignment.job.progress.outcome, error);
    caller.tell({.state = JobState::failed, .text = error.what()});
  }
  record_end(assignment);
  caller.take_leave();
  jobs::remove_job(order.id);
  folder.discard();
}

void see_job_through(const Order& order, std::span<File> files, const std::function<void()>& placed) {
  jobs::Assignment assignment = take_assignment(order, std::move(files[0]));
  const JobSpec& spec = assignment.job.spec;
  Progress& progress = assignment.job.progress;
  try {
    if (const std::error_code error =
            order.dir.empty() ? std::error_code() : platform::change_directory(order.dir))
      throw Error(text::format("can't enter {}: {}", text::printable(order.dir), error.message()));
    leave_enclosing_job(spec, order.options);
    const bool may_run = wait_for_dependencies(assignment, placed);
    if (may_run && spec.sweep) {
      placed();
      run_stored_sweep(assignment, std::move(files[1]));
    } else if (may_run) {
      jobs::QueueLauncher launcher(assignment, order, placed);
      supervisor::supervise(launcher, claims::system_clock(), {spec.terms.grace, spec.retries, true},
                            progress);
    }
  } catch (const std::exception& error) {
    set_fault(progress.outcome, error);
  }
  for (File& file : files) file = File();  // unlock a sweep's folder before the sweep shows as ended
  if (!spec.sweep) settle_frozen_copy(assignment);
  record_end(assignment);
  if (spec.notify.empty()) return;
  placed();
  platform::detach();  // jobs that wait for this one watch for our exit, so a slow notifier would delay them
  const File log = File::open(jobs::log_path(order.id), File::Mode::append);
  if (const std::optional<std::string> failure = notify(spec.notify, job_of(order.id, assignment.job), {}))
    log.try_write(text::format("gpudibs: {}\n", *failure));
}

}  // namespace
}  // namespace gpudibs::background

void gpudibs::run_supervisor(const std::vector<std::string>& arguments) {
  using namespace background;
  if (asks_for_reader(arguments)) {
    serve_as_reader(arguments.back());
    return;
  }
  if (arguments == std::vector<std::string>{platform::warden_operand}) {
    platform::serve_as_warden();
    return;
  }
  if (const std::optional<std::string> report = report_on_intel(arguments)) {
    static_cast<void>(platform::write_stream(platform::Stream::out, *report));
    return;
  }
  const bool understood = arguments.size() == 2 && arguments[0] == supervisor::protocol;
  const std::size_t count = understood ? text::to_integer<std::uint8_t>(arguments[1]).value_or(0) : 0;
  if (count < 2) throw InputError("supervise is started by gpudibs itself, and is not for people");
  platform::enter_background(supervisor::supervisor_name);
  platform::ignore_write_signals();
  std::vector<File> inherited = platform::inherited_files(count);
  File& channel = inherited.front();
  const std::span<File> files = std::span(inherited).subspan(1);
  platform::say_ready(channel);
  const auto order = json::from_line<Order>(platform::receive(channel).value_or(""));

  if (order.task == Order::Task::trial) {
    claims::RecordFile claim(order.claim, files.subspan(2));
    jobs::Assignment trial = take_assignment(order, std::move(files[0]));
    sweeps::supervise_trial(trial, order, {std::move(files[1]), ""}, claim);
    return;
  }
  if (order.task == Order::Task::grow) {
    serve_caller(order, files, std::move(channel));
    return;
  }
  platform::detach();
  if (order.task == Order::Task::job) {
    see_job_through(order, files, [&] { channel = File(); });
  } else {
    channel = File();
    keep(order, files);
  }
}
