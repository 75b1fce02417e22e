#include "gpudibs/claim.hpp"

#include <unistd.h>

#include <thread>

#include "api/acquire.hpp"
#include "jobs/keeper.hpp"
#include "platform/system.hpp"
#include "platform/wait.hpp"
#include "platform/watchdog.hpp"
#include "probe/probe.hpp"

namespace gpudibs {

/// A claim, and the thread that puts its record back if it is deleted.
class Claim::Held {
 public:
  explicit Held(claims::RecordFile posting) : posting_(std::move(posting)) {
    thread_ = platform::start_thread([this] {
      while (platform::wait_for_any({stop_.read.get()}, platform::after(claims::refresh_period)).empty())
        posting_.refresh();
    });
  }
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;
  ~Held() {
    static_cast<void>(platform::write_all(stop_.write.get(), "!"));
    thread_.join();
  }

  [[nodiscard]] bool is_inherited() const { return owner_ != ::getpid(); }

 private:
  claims::RecordFile posting_;
  platform::Pipe stop_ = platform::make_pipe();
  pid_t owner_ = ::getpid();
  std::thread thread_;
};

Claim::Claim(Claim&& other) noexcept = default;

Claim& Claim::operator=(Claim&& other) noexcept {
  if (this == &other) return *this;
  release();
  id_ = std::move(other.id_);
  decision_ = std::move(other.decision_);
  inherited_ = std::move(other.inherited_);
  held_ = std::move(other.held_);
  return *this;
}

Claim::~Claim() {
  release();
}

void Claim::release() {
  // A forked child has no thread to stop, and may have copied the rest in the middle of a change.
  if (held_ && held_->is_inherited()) std::ignore = held_.release();
  held_.reset();
}

int Claim::ordinal() const {
  return decision_.picked.at(0).device.visibility.ordinal.value_or(0);
}

std::string Claim::device() const {
  return devices().at(0);
}

std::vector<std::string> Claim::devices() const {
  std::vector<std::string> names;
  names.reserve(decision_.picked.size());
  for (const Picked& picked : decision_.picked) names.push_back(device_string(picked.device).value_or(""));
  return names;
}

Environment Claim::environment(Naming naming) const {
  return job_environment(decision_, id_, naming, inherited_);
}

Claim claim(const Request& request, std::optional<Seconds> timeout, const Options& options) {
  const int self = ::getpid();
  claims::ClaimRequest applicant = apply_for(
      request, claims::Purpose::job, platform::process_info(self).value_or(platform::ProcessInfo()).name);
  applicant.draft.process = platform::identify_process(self);
  applicant.context.for_this_process = true;
  if (!saved_source(options)) applicant.context.self = self;
  claims::Grant grant = acquire(std::move(applicant), timeout, options);

  Claim granted;
  granted.id_ = grant.posting.record().id;
  granted.decision_ = std::move(grant.decision);
  granted.inherited_ = inherited_settings(grant.posting.place(), options);
  granted.held_ = std::make_unique<Claim::Held>(std::move(grant.posting));
  return granted;
}

}  // namespace gpudibs
