#include "gpudibs/claim.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "claims/store/record_file.hpp"
#include "platform/per_process.hpp"
#include "platform/process.hpp"
#include "policy/shared_state.hpp"
#include "probe/probe.hpp"
#include "supervisor/acquire.hpp"
#include "supervisor/job_environment.hpp"
#include "supervisor/keeper.hpp"
#include "supervisor/terms_watch.hpp"
#include "vendors/backend.hpp"
#include "vendors/reader.hpp"

namespace gpudibs {
namespace {

struct SharedKeeper {
  std::shared_ptr<supervisor::Keeper> keeper = std::make_shared<supervisor::Keeper>();
};

}  // namespace

/// The state of a held Claim. It ends with this process, so it needs no supervisor process: a thread restores
/// its file if that is deleted, and checks whether it must yield or has passed its time or idle limit. That
/// thread shares ownership of this object, since `on_yield` may release the claim.
class Claim::Held {
 public:
  static void start(const std::shared_ptr<Held>& held, std::unique_ptr<claims::PublishedRecord> claim,
                    const Options& options, const Terms& terms) {
    // A claim that can end early gets its own thread, so that no other claim's `on_yield` can delay it.
    held->keeper_ = may_end_early(terms) ? std::make_shared<supervisor::Keeper>()
                                         : platform::per_process<SharedKeeper>().keeper;
    held->claim_ = std::move(claim);
    held->terms_.emplace(claims::file_of(*held->claim_),
                         supervisor::Watched{supervisor::source_for_child(options)});
    if (terms.on_notice) held->terms_->guard(platform::identify_process(platform::own_pid()), false);
    prepare_reader();
    const auto chore =
        std::make_shared<const std::function<Seconds()>>([held, terms] { return held->keep(terms); });
    held->chore_ = chore;
    held->keeper_->add(chore);
  }

  void stop() {
    released = true;
    // A forked child has no thread to stop, and may have copied this object in the middle of a change, so it
    // must touch nothing. Its copy is never destroyed, since the task given to `keeper_` still owns it.
    if (owner_ != platform::own_pid() || !keeper_) return;
    keeper_->remove(chore_.lock());
    const std::scoped_lock lock(mutex_);
    withdraw();
  }

  std::optional<policy::ClaimedDevice> claimed_device;
  std::atomic<bool> should_yield = false;
  std::atomic<bool> released = false;

 private:
  Seconds keep(const Terms& terms) {
    std::unique_lock lock(mutex_);
    if (!terms_) return Seconds::max();
    claim_->refresh();
    const supervisor::News news = terms_->check();
    const Seconds pause = terms_->time_to_check();
    if (std::holds_alternative<supervisor::Remark>(news)) withdraw();
    lock.unlock();
    if (const auto* notice = std::get_if<supervisor::Notice>(&news)) terms.on_notice(notice->text);
    if (!std::holds_alternative<supervisor::Stop>(news)) return pause;
    should_yield = true;
    if (terms.on_yield) terms.on_yield();
    return pause;
  }

  void withdraw() {
    terms_.reset();
    claimed_device.reset();
    claims::file_of(*claim_).withdraw();
    released = true;
  }

  int owner_ = platform::own_pid();
  std::shared_ptr<supervisor::Keeper> keeper_;
  supervisor::Keeper::Chore::weak_type chore_;
  std::mutex mutex_;  // guards claim_ and terms_
  std::unique_ptr<claims::PublishedRecord> claim_;
  std::optional<supervisor::TermsWatch> terms_;
};

Claim::Claim(Claim&& other) noexcept = default;

Claim& Claim::operator=(Claim&& other) noexcept {
  if (this == &other) return *this;
  release();
  id_ = std::move(other.id_);
  decision_ = std::move(other.decision_);
  memory_ = other.memory_;
  pinned_ = other.pinned_;
  variables_ = std::move(other.variables_);
  held_ = std::move(other.held_);
  return *this;
}

Claim::~Claim() {
  release();
}

void Claim::release() {
  if (held_) held_->stop();
}

bool Claim::released() const {
  return !held_ || held_->released;
}

bool Claim::should_yield() const {
  return held_ && held_->should_yield;
}

int Claim::ordinal() const {
  return pinned_ ? 0 : decision_.picked.at(0).device.visibility.ordinal.value_or(0);
}

std::string Claim::device() const {
  return devices().at(0);
}

std::vector<std::string> Claim::devices() const {
  if (!decision_) return {"cpu"};
  std::vector<std::string> names;
  names.reserve(decision_.picked.size());
  for (const Picked& picked : decision_.picked) {
    Device device = picked.device;
    if (pinned_) device.visibility.ordinal = static_cast<int>(names.size());
    names.push_back(device_string(device).value_or(""));
  }
  return names;
}

Environment Claim::environment(Naming naming) const {
  return supervisor::job_environment(decision_, naming, variables_);
}

Claim claim(const Request& request, std::optional<Seconds> timeout, const Options& options,
            const Terms& terms, ClaimMode mode) {
  if (terms.on_yield && !terms.yield && !terms.time_limit)
    throw InputError("on_yield is only called for a claim that yields or has a time limit");
  if (mode.pin &&
      std::ranges::any_of(backends(), [](const Backend* backend) { return backend->has_started(); })) {
    throw Error("CUDA, HIP or Level Zero has already started in this process, and so would ignore a new mask",
                "Call pin() first, before even torch.cuda.is_available(), or use claim() and its device");
  }
  const std::string name = platform::process_info(platform::own_pid()).value_or(platform::ProcessInfo()).name;
  claims::ClaimRequest wanted = make_claim_request(request, claims::Purpose::job, name, terms);
  wanted.draft.process = wanted.requester.process;
  wanted.context.for_this_process = !mode.pin;

  Claim granted;
  granted.held_ = std::make_shared<Claim::Held>();
  claims::Grant grant;
  try {
    grant = acquire(std::move(wanted), timeout, options);
  } catch (const Error& error) {
    if (!mode.fallback || !calls_for_fallback(error)) throw;
    granted.decision_ = {.summary = error.what(),
                         .warnings = {std::string("Using the CPU: ") + error.what()}};
    return granted;
  }
  granted.id_ = grant.claim->record().id;
  granted.memory_ = grant.claim->record().least_memory();
  granted.variables_ = supervisor::claim_variables(grant, options);
  granted.decision_ = std::move(grant.decision);
  if (!mode.pin) granted.held_->claimed_device.emplace(numbering_signature(options), granted.device());
  granted.pinned_ = mode.pin;
  Claim::Held::start(granted.held_, std::move(grant.claim), options, terms);
  return granted;
}

}  // namespace gpudibs
