#include "platform/environment.hpp"

#include "platform/windows/native.hpp"

// This header needs windows.h to be included first.
#include <shellapi.h>

#include <algorithm>
#include <array>
#include <memory>

namespace gpudibs::platform {

// Asks Windows and not getenv, since Python uses another C library, whose changes our getenv does not see.
std::optional<std::string> get_env(const char* name) {
  const std::wstring key = wide(name);
  std::wstring value;
  while (true) {
    ::SetLastError(ERROR_SUCCESS);
    const DWORD size = ::GetEnvironmentVariableW(key.c_str(), value.data(), static_cast<DWORD>(value.size()));
    if (::GetLastError() == ERROR_ENVVAR_NOT_FOUND) return std::nullopt;
    const bool fitted = size == 0 || size < value.size();
    value.resize(size);
    if (fitted) return narrow(value);
  }
}

void set_env(const std::string& name, const std::optional<std::string>& value) {
  ::SetEnvironmentVariableW(wide(name).c_str(), value ? wide(*value).c_str() : nullptr);
}

// Reads the UTF-16 command line, since `argv` is in a legacy code page that lacks most characters.
std::vector<std::string> program_arguments(int /*argc*/, char** /*argv*/) {
  int count = 0;
  const std::unique_ptr<wchar_t*, decltype(&::LocalFree)> words(
      ::CommandLineToArgvW(::GetCommandLineW(), &count), &::LocalFree);
  std::vector<std::string> arguments;
  for (int at = 1; at < count; ++at) arguments.push_back(narrow(words.get()[at]));
  return arguments;
}

std::vector<std::string> variables_starting_with(std::string_view prefix) {
  const std::unique_ptr<wchar_t, decltype(&::FreeEnvironmentStringsW)> block(::GetEnvironmentStringsW(),
                                                                             &::FreeEnvironmentStringsW);
  std::vector<std::string> names;
  for (const wchar_t* entry = block.get(); entry != nullptr && *entry != L'\0';
       entry += std::wstring_view(entry).size() + 1) {
    const std::string setting = narrow(entry);
    if (setting.starts_with(prefix)) names.push_back(setting.substr(0, setting.find('=')));
  }
  std::ranges::sort(names);
  return names;
}

SystemName system_name() {
  return {"Windows", "AMD64"};
}

std::string host_name() {
  std::array<wchar_t, 256> name{};
  auto size = static_cast<DWORD>(name.size());
  ::GetComputerNameExW(ComputerNameDnsHostname, name.data(), &size);
  return narrow(name.data());
}

}  // namespace gpudibs::platform
