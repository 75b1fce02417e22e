#include "jobs/keeper.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "platform/child.hpp"
#include "platform/system.hpp"
#include "platform/wait.hpp"

namespace gpudibs::claims {
namespace {

void keep(RecordFile claim, std::optional<int> pid) {
  const platform::Fd watch = pid ? platform::watch_process(*pid) : platform::Fd();
  claim.take_over();
  const std::optional<Time> until = claim.record().until;
  const bool must_poll = pid && !watch;
  while (!claim.revoked() && (!until || now() < *until) && (!must_poll || platform::process_exists(*pid))) {
    Seconds pause = must_poll ? Seconds(0.05) : refresh_period;
    if (until) pause = std::min<Seconds>(pause, *until - now());
    // Its own bell is rung only to end it.
    if (!platform::wait_for_any({watch.get(), claim.bell()}, platform::after(pause)).empty()) return;
    claim.refresh();
  }
}

}  // namespace

platform::Fd lend_lock(const RecordFile& claim) {
  return platform::Fd(::fcntl(claim.lock(), F_DUPFD, 10));  // above those that scripts redirect
}

// It is forked twice, so that the job has no child that it does not know of.
void start_keeper(RecordFile& claim, std::optional<int> pid) {
  const pid_t middle = platform::fork_to([&] {
    ::setsid();
    platform::keep_only(claim.descriptors());
    platform::fork_to([&] {
      platform::set_process_name("gpudibs-keeper");
      platform::reset_signals();
      if (::chdir("/") == 0) keep(std::move(claim), pid);
    });
  });
  if (platform::reap(middle) != 0)
    throw Error("can't start the process that keeps the claim. Check `ulimit -u`");
  claim.leave();
}

}  // namespace gpudibs::claims
