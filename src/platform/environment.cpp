#include "platform/environment.hpp"

#include "base/format.hpp"
#include "base/strings.hpp"
#include "platform/system.hpp"

namespace gpudibs::platform {

std::vector<std::string> folders_listed_in(const char* name) {
  const std::string list = get_env(name).value_or("");
  const std::vector<std::string_view> entries = text::words(list, conventions.list_separator);
  return {entries.begin(), entries.end()};
}

std::string command_to_remove(const char* variable, std::string_view entry) {
  const std::string list = get_env(variable).value_or("");
  std::vector<std::string> kept;
  for (const std::string_view one :
       text::words(list, std::string_view(variable) == "LD_PRELOAD" ? ": " : ":;")) {
    if (one != entry) kept.emplace_back(one);
  }
  if (kept.empty()) return text::format("unset {}", variable);
  return text::format("export {}={}", variable, text::shell_quote(text::join(kept, ":")));
}

}  // namespace gpudibs::platform
