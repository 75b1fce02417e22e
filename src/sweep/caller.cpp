#include "sweep/caller.hpp"

#include "base/format.hpp"
#include "base/strings.hpp"
#include "model/names.hpp"
#include "platform/channel.hpp"
#include "platform/process.hpp"
#include "platform/wait.hpp"
#include "sweep/state.hpp"

namespace gpudibs::sweeps {
namespace {

std::string why_unsuccessful(const Outcome& outcome) {
  if (const std::optional<Cause> cause = cause_of(outcome)) return cause->line;
  if (outcome.ending != Ending::exited) return outcome.detail;
  return text::format("it exited with status {}", outcome.status.value_or(0));
}

}  // namespace

std::string to_message(const SweepNews& news) {
  return text::format("{} {} {:d} {}", news.number, to_string(news.state), news.exited, news.text);
}

SweepNews from_message(std::string_view message) {
  const auto next = [&] { return text::take_until(message, ' '); };
  return {text::to_integer<std::size_t>(next()).value_or(0), names_of<JobState>.parse(next()), next() == "1",
          std::string(message)};
}

void Caller::take_orders(SweepState& sweep) {
  using std::filesystem::perms;
  inbox_.clear_wakes();
  const platform::FileInfo info = orders_.info();
  is_open_ = (info.permissions & perms::owner_write) != perms::none;
  std::string lines(info.size - offset_, '\0');
  lines.resize(orders_.read_at(offset_, lines).count);
  lines.resize(lines.rfind('\n') + 1);
  offset_ += lines.size();

  std::size_t added = 0;
  std::vector<std::size_t> cancelled;
  for (const std::string_view line : text::words(lines)) {
    if (const std::optional<std::size_t> number = text::to_integer<std::size_t>(line)) {
      cancelled.push_back(*number - 1);
    } else {
      ++added;
    }
  }
  if (added > 0) sweep.grow(added);
  sweep.cancel(cancelled);
}

// Neither sign is enough: `exec` closes the channel and keeps the process, and a forked child keeps the
// channel.
bool Caller::is_there() const {
  return platform::is_running(process_) &&
         platform::wait_for_any({&channel_}, platform::SteadyClock::now()).empty();
}

void Caller::tell(const SweepNews& news) const {
  platform::send(channel_, to_message(news));
}

void Caller::tell_ends(SweepState& sweep) const {
  for (const auto& [index, outcome] : sweep.take_ends())
    tell({index + 1, state_of(outcome), outcome.ending == Ending::exited, why_unsuccessful(outcome)});
}

void Caller::take_leave() const {
  tell({.state = JobState::done});
  while (is_there()) platform::wait_for_any({&channel_}, platform::after(platform::Deadline::tick_period));
}

}  // namespace gpudibs::sweeps
