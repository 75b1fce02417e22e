#include "claims/record.hpp"

#include <algorithm>
#include <filesystem>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"

namespace gpudibs::claims {

bool Share::has_process(const Process& process) const {
  return pids && std::ranges::count(*pids, process.pid.value_or(0)) > 0;
}

const Share* Record::share_of(std::string_view gpu) const {
  const auto found = std::ranges::find(gpus, gpu, &Share::gpu);
  return found == gpus.end() ? nullptr : &*found;
}

std::optional<Bytes> Record::least_memory() const {
  return gpus.empty() ? std::nullopt : std::ranges::min_element(gpus, {}, &Share::memory)->memory;
}

const Record* find_record(const Records& records, std::string_view id) {
  const auto found = std::ranges::find(records, id, &Record::id);
  return id.empty() || found == records.end() ? nullptr : &*found;
}

std::set<const Record*> enclosing_claims(std::string_view id, const Records& claims) {
  std::set<const Record*> enclosing;
  const Record* outer = find_record(claims, id);
  while (outer != nullptr && enclosing.insert(outer).second) outer = find_record(claims, outer->parent);
  return enclosing;
}

std::string holder_label(const Record& record) {
  std::string what = record.label.empty() ? record.command : record.label;
  if (what.empty()) what = to_string(record.kind);
  return text::format("{} ({})", record.user_name, text::shorten(what, 40));
}

std::string command_label(const std::vector<std::string>& command) {
  if (command.empty()) return "";
  const auto file_name = [](const std::string& path) {
    return std::filesystem::path(path).filename().string();
  };
  std::string label = file_name(command.front());
  // Any other word could be a token or a password.
  const auto is_script = [&](std::string_view ending) { return command[1].ends_with(ending); };
  const bool has_script =
      command.size() > 1 && !command[1].starts_with('-') && !text::contains(command[1], "=") &&
      std::ranges::any_of(text::words(".py .ipynb .sh .bash .jl .R .r .lua .js .pl .rb"), is_script);
  if (has_script) label += ' ' + file_name(command[1]);
  return text::shorten(text::printable(label), 80);
}

}  // namespace gpudibs::claims

std::string gpudibs::describe_wait(Seconds wait) {
  const auto minutes = std::chrono::ceil<std::chrono::minutes>(std::max(wait, Seconds(1)));
  return "within " + (minutes.count() < 60 ? text::format("{}m", minutes.count()) : format_duration(minutes));
}
