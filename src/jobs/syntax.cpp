#include "jobs/syntax.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "base/format.hpp"
#include "base/strings.hpp"

namespace gpudibs::jobs {
namespace {

constexpr char as_code = '\0';

struct Brackets {
  std::string_view open;
  std::string_view close;
  char mask;
  bool opens_in_quotes = false;
};

constexpr std::array all_brackets{
    Brackets{"$((", "))", '_', true}, Brackets{"$(", ")", as_code, true}, Brackets{"${", "}", '_', true},
    Brackets{"`", "`", '_', true},    Brackets{"\"", "\"", '"'},          Brackets{"'", "'", '\''},
    Brackets{"[[ ", "]]", '_'},       Brackets{"((", "))", '_'},          Brackets{"(", ")", as_code},
};

/// The brackets or quotes that open at the start of `rest`, which is inside `around`. Null if none do.
const Brackets* find_opening(std::string_view rest, const Brackets& around) {
  if (around.mask == '\'') return nullptr;
  const auto* found = std::ranges::find_if(all_brackets, [&](const Brackets& one) {
    return rest.starts_with(one.open) && (around.mask != '"' || one.opens_in_quotes);
  });
  return found == all_brackets.end() ? nullptr : found;
}

/// `inner`, with the character that masks its content when it is inside `around`.
Brackets nested_in(const Brackets& around, Brackets inner, Substitutions substitutions) {
  if (inner.open == "$(" && substitutions == Substitutions::hidden) inner.mask = '_';
  if (inner.open == "(") inner.mask = around.mask;
  return inner;
}

}  // namespace

bool is_among(std::string_view word, std::string_view list, char separator) {
  while (!list.empty()) {
    if (text::take_until(list, separator) == word) return true;
  }
  return false;
}

std::string syntax_of(std::string_view line, Substitutions substitutions) {
  std::string syntax;
  std::vector<Brackets> stack{{"", "\n", as_code}};
  const auto add = [&](std::string_view part, char mask) {
    syntax += mask == as_code ? std::string(part) : std::string(part.size(), mask);
  };
  while (syntax.size() < line.size()) {
    const std::string_view rest = line.substr(syntax.size());
    const Brackets around = stack.back();
    if (rest.front() == '#' && stack.size() == 1 &&
        (syntax.empty() || text::contains(" \t", line.substr(syntax.size() - 1, 1))))
      break;
    if (rest.front() == '\\' && around.mask != '\'') {
      add(rest.substr(0, 2), around.mask == as_code ? '_' : around.mask);
    } else if (stack.size() > 1 && rest.starts_with(around.close)) {
      add(around.close, around.mask);
      stack.pop_back();
    } else if (const Brackets* inner = find_opening(rest, around)) {
      stack.push_back(nested_in(around, *inner, substitutions));
      add(inner->open, inner->open == "[[ " ? around.mask : stack.back().mask);
    } else {
      add(rest.substr(0, 1), around.mask);
    }
  }
  return syntax;
}

std::string quoted_at(std::string_view syntax, std::size_t at, const std::string& value) {
  const std::string quoted = text::shell_quote(value);
  const std::string_view open = syntax.substr(at, 1);
  return quoted == value || !text::contains("\"'", open) ? quoted : text::format("{0}{1}{0}", open, quoted);
}

}  // namespace gpudibs::jobs
