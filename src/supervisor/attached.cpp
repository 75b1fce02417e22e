#include "supervisor/attached.hpp"

#include <algorithm>

#include "platform/process.hpp"
#include "platform/uptime.hpp"
#include "supervisor/loop.hpp"
#include "supervisor/terms_watch.hpp"

namespace gpudibs::supervisor {
namespace {

/// How often to check whether a process has ended, on a system that has no way to wait for that.
constexpr Seconds process_poll{0.02};

/// A Launcher for a job that is already running. It lists the job's processes only when they must be stopped,
/// since processes that outlive `gpudibs run` are left to whoever called that command.
class AttachedLauncher : public Launcher {
 public:
  AttachedLauncher(JobMarks job, const Progress& progress) : job_(std::move(job)), progress_(progress) {}

  void start() override {}
  void finish() override {}
  void save() override {}
  void signal(int pid, platform::Signal signal) override { platform::send_signal(pid, signal); }

  News wait(Seconds limit) override {
    claims::system_clock().sleep(limit);
    return {};
  }

  std::vector<JobProcess> processes() override {
    return is_stopping() && job_.first.pid != 0 ? finder_.find(job_) : std::vector<JobProcess>();
  }

 protected:
  [[nodiscard]] bool is_stopping() const { return progress_.outcome.ending != Ending::exited; }

 private:
  JobMarks job_;
  const Progress& progress_;
  ProcessFinder finder_;
};

/// Keeps the claim of `gpudibs run` or `gpudibs hold` alive, and reports the claim's end as the job's exit.
class ClaimKeeper final : public AttachedLauncher {
 public:
  ClaimKeeper(claims::RecordFile& claim, std::optional<int> pid, const platform::File& output,
              const std::optional<std::string>& source, const Progress& progress)
      : AttachedLauncher({.first = claim.record().process.value_or(ProcessId()), .claim = claim.record().id},
                         progress),
        claim_(claim),
        pid_(pid),
        output_(output),
        ended_(pid ? platform::watch_process(*pid) : platform::File()),
        terms_(claim, {source}, "the job") {
    const claims::Record& record = claim.record();
    if (record.kind == ClaimKind::job && record.process) terms_.guard(*record.process, true);
  }

  News wait(Seconds limit) override {
    if (is_stopping()) {
      claim_.keep_alive({}, limit);
      return {};
    }
    if (claim_.record().until) claim_.read_extension();
    const Seconds left = claim_.record().until.value_or(Seconds::max()) - platform::uptime();
    limit = std::min({limit, left, terms_.time_to_check(), pid_ && !ended_ ? process_poll : left});
    if (left.count() <= 0 || is_over() || !claim_.keep_alive({&ended_, &claim_.exit_fifo()}, limit).empty())
      return Exit();
    News news = terms_.check();
    if (const Stop* stop = std::get_if<Stop>(&news); stop != nullptr && claim_.record().process)
      tell(stop->detail);
    if (const Remark* remark = std::get_if<Remark>(&news)) tell(remark->text);
    if (const Notice* notice = std::get_if<Notice>(&news)) tell(notice->text);
    return news;
  }

 private:
  [[nodiscard]] bool is_over() const {
    return claim_.is_revoked() || (claim_.is_withdrawn() && !claim_.record().deadline) ||
           (pid_ && !ended_ && !platform::process_exists(*pid_));
  }

  void tell(const std::string& sentence) const { output_.try_write("gpudibs: " + sentence + '\n'); }

  claims::RecordFile& claim_;
  std::optional<int> pid_;
  const platform::File& output_;
  platform::File ended_;
  TermsWatch terms_;
};

}  // namespace

void keep_claim(claims::RecordFile& claim, std::optional<int> pid, const platform::File& output,
                const std::optional<std::string>& source) {
  Progress progress{.phase = Phase::running};
  ClaimKeeper keeper(claim, pid, output, source, progress);
  supervise(keeper, claims::system_clock(), {.grace = claim.record().grace}, progress);
}

void stop_orphan(const JobMarks& job, Seconds grace) {
  Progress progress{.phase = Phase::running, .outcome = {.ending = Ending::cancelled}};
  AttachedLauncher launcher(job, progress);
  supervise(launcher, claims::system_clock(), {.grace = grace}, progress);
}

}  // namespace gpudibs::supervisor
