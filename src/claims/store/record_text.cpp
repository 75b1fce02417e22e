#include "claims/store/record_text.hpp"

#include <algorithm>

#include "base/checksum.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"
#include "model/names.hpp"
#include "platform/uptime.hpp"

namespace gpudibs::claims {
namespace {

using Microseconds = std::chrono::microseconds;

constexpr std::string_view magic = "gpudibs-record";
constexpr std::string_view record_version = "1";
constexpr text::Framing record_framing{16, "\n"};

std::int64_t in_microseconds(Seconds duration) {
  return std::chrono::round<Microseconds>(duration).count();
}

/// The two lines that store a moment: as Unix time, and as system uptime. On reading, the uptime wins.
std::string moment_lines(std::string_view key, Seconds moment) {
  return text::format("{0} {1}\nuptime-{0} {2}\n", key,
                      platform::to_time_of_day(moment).time_since_epoch() / Microseconds(1),
                      in_microseconds(moment));
}

/// A word as a number, or 0. The value is capped, so that a sum over any records can't overflow.
std::uint64_t to_number(std::string_view word, std::uint64_t most = 1ULL << 48U) {
  return std::min(text::to_integer<std::uint64_t>(word).value_or(0), most);
}

int to_count(std::string_view word) {
  return static_cast<int>(to_number(word, 1U << 30U));
}

Microseconds to_duration(std::string_view word) {
  return Microseconds(to_number(word, 1ULL << 52U));
}

void read_time(Record& record, std::string_view key, std::string_view value) {
  if (key == "since") record.since = platform::to_uptime(Time(to_duration(value)));
  if (key == "until") record.until = platform::to_uptime(Time(to_duration(value)));
  if (key == "uptime-since") record.since = to_duration(value);
  if (key == "uptime-until") record.until = to_duration(value);
  if (key == "uptime-refreshed") record.refreshed = to_duration(value);
  if (key == "uptime-deadline") record.deadline = to_duration(value);
  if (key == "uptime-idle")
    record.idle_since = value.empty() ? std::nullopt : std::optional<Seconds>(to_duration(value));
  if (key == "uptime-outage" && record.outage) record.outage->since = to_duration(value);
  if (key == "waited") record.waited = to_duration(value);
  if (key == "grace") record.grace = to_duration(value);
  if (key == "idle-limit") record.idle_limit = to_duration(value);
  if (key == "length") record.length = to_duration(value);
  if (key == "uptime-opening") {
    const Microseconds time = to_duration(text::take_until(value, ' '));
    record.openings.push_back({text::printable(value), time});
  }
}

void read_figures(Record& record, std::string_view key, const std::vector<std::string_view>& words) {
  if (key == "process" && words.size() == 3 && to_count(words[0]) > 0)
    record.process = {to_count(words[0]), to_number(words[1], ~0ULL), to_number(words[2], ~0ULL)};
  for (std::size_t i = 0; i < std::min(words.size(), record.gpus.size()); ++i) {
    if (key == "memory") record.gpus[i].memory = to_number(words[i]);
    if (key == "outsiders") record.gpus[i].outsiders = to_number(words[i]);
    if (key == "thousandths") record.gpus[i].thousandths = std::min(to_count(words[i]), whole_gpu);
    if (key == "spare") record.gpus[i].spare = to_number(words[i]);
  }
}

void read_words(Record& record, std::string_view key, std::string_view value) {
  if (key == "user") record.user = text::printable(value);
  if (key == "command") record.command = text::printable(value);
  if (key == "label") record.label = text::printable(value);
  if (key == "parent") record.parent = text::printable(value);
  if (key == "wants") record.wants = text::printable(value);
  if (key == "ticket") record.ticket = text::printable(value);
  if (key == "usage-log") record.usage_log = text::printable(value);
  if (key == "outage") record.outage = {.message = text::printable(value)};
  for (const std::string_view id : text::words(value, " ")) {
    if (key == "evicts") record.evicts.push_back(text::printable(id));
    if (key == "holds") record.holds.push_back(text::printable(id));
    if (key == "awaits") record.awaits.push_back(text::printable(id));
  }
}

void read_line(Record& record, std::string_view value) {
  const std::string_view key = text::take_until(value, ' ');
  if (key == "kind") record.kind = names_of<ClaimKind>.find(value).value_or(ClaimKind::job);
  if (key == "per-gpu") record.per_gpu = to_count(value);
  if (key == "port") record.port = to_count(value);
  if (key == "count") record.count = to_count(value);
  if (key == "yields") record.yields = true;
  if (key == "detached") record.detached = true;
  if (key == "passing") record.passing = true;
  read_words(record, key, value);
  read_time(record, key, value);
  read_figures(record, key, text::words(value, " "));
}

}  // namespace

std::string process_line(const ProcessId& process) {
  return text::format("process {} {} {}\n", process.pid, process.start_time, process.pid_namespace);
}

std::string until_lines(Seconds until) {
  return moment_lines("until", until);
}

std::string idle_line(std::optional<Seconds> since) {
  return since ? text::format("uptime-idle {}\n", in_microseconds(*since)) : "uptime-idle\n";
}

std::string refreshed_line(Seconds now) {
  return text::format("uptime-refreshed {:016}\n", in_microseconds(now));
}

std::string to_text(const Record& record) {
  std::string body = "gpus";
  for (const Share& share : record.gpus) body += ' ' + share.gpu;
  body += '\n';
  const auto add = [&](std::string_view key, std::string_view value) {
    if (!value.empty()) body += text::format("{} {}\n", key, text::printable(value));
  };
  const auto add_time = [&](std::string_view key, std::optional<Seconds> time) {
    if (time) add(key, std::to_string(in_microseconds(*time)));
  };
  const auto add_figures = [&](std::string_view key, auto figure, std::optional<Bytes> Share::* only_with) {
    std::vector<std::string> figures;
    for (const Share& share : record.gpus) {
      if (share.*only_with) figures.push_back(std::to_string(std::optional(share.*figure).value_or(0)));
    }
    add(key, text::join(figures, " "));
  };
  add_figures("memory", &Share::memory, &Share::memory);
  add_figures("outsiders", &Share::outsiders, &Share::memory);
  add_figures("thousandths", &Share::thousandths, &Share::memory);
  add_figures("spare", &Share::spare, &Share::spare);
  add("kind", to_string(record.kind));
  add("user", record.user);
  add("command", record.command);
  add("label", record.label);
  add("parent", record.parent);
  add("wants", record.wants);
  body += moment_lines("since", record.since);
  if (record.until) body += until_lines(*record.until);
  if (record.per_gpu > 0) add("per-gpu", std::to_string(record.per_gpu));
  if (record.port) add("port", std::to_string(*record.port));
  if (record.yields) add("yields", "1");
  if (record.grace.count() > 0) add_time("grace", record.grace);
  add_time("uptime-deadline", record.deadline);
  add_time("idle-limit", record.idle_limit);
  add_time("length", record.length);
  for (const auto& [gpu, time] : record.openings)
    add("uptime-opening", text::format("{} {}", in_microseconds(time), gpu));
  add_time("uptime-idle", record.idle_since);
  add("usage-log", record.usage_log);
  if (!record.usage_log.empty()) add_time("waited", record.waited);
  if (record.count > 0) add("count", std::to_string(record.count));
  add("ticket", record.ticket);
  if (record.detached) add("detached", "1");
  if (record.passing) add("passing", "1");
  add("evicts", text::join(record.evicts, " "));
  add("holds", text::join(record.holds, " "));
  add("awaits", text::join(record.awaits, " "));
  if (record.outage) {
    add("outage", record.outage->message);
    add_time("uptime-outage", record.outage->since);
  }
  const std::string process = record.process ? process_line(*record.process) : "";
  return text::format("{} {} {}\n{}", magic, record_version, text::add_checksum(record_framing, body),
                      process);
}

std::optional<Record> parse_record(std::string_view content) {
  if (text::take_until(content, ' ') != magic) return std::nullopt;
  const std::string_view version = text::take_until(content, ' ');
  const std::size_t end = content.find("\n\n");
  if (end == std::string_view::npos || !text::strip_checksum(record_framing, content.substr(0, end + 1)))
    return std::nullopt;
  text::take_until(content, '\n');

  content = content.substr(0, content.rfind('\n'));  // ignore a last line that is still being appended
  std::string_view gpus = text::take_until(content, '\n');
  if (text::take_until(gpus, ' ') != "gpus") return std::nullopt;
  Record record;
  for (const std::string_view gpu : text::words(gpus, " ")) record.gpus.push_back({text::printable(gpu)});
  while (!content.empty()) read_line(record, text::take_until(content, '\n'));
  if (version == record_version) return record;
  // In a record of an unknown version, trust only the GPUs' ids and the id of the enclosing claim.
  for (Share& share : record.gpus) share = {share.gpu};
  return Record{.gpus = record.gpus, .command = "a newer gpudibs", .parent = record.parent};
}

}  // namespace gpudibs::claims
