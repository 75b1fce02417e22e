#include "claims/store/record_text.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "model/machine.hpp"

namespace gpudibs::claims {
namespace {

using Microseconds = std::chrono::microseconds;

constexpr std::string_view magic = "gpudibs-record";
constexpr std::string_view record_version = "1";

std::string checksum(std::string_view body) {
  return text::format("{:016x}", text::hash(body));
}

std::string time_text(Time time) {
  return std::to_string(std::chrono::duration_cast<Microseconds>(time.time_since_epoch()).count());
}

/// Bounded, so that sums of what strangers wrote can't overflow.
std::uint64_t to_number(std::string_view word, std::uint64_t most = 1ULL << 48U) {
  return std::min(text::to_integer<std::uint64_t>(word).value_or(0), most);
}

int to_count(std::string_view word) {
  return static_cast<int>(to_number(word, 1U << 30U));
}

Time to_time(std::string_view word) {
  return Time(Microseconds(to_number(word, 1ULL << 52U)));
}

void read_figures(Record& record, std::string_view key, const std::vector<std::string_view>& words) {
  if (key == "process" && words.size() == 3 && to_count(words[0]) > 0) {
    record.process = {to_count(words[0]), to_number(words[1], ~0ULL), to_number(words[2], ~0ULL)};
  }
  for (std::size_t i = 0; i < std::min(words.size(), record.gpus.size()); ++i) {
    if (key == "memory") record.gpus[i].memory = to_number(words[i]);
    if (key == "outsiders") record.gpus[i].outsiders = to_number(words[i]);
  }
}

void read_line(Record& record, std::string_view value) {
  const std::string_view key = text::take_until(value, ' ');
  if (key == "kind") {
    record.kind = claim_kind_names.find(value).value_or(ClaimKind::job);
  } else if (key == "user") {
    record.user = text::printable(value);
  } else if (key == "command") {
    record.command = text::printable(value);
  } else if (key == "parent") {
    record.parent = text::printable(value);
  } else if (key == "wants") {
    record.wants = text::printable(value);
  } else if (key == "since") {
    record.since = to_time(value);
  } else if (key == "until") {
    record.until = to_time(value);
  } else if (key == "per-gpu") {
    record.per_gpu = to_count(value);
  } else if (key == "count") {
    record.count = to_count(value);
  } else {
    read_figures(record, key, text::words(value, " "));
  }
}

}  // namespace

std::string process_line(const ProcessId& process) {
  return text::format("process {} {} {}\n", process.pid, process.start_time, process.pid_namespace);
}

std::string to_text(const Record& record) {
  std::string body = "gpus";
  std::vector<std::string> memory;
  std::vector<std::string> outsiders;
  for (const Share& share : record.gpus) {
    body += ' ' + share.gpu;
    if (share.memory) memory.push_back(std::to_string(*share.memory));
    if (share.memory) outsiders.push_back(std::to_string(share.outsiders));
  }
  body += '\n';
  const auto add = [&](std::string_view key, std::string_view value) {
    if (!value.empty()) body += text::format("{} {}\n", key, text::printable(value));
  };
  add("memory", text::join(memory, " "));
  add("outsiders", text::join(outsiders, " "));
  add("kind", to_string(record.kind));
  add("user", record.user);
  add("command", record.command);
  add("parent", record.parent);
  add("wants", record.wants);
  add("since", time_text(record.since));
  if (record.until) add("until", time_text(*record.until));
  if (record.per_gpu > 0) add("per-gpu", std::to_string(record.per_gpu));
  if (record.count > 0) add("count", std::to_string(record.count));
  const std::string process = record.process ? process_line(*record.process) : "";
  return text::format("{} {} {}\n{}\n{}", magic, record_version, checksum(body), body, process);
}

std::optional<Record> parse_record(std::string_view content) {
  const std::vector<std::string_view> header = text::words(text::take_until(content, '\n'), " ");
  const std::size_t end = content.find("\n\n");
  if (header.size() != 3 || header[0] != magic || end == std::string_view::npos) return std::nullopt;
  if (header[2] != checksum(content.substr(0, end + 1))) return std::nullopt;

  content = content.substr(0, content.rfind('\n'));  // a line that is being appended is not there yet
  std::string_view gpus = text::take_until(content, '\n');
  if (text::take_until(gpus, ' ') != "gpus") return std::nullopt;
  Record record;
  for (const std::string_view gpu : text::words(gpus, " ")) record.gpus.push_back({text::printable(gpu)});
  while (!content.empty()) read_line(record, text::take_until(content, '\n'));
  if (header[1] == record_version) return record;
  // Only the GPUs and the parent mean the same in every version.
  for (Share& share : record.gpus) share = {share.gpu};
  return Record{.gpus = record.gpus, .command = "a newer gpudibs", .parent = record.parent};
}

}  // namespace gpudibs::claims
