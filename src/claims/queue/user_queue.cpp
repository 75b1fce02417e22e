#include "claims/queue/user_queue.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "claims/rules/order.hpp"
#include "platform/uptime.hpp"

// A queue entry's file is named QUEUE-TIME-WANTS-ID, where QUEUE and WANTS are hashes of the queue's key and
// of the request. So sorting the names puts a queue in order.
namespace gpudibs::claims {
namespace {

/// The most waiters of one queue that compete for GPUs at a time, since each of them polls the driver.
constexpr std::size_t most_heads = 16;

std::string hash_of(const std::string& words) {
  return text::format("{:016x}", text::hash(words));
}

std::string_view wants_in(std::string_view name) {
  const std::vector<std::string_view> parts = text::split(name, '-');
  return parts.size() > 2 ? parts[2] : "";
}

std::uint64_t time_in(std::string_view name) {
  text::take_until(name, '-');
  return text::to_integer<std::uint64_t>(text::take_until(name, '-'), 16).value_or(0);
}

}  // namespace

UserQueue::UserQueue(Store& store, const std::string& key, const std::string& wants, bool first)
    : store_(&store), prefix_(hash_of(key) + '-'), wants_(hash_of(wants)), first_(first) {}

std::vector<std::string> UserQueue::all_names() {
  std::vector<std::string> names = store_->names(RecordKind::ticket);
  std::erase_if(names, [&](const std::string& name) { return !name.starts_with(prefix_); });
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> UserQueue::names_ahead() {
  if (!ticket_ && first_) return {};
  std::vector<std::string> names = all_names();
  if (ticket_) names.erase(std::ranges::lower_bound(names, ticket_->name()), names.end());
  return names;
}

std::optional<std::string> UserQueue::id_ahead() {
  if (const std::optional<Record> same =
          name_ahead_ ? store_->read(RecordKind::ticket, *name_ahead_) : std::nullopt)
    return same->id;
  name_ahead_.reset();
  std::set<std::string> passed;
  for (std::vector<std::string> names = names_ahead(); !names.empty(); names.pop_back()) {
    const std::string wants(wants_in(names.back()));
    const std::optional<Record> ticket =
        passed.contains(wants) ? std::nullopt : store_->read(RecordKind::ticket, names.back());
    if (!ticket) continue;
    passed.insert(wants);
    if (wants != wants_ && passed.size() < most_heads) continue;
    name_ahead_ = names.back();
    return ticket->id;
  }
  return std::nullopt;
}

std::optional<std::string> UserQueue::id_of_front() {
  for (const std::string& name : names_ahead()) {
    if (const std::optional<Record> ticket = store_->read(RecordKind::ticket, name)) return ticket->id;
  }
  return std::nullopt;
}

bool UserQueue::is_ahead(const std::string& ticket) {
  return std::ranges::any_of(names_ahead(),
                             [&](const std::string& name) { return name.ends_with('-' + ticket); });
}

const std::string& UserQueue::join(const Record& ticket) {
  if (ticket_) return ticket_->record().id;
  auto time = static_cast<std::uint64_t>(platform::to_time_of_day(ticket.since).time_since_epoch() /
                                         std::chrono::microseconds(1));
  // Choose a time for the new request that sorts it last in the queue (first, for --first), even if the clock
  // was set back.
  if (const std::vector<std::string> names = all_names(); !names.empty())
    time = first_ ? std::min(time, time_in(names.front()) - 1) : std::max(time, time_in(names.back()) + 1);
  ticket_ = store_->publish(RecordKind::ticket, ticket, text::format("{}{:016x}-{}-", prefix_, time, wants_));
  name_ahead_.reset();  // other waiters may have joined since the queue was last listed
  return ticket_->record().id;
}

void UserQueue::leave() {
  ticket_.reset();
  name_ahead_.reset();
}

Records all_waiters(Store& store, const Records& claims, Seconds now) {
  std::vector<std::string> names = store.names(RecordKind::ticket);
  std::ranges::sort(names);
  std::map<std::string, Records> queues;
  for (const std::string& name : names) {
    std::optional<Record> ticket = store.read(RecordKind::ticket, name);
    if (!ticket) continue;
    ticket->queue = name.substr(0, name.find('-'));
    queues[ticket->queue].push_back(std::move(*ticket));
  }
  return interleave(queues, claims, now);
}

}  // namespace gpudibs::claims
