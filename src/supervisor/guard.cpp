#include "supervisor/guard.hpp"

#include <algorithm>
#include <utility>

#include "base/format.hpp"
#include "claims/queue/grant.hpp"
#include "claims/rules/eviction.hpp"
#include "claims/rules/quota.hpp"
#include "claims/store/folder_store.hpp"
#include "model/machine.hpp"
#include "platform/uptime.hpp"

namespace gpudibs::supervisor {
namespace {

constexpr Seconds first_look{2};

/// A request to add an idle `gpu` to a running job. It copies the size and limits of the job's claim.
claims::ClaimRequest request_for_annex(const claims::WatchedJob& job, const Device& gpu, const Site& site) {
  const claims::Record& claim = job.claim;
  claims::ClaimRequest wanted{
      .requester = {claims::Purpose::job, claim.user, claim.parent, job.root, {}, claim.yields},
      .request = {},
      .draft = claim,
      .context = {.for_claim = true},
      .max_gpus = claim.yields ? std::nullopt : site.max_gpus_per_user};
  Request& request = wanted.request;
  request.idle = true;
  request.vendor = gpu.vendor;
  if (claim.per_gpu > 0) {
    request.per_gpu = claim.per_gpu;
  } else if (const std::optional<Bytes> memory = claim.least_memory()) {
    request.mem = *memory;
  }
  claims::Record& draft = wanted.draft;
  draft.gpus.clear();
  draft.process = job.root;
  draft.port.reset();
  draft.waited = {};
  return wanted;
}

}  // namespace

Guard::Guard(claims::WatchedJob job, claims::FolderLocation folder, Watched watched)
    : job_(std::move(job)), folder_(std::move(folder)), poller_(std::move(watched), first_look) {}

News Guard::check() {
  for (const Annex& annex : annexes_) annex.record->refresh();
  const bool is_starting = platform::uptime() - job_.claim.since < starting_time;
  if (const auto reading = poller_.poll(is_starting ? starting_period : settled_period)) {
    for (Annex& annex : annexes_) {
      if (annex.usage) annex.usage->update(false);
    }
    const auto has_process = [](const Device* gpu) { return !gpu->processes.empty(); };
    try {
      const bool is_in_use = std::ranges::any_of(candidates(reading->machine), has_process);
      if (std::optional<Stop> stop = is_in_use ? look(*scene_at(*reading, folder_)) : std::nullopt)
        return std::move(*stop);
      has_looked_ = has_looked_ || !reading->machine.devices.empty();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next look tries the claims folder again
    }
  }
  if (untold_.empty()) return {};
  Notice notice{std::move(untold_.front())};
  untold_.pop_front();
  return notice;
}

bool Guard::is_evicted_by(const claims::Record& head) const {
  return std::ranges::any_of(
      annexes_, [&](const Annex& annex) { return claims::evicts(head, annex.record->record()); });
}

std::optional<Stop> Guard::look(const Scene& scene) {
  for (const claims::Sighting& seen : scene.sightings) {
    if (!has_looked_) job_.first_seen.emplace(key_of(*seen.gpu), seen.process->pid.value_or(0));
  }
  const std::vector<claims::Trespass> escapes =
      claims::find_escapes(job_, scene.sightings, scene.claims, scene.pids_are_certain);
  if (const auto worst = std::ranges::find(escapes, claims::Response::stop, &claims::Trespass::response);
      worst != escapes.end())
    return Stop{
        Ending::escaped,
        text::format("the job was stopped: {}. It must keep the GPU mask that it is given", worst->text)};

  for (const claims::Trespass& escape : escapes) {
    if (escape.response == claims::Response::report) {
      tell_once(escape.topic, escape.text);
    } else if (const std::optional<std::string> why_not = take_in(*escape.gpu, scene)) {
      tell_once(escape.topic, text::format("{}, which can't take that GPU in: {}", escape.text, *why_not));
    } else {
      untold_.push_back(escape.text + ", which has now taken that GPU in");
    }
  }
  for (const claims::Trespass& outsider : claims::find_outsiders(job_, scene.sightings, scene.claims))
    tell_once(outsider.topic, outsider.text);
  for (const claims::Trespass& overrun : claims::find_overruns(job_, scene.sightings))
    tell_once(overrun.topic, overrun.text);
  return std::nullopt;
}

// The request skips the queue: the job is on the GPU already, so no waiting request could use that GPU.
std::optional<std::string> Guard::take_in(const Device& gpu, const Scene& scene) {
  if (!scene.site) return "the site file is broken";
  claims::ClaimRequest wanted = request_for_annex(job_, gpu, *scene.site);
  wanted.request.only = {label(gpu.index, gpu.slice)};
  Machine machine = scene.machine;
  const std::string key = key_of(gpu);
  for (Device* device : candidates(machine)) {
    if (key_of(*device) == key) *device = claims::without_job(job_, gpu, scene.sightings);
  }

  std::string why_not;
  const auto decide = [&](const claims::Records& live, SelectContext& context) {
    why_not = claims::why_over_quota(wanted, machine, live, platform::uptime()).value_or("");
    Decision decision = claims::select_within_quota(wanted, machine, live, context);
    for (const PassedOver& one : decision.passed_over) {
      if (key_of(one.device) == key) why_not = one.detail;
    }
    return decision;
  };
  claims::FolderStore store(folder_);
  std::optional<claims::Grant> grant =
      claims::try_to_claim(store, claims::system_clock(), wanted, machine, decide);
  if (!grant) return why_not;

  Annex& annex = annexes_.emplace_back();
  annex.record = std::move(grant->claim);
  const claims::Record& record = annex.record->record();
  if (claims::is_logged(record)) annex.usage.emplace(record);
  job_.claim.gpus.push_back(record.gpus.front());
  return std::nullopt;
}

void Guard::tell_once(const std::string& topic, const std::string& text) {
  if (topics_.insert(topic).second) untold_.push_back(text);
}

}  // namespace gpudibs::supervisor
