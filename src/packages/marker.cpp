#include "packages/marker.hpp"

#include <algorithm>
#include <optional>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/version.hpp"
#include "packages/requirement.hpp"
#include "platform/environment.hpp"

namespace gpudibs::packages {
namespace {

/// Far more than any real marker has. It bounds the depth of the parser's recursion.
constexpr std::size_t most_tokens = 256;

bool is_quoted(std::string_view token) {
  return token.starts_with('"') || token.starts_with('\'');
}

/// Splits a marker into brackets, relations, words and strings. A string keeps only its opening quote.
std::vector<std::string_view> tokens_of(std::string_view marker) {
  constexpr std::string_view relation = "<>=!~";
  std::vector<std::string_view> tokens;
  for (marker = text::trim(marker); !marker.empty() && tokens.size() < most_tokens;) {
    std::size_t length = std::max<std::size_t>(marker.find_first_of(" \t()\"'<>=!~"), 1);
    if (is_quoted(marker)) length = marker.find(marker.front(), 1);
    if (text::contains(relation, marker.substr(0, 1))) length = marker.find_first_not_of(relation);
    tokens.push_back(marker.substr(0, length));
    marker = text::trim(
        marker.substr(std::min(tokens.back().size() + (is_quoted(marker) ? 1 : 0), marker.size())));
  }
  return tokens;
}

class MarkerParser {
 public:
  MarkerParser(std::string_view marker, const MarkerValues& values, std::string_view extra)
      : tokens_(tokens_of(marker)), values_(values), extra_(extra) {}

  bool alternatives() {
    bool value = conjunction();
    while (skip("or")) value = conjunction() || value;
    return value;
  }

 private:
  std::string_view take() { return at_ < tokens_.size() ? tokens_[at_++] : ""; }

  bool skip(std::string_view token) {
    const bool found = at_ < tokens_.size() && tokens_[at_] == token;
    at_ += found ? 1 : 0;
    return found;
  }

  bool conjunction() {
    bool value = comparison();
    while (skip("and")) value = comparison() && value;
    return value;
  }

  std::optional<std::string_view> operand() {
    const std::string_view token = take();
    if (is_quoted(token)) return token.substr(1);
    if (token == "extra") return extra_;
    const auto found = values_.find(token);
    return found == values_.end() ? std::nullopt : std::optional<std::string_view>(found->second);
  }

  bool comparison() {
    if (skip("(")) {
      const bool value = alternatives();
      return skip(")") && value;
    }
    const std::optional<std::string_view> left = operand();
    const bool negated = skip("not");
    const std::string_view relation = take();
    const std::optional<std::string_view> right = operand();
    if (!left || !right) return false;
    if (relation == "in") return text::contains(*right, *left) != negated;
    if (major_version(*left) && major_version(*right))
      return satisfies(*left, text::format("{}{}", relation, *right));
    return normalise(*left) == normalise(*right) ? relation == "==" : relation == "!=";
  }

  std::vector<std::string_view> tokens_;
  std::size_t at_ = 0;
  const MarkerValues& values_;
  std::string_view extra_;
};

}  // namespace

MarkerValues marker_values(const std::string& python_version) {
  const platform::SystemName name = platform::system_name();
  const bool on_windows = name.system == "Windows";
  MarkerValues values{{"os_name", on_windows ? "nt" : "posix"},
                      {"sys_platform", on_windows ? "win32" : text::lower(name.system)},
                      {"platform_system", name.system},
                      {"platform_machine", name.processor},
                      {"implementation_name", "cpython"},
                      {"platform_python_implementation", "CPython"}};
  if (!python_version.empty())
    values.insert({{"python_version", python_version}, {"python_full_version", python_version + ".99"}});
  return values;
}

bool is_true(std::string_view marker, const MarkerValues& values, std::string_view extra) {
  return text::trim(marker).empty() || MarkerParser(marker, values, extra).alternatives();
}

std::vector<std::string_view> strings_in(std::string_view marker) {
  std::vector<std::string_view> strings;
  for (const std::string_view token : tokens_of(marker)) {
    if (is_quoted(token)) strings.push_back(token.substr(1));
  }
  return strings;
}

}  // namespace gpudibs::packages
