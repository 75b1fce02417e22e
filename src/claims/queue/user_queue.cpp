#include "claims/queue/user_queue.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "claims/rules/order.hpp"

namespace gpudibs::claims {
namespace {

constexpr std::string_view ticket_prefix = "ticket-";
constexpr std::size_t line_prefix_size = ticket_prefix.size() + 17;

}  // namespace

// A ticket is named ticket-LINE-TIME-ID, so the order of a line is the order of its names.
Line::Line(const Folder& folder, const std::string& key)
    : home_(folder.place()),
      folder_(Folder::create(folder.queue())),
      topic_{text::format("{}{:016x}-", ticket_prefix, text::hash(key)), stale_after},
      last_link_(text::format("last-{:016x}", text::hash(key))) {}

Line::~Line() {
  leave();
}

std::vector<std::string> Line::ahead_among(std::vector<std::string> names) const {
  const std::string own = ticket_ ? ticket_->name() : "";
  std::erase_if(names, [&](const std::string& name) {
    return !name.starts_with(topic_.prefix) || (ticket_ && name >= own);
  });
  return names;
}

std::optional<std::size_t> Line::length_ahead() const {
  if (first_) return 0;
  constexpr std::size_t most = 2 * (longest_counted_queue + 10);  // each has a ticket and a bell
  std::vector<std::string> names = folder_.names(most);
  return names.size() < most ? std::optional(ahead_among(std::move(names)).size()) : std::nullopt;
}

/// Empty if it is not known.
std::string Line::last_ticket() const {
  std::array<char, 128> target{};
  const ssize_t size = ::readlinkat(folder_.descriptor(), last_link_.c_str(), target.data(), target.size());
  const std::string name(target.data(), size > 0 ? static_cast<std::size_t>(size) : 0);
  return name.starts_with(topic_.prefix) && !text::contains(name, "/") ? name : "";
}

void Line::watch(const std::string& name) {
  watched_ = name;
  watched_file_ = name.empty() ? platform::Fd() : folder_.open_entry(name);
}

std::optional<std::string> Line::search_ahead() {
  std::vector<std::string> names = ahead_among(folder_.names());
  for (std::ranges::make_heap(names); !names.empty(); names.pop_back()) {
    std::ranges::pop_heap(names);
    if (const std::optional<Record> nearest = read_live(folder_, topic_, names.back())) {
      watch(names.back());
      return nearest->id;
    }
  }
  return std::nullopt;
}

std::optional<std::string> Line::ahead() {
  if (!ticket_) watch(last_ticket());
  if (!watched_.empty()) {
    if (const std::optional<Record> same = read_live(folder_, topic_, watched_)) return same->id;
    if (ticket_ && is_revoked(watched_file_)) next_search_ = platform::after(Seconds(1));
    watch("");
  }
  std::optional<std::string> nearest = platform::Clock::now() < next_search_ ? std::nullopt : search_ahead();
  first_ = !nearest;
  return nearest;
}

void Line::join(const Record& waiter) {
  // Without it, two who join together could follow the same one. The claims folder's own may be ours already.
  const Turn turn(folder_, folder_.place() == home_ ? Seconds(0) : Turn::patience);
  const std::string before = last_ticket();
  ticket_.emplace(folder_.place(),
                  Topic{text::format("{}{:016x}-", topic_.prefix,
                                     now().time_since_epoch() / std::chrono::microseconds(1)),
                        stale_after},
                  waiter);
  ::unlinkat(folder_.descriptor(), last_link_.c_str(), 0);
  const bool linked = ::symlinkat(ticket_->name().c_str(), folder_.descriptor(), last_link_.c_str()) == 0;
  watch(turn && linked && before < ticket_->name() ? before : "");
  first_ = false;
}

void Line::stand(const std::function<Record()>& describe_waiter) {
  folder_ = Folder::create(Folder::create(home_).queue());  // either may have been deleted
  if (ticket_) {
    ticket_->refresh();
  } else {
    join(describe_waiter());
  }
}

void Line::leave() {
  if (ticket_ && ticket_->is_ours()) {
    if (first_) ticket_->revoke();  // which tells the next that nobody else is before it
    if (last_ticket() == ticket_->name()) ::unlinkat(folder_.descriptor(), last_link_.c_str(), 0);
  }
  ticket_.reset();
  watched_.clear();
  watched_file_ = {};
  first_ = false;
  next_search_ = {};
}

Records whole_queue(const Folder& folder, const Records& claims) {
  const std::optional<Folder> queue = Folder::open(folder.queue());
  if (!queue) return {};
  std::vector<std::string> names = queue->names();
  std::ranges::sort(names);
  const Topic topic{std::string(ticket_prefix), stale_after};
  std::map<std::string, std::size_t> lengths;
  std::vector<Records> rounds;
  for (const std::string& name : names) {
    std::optional<Record> ticket =
        name.starts_with(ticket_prefix) ? read_live(*queue, topic, name) : std::nullopt;
    if (!ticket) continue;
    const std::size_t round = lengths[name.substr(0, line_prefix_size)]++;
    rounds.resize(std::max(rounds.size(), round + 1));
    rounds[round].push_back(std::move(*ticket));
  }
  Records waiters;
  for (Records& round : rounds) {
    order_fronts(round, claims, now());
    waiters.insert(waiters.end(), round.begin(), round.end());
  }
  return waiters;
}

}  // namespace gpudibs::claims
