// One of the soak's long-lived claimants, which claims and releases until the file `finish` exists. It uses
// the real queue and folder, but reads the machine only once, which would take most of its time. Its argument
// is its name.

#include <array>
#include <random>
#include <span>
#include <thread>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "claims/queue/wait.hpp"
#include "claims/store/folder_store.hpp"
#include "model/machine.hpp"
#include "platform/path.hpp"
#include "probe/probe.hpp"
#include "probe/site.hpp"
#include "supervisor/acquire.hpp"

namespace gpudibs::claims {
namespace {

class Claimant {
 public:
  explicit Claimant(std::string name) : name_(std::move(name)), chance_(text::hash(name_)) {
    job_.max_gpus = load_site({}).max_gpus_per_user;
    job_.draft.process = job_.requester.process;
    job_.is_port_free = nullptr;
  }

  void claim_and_release() {
    if (one_in(10)) platform::remove_file(folder_.path + "/mutex");  // so that claims are published together
    std::vector<Grant> held;
    held.push_back(wait_for(random_request()));
    const Record first = held.front().claim->record();
    // Two who waited while they held claims could block each other, so further claims are only tried.
    while (one_in(5)) {
      ClaimRequest next = random_request();
      if (first.kind == ClaimKind::job && !first.least_memory() && one_in(2)) {
        next = job_;
        next.request = {.mem = 25_GiB};
        next.requester.parent = first.id;
      }
      if (std::optional<Grant> grant = waiter_for(next).attempt(false))
        held.push_back(noted(next, std::move(*grant)));
    }
    std::this_thread::sleep_for(std::chrono::microseconds(chance_() % 500));
    for (; !held.empty(); held.pop_back()) {
      if (one_in(2)) held.back().claim->refresh();
      log_.try_write(text::format("- {} {}\n", name_, held.back().claim->record().id));
    }
  }

 private:
  bool one_in(unsigned cases) { return chance_() % cases == 0; }

  ClaimRequest random_request() {
    ClaimRequest wanted = job_;
    const std::array<Request, 3> sizes{{{.idle = true}, {.mem = 25_GiB}, {.per_gpu = 3}}};
    wanted.request = sizes.at(chance_() % sizes.size());
    if (one_in(8)) wanted.request.count = one_in(3) ? 3 : 2;
    if (one_in(10)) {
      wanted.requester.yields = wanted.draft.yields = true;
      wanted.max_gpus.reset();
    } else if (one_in(10)) {
      wanted.requester.purpose = Purpose::hold;
      wanted.requester.user = wanted.draft.user =
          "holder";  // who has no jobs, which would run within the holds
      wanted.draft.kind = ClaimKind::hold;
      wanted.draft.process.reset();
      wanted.during = std::chrono::hours(1);
    }
    return wanted;
  }

  Waiter waiter_for(const ClaimRequest& wanted) {
    return {wanted,
            {machine_, [this] { return machine_; }},
            std::make_unique<FolderStore>(folder_),
            system_clock()};
  }

  Grant wait_for(const ClaimRequest& wanted) {
    Waiter waiter = waiter_for(wanted);
    return noted(wanted, wait_for_grant(waiter, std::nullopt, {}));
  }

  Grant noted(const ClaimRequest& wanted, Grant grant) {
    const Record& claim = grant.claim->record();
    const bool is_nested = !wanted.requester.parent.empty();
    log_.try_write(text::format("+ {} {} {} {} {} {}\n", name_, claim.id, is_nested ? claim.parent : "-",
                                is_nested || claim.yields ? "-" : claim.user, wanted.request.idle ? 10 : 3,
                                picked_labels(grant.decision, ",")));
    return grant;
  }

  std::string name_;
  std::mt19937_64 chance_;
  Machine machine_ = probe_machine({}, {}).machine;
  FolderLocation folder_ = folder_for(machine_);
  ClaimRequest job_ = make_claim_request({}, Purpose::job, "claimant", {});
  platform::File log_ = platform::File::open("log", platform::File::Mode::append);
};

}  // namespace
}  // namespace gpudibs::claims

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape): the soak shows it, and fails
  gpudibs::claims::Claimant claimant(std::span(arguments, static_cast<std::size_t>(count)).back());
  while (!gpudibs::platform::exists("finish")) claimant.claim_and_release();
}
