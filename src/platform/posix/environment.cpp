#include "platform/environment.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <list>
#include <map>
#include <mutex>

#include "base/strings.hpp"
#include "platform/fork_guard.hpp"
#include "platform/posix/native.hpp"

namespace gpudibs::platform {
namespace {

// Other threads may read the environment while a variable is set. So nothing that it has held is ever freed,
// and each change is published by one atomic store.

char* setting_at(char** entry) {
  return entry == nullptr ? nullptr : std::atomic_ref(*entry).load(std::memory_order_acquire);
}

char** first_entry() {
  return std::atomic_ref(environment_block()).load(std::memory_order_acquire);
}

/// The environment's entry for a variable, and the value in it. Both are null if the variable is unset.
std::pair<char**, const char*> find_entry(const char* name) {
  const std::size_t length = std::strlen(name);
  for (char** entry = first_entry(); const char* setting = setting_at(entry); ++entry) {
    if (std::strncmp(setting, name, length) == 0 && setting[length] == '=')
      return {entry, setting + length + 1};
  }
  return {};
}

void put_setting(const std::string& name, const std::string& value) {
  static auto& settings = *new std::map<std::string, std::string>;
  static auto& blocks = *new std::list<std::vector<char*>>;
  const std::string wanted = name + '=' + value;
  char* setting = settings.try_emplace(wanted, wanted).first->second.data();
  if (char** entry = find_entry(name.c_str()).first) {
    std::atomic_ref(*entry).store(setting, std::memory_order_release);
    return;
  }
  std::vector<char*>& block = blocks.emplace_back();
  for (char** entry = first_entry(); setting_at(entry) != nullptr; ++entry)
    block.push_back(setting_at(entry));
  block.insert(block.end(), {setting, nullptr});
  std::atomic_ref(environment_block()).store(block.data(), std::memory_order_release);
}

}  // namespace

std::vector<std::string> all_settings() {
  std::vector<std::string> settings;
  for (char** entry = first_entry(); const char* setting = setting_at(entry); ++entry)
    settings.emplace_back(setting);
  return settings;
}

std::optional<std::string> get_env(const char* name) {
  const char* value = find_entry(name).second;
  if (value == nullptr) return std::nullopt;
  return value;
}

void set_env(const std::string& name, const std::optional<std::string>& value) {
  static constinit std::mutex mutex;
  const ForkGuard guard;
  const std::scoped_lock lock(mutex);
  if (value) {
    put_setting(name, *value);
  } else {
    ::unsetenv(name.c_str());
  }
}

std::vector<std::string> program_arguments(int argc, char** argv) {
  return {argv + (argc > 0 ? 1 : 0), argv + argc};
}

std::vector<std::string> variables_starting_with(std::string_view prefix) {
  std::vector<std::string> names;
  for (const std::string& whole : all_settings()) {
    std::string_view setting = whole;
    if (setting.starts_with(prefix)) names.emplace_back(text::take_until(setting, '='));
  }
  std::ranges::sort(names);
  return names;
}

SystemName system_name() {
  utsname names{};
  ::uname(&names);
  return {static_cast<const char*>(names.sysname), static_cast<const char*>(names.machine)};
}

std::string host_name() {
  std::array<char, 256> buffer{};
  ::gethostname(buffer.data(), buffer.size() - 1);
  std::string_view name = buffer.data();
  return std::string(text::take_until(name, '.'));
}

}  // namespace gpudibs::platform
