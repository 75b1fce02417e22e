#include "gpudibs/claim.hpp"

#include <thread>

#include "api/acquire.hpp"
#include "claims/store/record_file.hpp"
#include "jobs/job_environment.hpp"
#include "platform/process.hpp"
#include "platform/thread.hpp"
#include "platform/wait.hpp"

namespace gpudibs {

/// A claim that ends with this process needs no supervisor: a thread puts its record back if it is deleted.
class Claim::Held {
 public:
  explicit Held(std::unique_ptr<claims::PublishedRecord> claim) : claim_(std::move(claim)) {
    thread_ = platform::start_thread([this] {
      while (claims::file_of(*claim_).keep_alive({&stop_.read}).empty()) continue;
    });
  }
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;
  ~Held() {
    stop_.write.try_write("!");
    thread_.join();
  }

  [[nodiscard]] bool is_inherited() const { return owner_ != platform::own_pid(); }

 private:
  std::unique_ptr<claims::PublishedRecord> claim_;
  platform::Pipe stop_ = platform::make_pipe();
  int owner_ = platform::own_pid();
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
  return jobs::job_environment(decision_, id_, naming, inherited_);
}

Claim claim(const Request& request, std::optional<Seconds> timeout, const Options& options) {
  const int self = platform::own_pid();
  claims::ClaimRequest wanted = make_claim_request(
      request, claims::Purpose::job, platform::process_info(self).value_or(platform::ProcessInfo()).name);
  wanted.draft.process = wanted.requester.process;
  wanted.context.for_this_process = true;
  claims::Grant grant = acquire(std::move(wanted), timeout, options);

  Claim granted;
  granted.id_ = grant.claim->record().id;
  granted.decision_ = std::move(grant.decision);
  granted.inherited_ = jobs::inherited_settings(claims::file_of(*grant.claim).location(), options);
  granted.held_ = std::make_unique<Claim::Held>(std::move(grant.claim));
  return granted;
}

}  // namespace gpudibs
