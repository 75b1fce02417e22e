#include "jobs/child_launcher.hpp"

#include "base/format.hpp"
#include "base/unicode.hpp"
#include "jobs/frozen_command.hpp"
#include "jobs/frozen_copy.hpp"
#include "jobs/several_machines.hpp"
#include "jobs/standby.hpp"
#include "platform/environment.hpp"
#include "platform/path.hpp"
#include "platform/process.hpp"
#include "supervisor/job_environment.hpp"
#include "vendors/reader.hpp"

namespace gpudibs::jobs {
namespace {

/// How often the job's record is checked for a cancellation, in case no signal wakes us.
constexpr Seconds mark_poll{0.5};

ProcessId this_process() {
  return platform::identify_process(platform::own_pid());
}

}  // namespace

bool ChildLauncher::is_called_off() {
  const std::optional<supervisor::Stop> stop = stop_request(assignment_.file);
  if (!stop) return false;
  progress_.outcome.ending = stop->ending;
  progress_.outcome.detail = stop->detail;
  return true;
}

void ChildLauncher::prepare_folders(Environment& variables) const {
  if (!platform::real_path(".") && platform::change_directory(spec_.directory))
    throw Error(text::format("its working folder, {}, has gone", text::printable(spec_.directory)));
  if (const std::optional<std::string> here = platform::real_path(".");
      here && platform::real_path(platform::get_env("PWD").value_or("")) != here)
    variables.emplace_back("PWD", *here);
  if (const std::error_code error = platform::make_directories(spec_.dir))
    throw cannot_write(spec_.dir, error);
  platform::remove_file(spec_.result);
  link_new_data(spec_.frozen);
}

void ChildLauncher::launch(claims::RecordFile* claim, Environment variables, const std::string& gpus,
                           const std::string& log) {
  if (is_called_off()) return;
  claim_ = claim;
  keep_default_port_if_spread(variables, spec_.command);
  variables = supervisor::remembering_outer(std::move(variables));
  std::ranges::copy(supervisor::record_variables(assignment_.id, spec_), std::back_inserter(variables));
  Outcome& outcome = progress_.outcome;
  try {
    prepare_folders(variables);
    LogPipe& pipe = log_.emplace(log, progress_);
    outcome.started = std::chrono::system_clock::now();
    outcome.gpus = gpus;
    progress_.phase = Phase::running;
    progress_.waits_for.clear();
    progress_.claim = claim == nullptr ? "" : claim->record().id;
    progress_.standby = progress_.supervisor = this_process();
    save();

    if (fork_supervisor(assignment_.inbox, pipe.input()) == Role::successor) {
      take_over(variables, log);
    } else {
      adopts_ = platform::own_pid() != progress_.standby.pid;
      if (adopts_) standby_.emplace(progress_.standby.pid);
      if (claim != nullptr) claim->set_owned(true);
      progress_.supervisor = this_process();
      start_process(variables);
    }
    begin_watching();
  } catch (const std::system_error& error) {
    outcome.ending = Ending::fault;
    outcome.status = error.code() == std::errc::no_such_file_or_directory ? 127 : 126;
    outcome.detail =
        text::format("can't run {}: {}", text::quote(spec_.command.front()), error.code().message());
  } catch (const Error& error) {
    outcome.ending = Ending::fault;
    outcome.detail = error.what();
  }
}

// NOLINTBEGIN(bugprone-unchecked-optional-access): from here on, an attempt has its log
void ChildLauncher::start_process(const Environment& variables) {
  const platform::File output = std::move(log_->input());
  log_->start_writer();
  save();
  if (is_called_off()) return;
  // The job inherits the locks, so it keeps its claim and shows as running even with no supervisor left.
  const platform::File record_lock = platform::inheritable_copy(assignment_.file.file());
  const std::vector<platform::File> claim_locks =
      claim_ ? claim_->inheritable_locks() : std::vector<platform::File>();
  progress_.process = platform::identify_process(
      platform::start_job(with_frozen_code(spec_.command, spec_.frozen), variables, output).pid());
  save();
}

void ChildLauncher::take_over(const Environment& variables, const std::string& log) {
  adopts_ = true;
  progress_ = assignment_.file.parse().progress;
  progress_.supervisor = this_process();
  if (progress_.phase == Phase::ended) return;
  if (progress_.process.pid == 0) progress_.process = find_unrecorded_job(progress_);
  if (progress_.process.pid == 0 && progress_.outcome.ending == Ending::exited) {
    log_->drain(Seconds(1));
    log_.emplace(log, progress_);
    start_process(variables);
  }
  save();
}

void ChildLauncher::begin_watching() {
  first_is_reported_ = progress_.outcome.status.has_value();
  stop_is_reported_ = false;
  if (progress_.phase == Phase::ended || progress_.process.pid == 0) return;
  first_ended_ = first_is_reported_ ? platform::File() : platform::watch_process(progress_.process.pid);
  stop_or_exit_.emplace(platform::Files{&assignment_.inbox.outside_stops(), &first_ended_});
  const supervisor::Watched watched{assignment_.options.from, spec_.request.value_or(Request()).vendor};
  monitor_.emplace(claim_ ? claim_->record() : claims::Record(), watched);
  if (claim_ == nullptr) return;
  claim_->set_process(first_is_reported_ ? progress_.supervisor : progress_.process);
  terms_.emplace(*claim_, watched).guard(progress_.supervisor, true);
}

supervisor::News ChildLauncher::wait(Seconds limit) {
  collect_reported();
  if (supervisor::News news = look(); !std::holds_alternative<std::monostate>(news)) return news;
  const supervisor::Inbox& inbox = assignment_.inbox;
  const platform::File none;
  const platform::Files files{&inbox.wakes(), supervisor::Inbox::stop_signal() ? &none : &inbox.stops()};
  limit = std::min({limit, mark_poll, monitor_ ? monitor_->time_to_sample() : limit,
                    terms_ ? terms_->time_to_check() : limit});
  const bool woken =
      !(claim_ ? claim_->keep_alive(files, limit) : platform::wait_for_any(files, platform::after(limit)))
           .empty();
  inbox.clear_wakes();
  if (woken) return look();

  if (const Bytes used = monitor_ ? monitor_->sample() : 0; used > progress_.outcome.peak.value_or(0)) {
    progress_.outcome.peak = used;
    save();
  }
  supervisor::News news = look();
  if (!std::holds_alternative<std::monostate>(news) || !terms_) return news;
  news = terms_->check();
  if (const auto* notice = std::get_if<supervisor::Notice>(&news)) {
    log_->add_note(notice->text);
    monitor_->set_gpus(terms_->whole_claim().gpus);
  }
  return news;
}

supervisor::News ChildLauncher::look() {
  const int writer = progress_.log_writer.pid;
  log_->tend_writer();
  if (progress_.log_writer.pid != writer) save();
  std::optional<platform::ChildExit> exit;
  if (!first_is_reported_) exit = platform::peek_at_ended_child(progress_.process.pid);
  if (std::optional<supervisor::Stop> stop = news_of_stop(exit.has_value())) return std::move(*stop);
  if (!exit) exit = next_leftover_exit();
  if (!exit) return {};
  reported_ = exit->pid;
  const bool is_first = !first_is_reported_ && exit->pid == progress_.process.pid;
  first_is_reported_ = first_is_reported_ || is_first;
  if (is_first && monitor_) monitor_->look_closely();
  if (is_first && claim_ != nullptr && !claim_->is_withdrawn()) claim_->set_process(progress_.supervisor);
  return supervisor::Exit{is_first, exit->status, exit->signal};
}

/// A request to stop the job that has not been reported yet. A system shutdown signals both us and the job,
/// which may then exit with 0. So a signal that reached us before the job exited counts as a request, however
/// late we notice it, and one that came afterwards does not.
std::optional<supervisor::Stop> ChildLauncher::news_of_stop(bool has_exited) {
  const bool exit_came_first = stop_or_exit_ && stop_or_exit_->winner() != 0 && has_exited;
  if (stop_is_reported_ || exit_came_first) return std::nullopt;
  std::optional<supervisor::Stop> stop = stop_request(assignment_.file);
  stop_is_reported_ = stop.has_value();
  return stop;
}

std::optional<platform::ChildExit> ChildLauncher::next_leftover_exit() const {
  while (std::optional<platform::ChildExit> exit = platform::peek_at_ended_child()) {
    // Leave the log's `cat` and the job's main process to `look`, which runs again on their SIGCHLD.
    if (exit->pid == progress_.log_writer.pid || (!first_is_reported_ && exit->pid == progress_.process.pid))
      break;
    const std::string name = platform::process_info(exit->pid).value_or(platform::ProcessInfo()).name;
    if (name != supervisor::supervisor_name && name != reader_name) return exit;
    // Reap gpudibs's own helpers unreported: one that reads the driver, or a supervisor the job started.
    platform::Child(exit->pid).wait();
  }
  return std::nullopt;
}

void ChildLauncher::collect_reported() {
  if (const std::optional<int> pid = std::exchange(reported_, std::nullopt)) platform::Child(*pid).wait();
}

std::vector<supervisor::JobProcess> ChildLauncher::processes() {
  if (progress_.process.pid == 0) return {};
  // Most jobs leave no process behind. Give the log's `cat` a moment to exit: if we then have no children,
  // there is no need to scan all processes.
  if (reported_ == progress_.process.pid) log_->drain(Seconds(0.02));
  collect_reported();
  if (adopts_ && !platform::has_children()) return {};
  std::vector<supervisor::JobProcess> found = finder_.find({.first = progress_.process,
                                                            .adopted = adopts_,
                                                            .log_writer = progress_.log_writer.pid,
                                                            .claim = progress_.claim,
                                                            .leads_group = true});
  for (supervisor::JobProcess& process : found) process.on_gpu = monitor_ && monitor_->is_on_gpu(process.pid);
  return found;
}
// NOLINTEND(bugprone-unchecked-optional-access)

void ChildLauncher::finish() {
  Outcome& outcome = progress_.outcome;
  outcome.ended = std::chrono::system_clock::now();
  progress_.waits_for.clear();
  if (log_) {
    log_->input() = platform::File();
    log_->drain(Seconds(2));
    if (monitor_ && state_of(outcome) == JobState::failed)
      monitor_->add_evidence(outcome, log_->last_output());
    if (!outcome.detail.empty()) log_->add_note(outcome.detail);
  }
  platform::remove_if_empty(spec_.dir);
  terms_.reset();
  monitor_.reset();
  log_.reset();
  claim_ = nullptr;
}

void ChildLauncher::save() {
  // The standby is the parent process that takes over a running job if we are killed. A job that is back in
  // the queue needs none, and its next attempt forks a new one.
  if (progress_.phase == Phase::waiting && standby_) {
    if (platform::process_info(platform::own_pid()).value_or(platform::ProcessInfo()).parent ==
        standby_->pid())
      standby_->kill();
    standby_.reset();
  }
  assignment_.file.save(progress_);
}

}  // namespace gpudibs::jobs
