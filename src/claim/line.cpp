#include "claim/line.hpp"

#include <algorithm>
#include <map>

#include "claim/fairness.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace gpudibs::claims {
namespace {

constexpr std::string_view ticket_prefix = "ticket-";
constexpr std::size_t line_prefix_size = ticket_prefix.size() + 17;

}  // namespace

// A ticket is named ticket-LINE-TIME-ID, so the order of a line is the order of its names.
Line::Line(const Folder& folder, const std::string& key)
    : folder_(Folder::create(folder.queue())),
      topic_{text::format("{}{:016x}-", ticket_prefix, text::hash(key)), stale_after} {}

std::vector<std::string> Line::names_ahead() const {
  const std::string own = ticket_ ? ticket_->name() : "";
  std::vector<std::string> names = folder_.names();
  std::erase_if(names, [&](const std::string& name) {
    return !name.starts_with(topic_.prefix) || (ticket_ && name >= own);
  });
  return names;
}

std::optional<std::string> Line::ahead() {
  if (ticket_ && !watched_.empty()) {
    if (const std::optional<Record> same = read_live(folder_, topic_, watched_)) return same->id;
  }
  watched_.clear();
  std::vector<std::string> names = names_ahead();
  for (std::ranges::make_heap(names); !names.empty(); names.pop_back()) {
    std::ranges::pop_heap(names);
    if (const std::optional<Record> nearest = read_live(folder_, topic_, names.back())) {
      if (ticket_) watched_ = names.back();
      return nearest->id;
    }
  }
  return std::nullopt;
}

void Line::stand(const Record& waiter) {
  if (!ticket_) {
    ticket_.emplace(folder_.place(),
                    Topic{text::format("{}{:016x}-", topic_.prefix,
                                       waiter.since.time_since_epoch() / std::chrono::microseconds(1)),
                          stale_after},
                    waiter);
  }
  ticket_->refresh();
  folder_ = Folder::create(folder_.place());  // it may have been deleted and made again
}

void Line::leave() {
  ticket_.reset();
  watched_.clear();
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
