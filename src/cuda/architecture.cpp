#include "cuda/architecture.hpp"

#include "base/format.hpp"
#include "base/strings.hpp"

namespace gpudibs {
namespace {

std::string_view suffix_of(Architecture::Scope scope) {
  if (scope == Architecture::Scope::plain) return "";
  return scope == Architecture::Scope::exact ? "a" : "f";
}

}  // namespace

std::string to_string(const Architecture& architecture) {
  return to_string(architecture.capability) + std::string(suffix_of(architecture.scope));
}

std::string nvcc_name(const Architecture& architecture) {
  return text::format("{}{}{}", architecture.capability.major, architecture.capability.minor,
                      suffix_of(architecture.scope));
}

std::optional<Architecture> parse_architecture(std::string_view word) {
  for (const std::string_view prefix : {"sm_", "compute_"}) {
    if (word.starts_with(prefix)) word.remove_prefix(prefix.size());
  }
  Architecture architecture;
  if (word.ends_with('a')) architecture.scope = Architecture::Scope::exact;
  if (word.ends_with('f')) architecture.scope = Architecture::Scope::family;
  std::string digits(word.substr(0, word.size() - suffix_of(architecture.scope).size()));
  if (digits.size() >= 3 && digits[digits.size() - 2] == '.') digits.erase(digits.size() - 2, 1);
  const int number = text::to_integer(digits).value_or(0);
  if (number < 20 || number > 999) return std::nullopt;
  architecture.capability = capability_of(number);
  return architecture;
}

}  // namespace gpudibs
