#include "claims/queue/user_queue.hpp"

#include <algorithm>
#include <map>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "claims/rules/order.hpp"

// A ticket is named QUEUE-TIME-ID, so the order of a queue is the order of its names.
namespace gpudibs::claims {

UserQueue::UserQueue(Store& store, const std::string& key)
    : store_(&store), prefix_(text::format("{:016x}-", text::hash(key))) {}

std::vector<std::string> UserQueue::names_ahead() {
  std::vector<std::string> names = store_->names(RecordKind::ticket);
  const std::string own = ticket_ ? ticket_->name() : "";
  std::erase_if(
      names, [&](const std::string& name) { return !name.starts_with(prefix_) || (ticket_ && name >= own); });
  return names;
}

std::optional<std::string> UserQueue::id_ahead() {
  if (const std::optional<Record> same =
          name_ahead_ ? store_->read(RecordKind::ticket, *name_ahead_) : std::nullopt)
    return same->id;
  name_ahead_.reset();
  std::vector<std::string> names = names_ahead();
  std::ranges::sort(names, std::greater());
  for (const std::string& name : names) {
    if (const std::optional<Record> nearest = store_->read(RecordKind::ticket, name)) {
      name_ahead_ = name;
      return nearest->id;
    }
  }
  return std::nullopt;
}

void UserQueue::join_or_refresh(const Record& ticket) {
  if (ticket_) {
    ticket_->refresh();
    return;
  }
  const auto joined = ticket.since.time_since_epoch() / std::chrono::microseconds(1);
  ticket_ = store_->publish(RecordKind::ticket, ticket, text::format("{}{:016x}-", prefix_, joined));
  name_ahead_.reset();  // others may have joined since we looked
}

void UserQueue::leave() {
  ticket_.reset();
  name_ahead_.reset();
}

Records all_waiters(Store& store, const Records& claims, Time now) {
  std::vector<std::string> names = store.names(RecordKind::ticket);
  std::ranges::sort(names);
  std::map<std::string, Records> by_queue;
  for (const std::string& name : names) {
    if (std::optional<Record> ticket = store.read(RecordKind::ticket, name))
      by_queue[name.substr(0, name.find('-'))].push_back(std::move(*ticket));
  }
  std::vector<Records> queues;
  queues.reserve(by_queue.size());
  for (auto& [key, tickets] : by_queue) queues.push_back(std::move(tickets));
  return interleave(queues, claims, now);
}

}  // namespace gpudibs::claims
