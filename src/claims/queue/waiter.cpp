#include "claims/queue/waiter.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/format.hpp"
#include "claims/rules/order.hpp"
#include "model/machine.hpp"
#include "model/request.hpp"
#include "platform/wait.hpp"

namespace gpudibs::claims {
namespace {

constexpr Seconds slowest_poll{1};  // outsiders ring no bell
constexpr Seconds fastest_poll{0.001};
constexpr std::size_t most_bells = 400;  // well within the usual limit on descriptors

/// Settles which job the applicant is nested in, and gives the key of its line.
std::string admit(ClaimRequest& applicant, const Machine& machine) {
  const bool nested = !applicant.requester.parent.empty() && !machine.devices.empty();
  const Records claims = nested ? live_claims(Folder::create(folder_for(machine))) : Records();
  applicant.draft.parent = scope_of(applicant.requester.parent, claims);
  return text::format("{} {} {}", applicant.requester.user, applicant.draft.parent,
                      text::join(eligible_gpus(applicant, machine, claims), " "));
}

}  // namespace

Waiter::Waiter(ClaimRequest applicant, ReadMachine read_machine, Seconds driver_patience)
    : applicant_(std::move(applicant)),
      read_machine_(std::move(read_machine)),
      driver_patience_(driver_patience),
      machine_(read_machine_()),
      line_key_(admit(applicant_, machine_)),
      folder_(Folder::create(folder_for(machine_))),
      line_(folder_, line_key_) {}

Record Waiter::waiting_record() const {
  Record record = applicant_.draft;
  record.process = platform::identify_process(::getpid());
  record.since = front_ ? front_->record().since : now();
  record.count = applicant_.request.count.least;
  record.wants = describe(applicant_.request);
  return record;
}

Records Waiter::fronts_ahead(const std::vector<std::string>& names, const Records& claims) const {
  Records fronts = read_all_live(folder_, front_topic(), names);
  const std::string scope = scope_of(applicant_.requester.parent, claims);
  const Record own =
      front_ ? front_->record() : Record{.user = applicant_.requester.user, .parent = scope, .since = now()};
  std::erase_if(fronts, [&](const Record& front) {
    return front.id == own.id || scope_of(front.parent, claims) != scope;
  });
  fronts.push_back(own);
  order_fronts(fronts, claims, now());
  fronts.erase(std::ranges::find(fronts, own.id, &Record::id), fronts.end());
  return fronts;
}

void Waiter::listen(const Folder& folder, const std::string& id) {
  if (bells_.size() < most_bells && !rung_.contains(id)) bells_.push_back({id, listen_to(folder, id)});
}

/// A bell can ring a moment before the lock goes, and the memory after that, so attempts thin out from here.
void Waiter::hurry() {
  poll_period_ = fastest_poll;
  due_ = platform::Clock::now();
}

/// Whether someone of our own line is before us.
bool Waiter::stand_behind(bool queueing) {
  std::optional<std::string> ahead = line_.ahead();
  if (!ahead || !queueing) return ahead.has_value();
  front_.reset();
  line_.stand([&] { return waiting_record(); });
  ahead = line_.ahead();
  if (!ahead) return false;
  listen(line_.folder(), *ahead);
  if (line_.ahead() != ahead) hurry();  // it left before we listened
  return true;
}

/// One stall must not end a wait of hours, so while the driver fails we keep our place, and return false.
bool Waiter::reread_machine(bool queueing) {
  try {
    machine_ = read_machine_();
  } catch (const DriverError& error) {
    outage_ = {error.what(), outage_ ? outage_->borne_until : platform::after(driver_patience_)};
    if (!queueing || platform::Clock::now() >= outage_->borne_until) throw;
    line_.stand([&] { return waiting_record(); });
    if (front_) front_->refresh();
    return false;
  }
  outage_.reset();
  folder_ = Folder::create(folder_.place());
  return true;
}

void Waiter::stand_at_front(const Records& claims, const Records& ahead, const SelectContext& context) {
  Record record = waiting_record();
  line_.stand([&] { return record; });
  record.gpus = reach_.update(applicant_, machine_, claims, context);
  if (front_ && front_->record().gpus == record.gpus) {
    front_->refresh();
  } else {
    RecordFile fresh(folder_.place(), front_topic(), record);
    front_.emplace(std::move(fresh));
  }

  std::erase_if(rung_,
                [&](const std::string& id) { return !find_record(claims, id) && !find_record(ahead, id); });
  for (const Record& front : ahead) listen(folder_, front.id);
  for (const Record& claim : claims) listen(folder_, claim.id);
  // Some may have ended before we listened.
  const std::vector<std::string> names = folder_.names();
  const Records latest = read_all_live(folder_, claim_topic(), names);
  if (latest != claims || fronts_ahead(names, latest) != ahead) hurry();
}

std::optional<Grant> Waiter::attempt(bool queueing) {
  bells_.clear();
  const bool fresh = platform::Clock::now() < std::exchange(first_reading_stale_, {});
  due_ = platform::after(poll_period_);
  poll_period_ = std::min(poll_period_ * 2, slowest_poll);
  if (stand_behind(queueing)) {
    outage_.reset();
    if (poll_period_ == slowest_poll) due_ = platform::after(heartbeat);
    return std::nullopt;
  }
  if (!fresh && !reread_machine(queueing)) return std::nullopt;
  for (int failures = 0;; back_off(++failures)) {
    const Turn turn(folder_, mutex_patience_);
    mutex_patience_ = turn ? Turn::patience : Seconds(0.01);  // its holder may be stopped
    const std::vector<std::string> names = folder_.names();
    const Records claims = read_all_live(folder_, claim_topic(), names);
    const Records ahead = fronts_ahead(names, claims);
    SelectContext context = context_for(applicant_, machine_, claims);
    earmark(context.by_gpu, ahead, claims);
    Decision decision = select(machine_, applicant_.request, context);
    if (!decision) {
      if (queueing) stand_at_front(claims, ahead, context);
      return std::nullopt;
    }
    if (std::optional<Grant> grant =
            publish_and_verify(folder_, applicant_, machine_, claims, context, std::move(decision))) {
      leave();
      return grant;
    }
  }
}

bool Waiter::pause(platform::Instant until, const std::vector<int>& others) {
  std::vector<int> descriptors;
  descriptors.reserve(bells_.size() + others.size());
  for (const Bell& bell : bells_) descriptors.push_back(bell.descriptor.get());
  descriptors.insert(descriptors.end(), others.begin(), others.end());
  for (const std::size_t ready : platform::wait_for_any(descriptors, std::min(until, due_))) {
    if (ready >= bells_.size()) continue;
    rung_.insert(bells_[ready].id);
    hurry();
  }
  return platform::Clock::now() >= due_;
}

void Waiter::leave() {
  outage_.reset();
  front_.reset();
  line_.leave();
  bells_.clear();
  rung_.clear();
}

std::optional<std::size_t> Waiter::place() {
  const std::optional<std::size_t> in_line = line_.length_ahead();
  if (!in_line) return std::nullopt;
  const auto others =
      std::ranges::count_if(fronts_ahead(folder_.names(), live_claims(folder_)), [&](const Record& front) {
        return front_ || front.user != applicant_.requester.user;  // our own front is counted with its line
      });
  return 1 + *in_line + static_cast<std::size_t>(others);
}

std::string Waiter::obstacles() {
  if (outage_) return "\n  " + outage_->cause;
  const Records claims = live_claims(folder_);
  SelectContext context = context_for(applicant_, machine_, claims);
  earmark(context.by_gpu, fronts_ahead(folder_.names(), claims), claims);
  Decision decision = select(machine_, applicant_.request, context);
  if (decision) return "\n  an earlier request of yours goes first";
  std::erase_if(decision.passed_over, [](const PassedOver& one) {
    return one.reason == Reason::hidden || one.reason == Reason::excluded;
  });
  decision.summary.clear();
  return explain(decision);
}

}  // namespace gpudibs::claims
