#include "gpudibs/growing_sweep.hpp"

#include "background/control.hpp"
#include "background/submit.hpp"
#include "base/format.hpp"
#include "jobs/state_folder.hpp"
#include "model/job_table.hpp"
#include "platform/channel.hpp"
#include "platform/process.hpp"
#include "sweep/run.hpp"

namespace gpudibs {

struct GrowingSweep::State {
  sweeps::Folder folder;
  std::string id;
  platform::File orders;
  platform::Helper helper;
  ProcessId helper_id = platform::identify_process(helper.process.pid());
  int owner = platform::own_pid();
  bool has_ended = false;
  bool was_killed = false;
  bool is_finished = false;

  /// A forked child has a copy of the sweep, but no say in it.
  [[nodiscard]] bool is_ours() const { return owner == platform::own_pid(); }

  void signal(platform::Signal signal) const {
    if (is_ours() && platform::is_running(helper_id)) platform::send_signal(helper_id.pid, signal);
  }

  void give_order(std::string_view line) const {
    if (!is_ours()) throw InputError("a forked child can't use its parent's sweep", "Make one in the child");
    if (const std::error_code error = orders.write(line)) throw jobs::cannot_write(folder.path(), error);
    signal(platform::wake_signal);
  }
};

GrowingSweep::GrowingSweep(const Request& request, const std::vector<std::string>& command,
                           const std::string& name, const Sweep& settings, const Options& options) {
  if (!settings.out || command.empty() || settings.on != Scheduler::local || settings.freeze ||
      !settings.notify.empty())
    throw InputError("a growing sweep needs a command and a folder, and takes no `on`, `freeze` or `notify`");
  const JobList list(JobTable{.pattern = command, .growing = true, .source = name});
  sweeps::check_sweep(request, list, settings);
  sweeps::make_feed(request, list, *settings.out, settings, options);
  sweeps::OpenSweep sweep = sweeps::open_new_sweep(*settings.out, request, list, settings, options);
  StoredJob job{background::make_sweep_spec(request, sweep, settings, {}, options)};
  if (job.spec.sweep) job.spec.sweep->foreground = true;
  auto orders = platform::File::open(sweep.folder.path("/orders"), platform::File::Mode::create);
  if (!orders) throw jobs::cannot_write(sweep.folder.path(), orders.error());

  const std::string id = jobs::take_next_id(options);
  try {
    const background::Pending pending =
        background::write_down(job, {.task = Order::Task::grow, .id = id, .pid = platform::own_pid()},
                               std::move(sweep.lock), options);
    platform::Helper helper = supervisor::start(run_supervisor, pending.order,
                                                {&pending.file.file(), &pending.sweep_lock, &orders});
    platform::receive(helper.channel);  // from its first word on, it can take signals
    state_ =
        std::make_unique<State>(State{std::move(sweep.folder), id, std::move(orders), std::move(helper)});
  } catch (const Error&) {
    jobs::remove_job(id);
    throw;
  }
}

GrowingSweep::~GrowingSweep() {
  try {
    finish();
  } catch (...) {  // NOLINT(bugprone-empty-catch): the helper stops the jobs and deletes the folder by itself
  }
}

const std::string& GrowingSweep::id() const {
  return state_->id;
}

void GrowingSweep::add() {
  state_->give_order(sweeps::order_to_add);
}

void GrowingSweep::cancel(std::size_t number) {
  state_->give_order(text::format("{}\n", number));
}

void GrowingSweep::close() {
  if (!state_->is_ours()) return;
  static_cast<void>(state_->orders.set_permissions(std::filesystem::perms::owner_read));
  state_->signal(platform::wake_signal);
}

void GrowingSweep::stop() {
  state_->signal(platform::relayed_interrupt_signal);
  state_->signal(platform::wake_signal);
}

std::optional<SweepNews> GrowingSweep::next(Seconds limit) {
  const platform::File& channel = state_->helper.channel;
  if (state_->has_ended || platform::wait_for_any({&channel}, platform::after(limit)).empty())
    return std::nullopt;
  const std::optional<std::string> message = platform::receive(channel);
  const SweepNews news =
      message ? sweeps::from_message(*message)
              : SweepNews{.state = JobState::failed, .text = "the process that runs the sweep was killed"};
  const bool is_last_word = news.number == 0 && news.state == JobState::done;
  state_->was_killed = !message;
  state_->has_ended = !message || is_last_word;
  return is_last_word ? std::nullopt : std::optional(news);
}

bool GrowingSweep::has_ended() const {
  return state_->has_ended;
}

void GrowingSweep::finish() {
  if (!state_->is_ours() || std::exchange(state_->is_finished, true)) return;
  if (!has_ended()) stop();
  while (!has_ended()) next(Seconds::max());
  platform::send(state_->helper.channel, "");
  state_->helper.process.wait();
  if (state_->was_killed && jobs::is_listed(id())) background::cancel({id()}, {});  // its jobs may still run
  jobs::remove_job(id());
  state_->folder.discard();
  state_->helper.channel = platform::File();
}

}  // namespace gpudibs
