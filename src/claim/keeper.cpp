#include "claim/keeper.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "os/child.hpp"
#include "os/system.hpp"
#include "os/wait.hpp"

namespace gpudibs::claims {
namespace {

void keep(Posting claim, std::optional<int> pid) {
  const os::Fd watch = pid ? os::watch_process(*pid) : os::Fd();
  claim.take_over();
  const std::optional<Time> until = claim.record().until;
  const bool must_poll = pid && !watch;
  while (!claim.revoked() && (!until || now() < *until) && (!must_poll || os::process_exists(*pid))) {
    Seconds pause = must_poll ? Seconds(0.05) : refresh_period;
    if (until) pause = std::min<Seconds>(pause, *until - now());
    // Its own bell is rung only to end it.
    if (!os::wait_for_any({watch.get(), claim.bell()}, os::after(pause)).empty()) return;
    claim.refresh();
  }
}

}  // namespace

os::Fd lend_lock(const Posting& claim) {
  return os::Fd(::fcntl(claim.lock(), F_DUPFD, 10));  // above those that scripts redirect
}

// It is forked twice, so that the job has no child that it does not know of.
void start_keeper(Posting& claim, std::optional<int> pid) {
  const pid_t middle = os::fork_to([&] {
    ::setsid();
    os::keep_only(claim.descriptors());
    os::fork_to([&] {
      os::set_process_name("gpudibs-keeper");
      os::reset_signals();
      if (::chdir("/") == 0) keep(std::move(claim), pid);
    });
  });
  if (os::reap(middle) != 0) throw Error("can't start the process that keeps the claim. Check `ulimit -u`");
  claim.leave();
}

}  // namespace gpudibs::claims
