#include "platform/environment.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <list>
#include <mutex>

#include "base/strings.hpp"
#include "platform/fork_guard.hpp"
#include "platform/posix/native.hpp"

namespace gpudibs::platform {
namespace {

/// Adds a variable by making a longer copy of the environment. `setenv` would free the old one, which another
/// thread may be reading.
void add_variable(const std::string& name, const std::string& value) {
  struct Addition {
    std::string setting;
    std::vector<char*> block{};
  };
  static auto& additions = *new std::list<Addition>;
  Addition& added = additions.emplace_back(Addition{name + '=' + value});
  for (char* const* entry = environment_block(); entry != nullptr && *entry != nullptr; ++entry)
    added.block.push_back(*entry);
  added.block.insert(added.block.end(), {added.setting.data(), nullptr});
  environment_block() = added.block.data();
}

}  // namespace

std::optional<std::string> get_env(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr) return std::nullopt;
  return value;
}

void set_env(const std::string& name, const std::optional<std::string>& value) {
  static constinit std::mutex mutex;
  const ForkGuard guard;
  const std::scoped_lock lock(mutex);
  if (!value) {
    ::unsetenv(name.c_str());
  } else if (get_env(name.c_str())) {
    ::setenv(name.c_str(), value->c_str(), 1);
  } else {
    add_variable(name, *value);
  }
}

std::vector<std::string> program_arguments(int argc, char** argv) {
  return {argv + (argc > 0 ? 1 : 0), argv + argc};
}

std::vector<std::string> variables_starting_with(std::string_view prefix) {
  std::vector<std::string> names;
  for (char* const* entry = environment_block(); entry != nullptr && *entry != nullptr; ++entry) {
    std::string_view setting = *entry;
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
