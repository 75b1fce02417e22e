#include "packages/requirement.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "base/version.hpp"

namespace gpudibs::packages {
namespace {

constexpr std::string_view name_characters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";

/// Removes and returns a clause such as `>= 2.0` from the start of `rest`. Empty if there is none.
std::string take_clause(std::string_view& rest) {
  const std::string_view relation = rest.substr(0, rest.find_first_not_of("=!<>~"));
  const std::string_view after = text::trim(rest.substr(relation.size()));
  std::string_view version = after.substr(0, after.find_first_not_of(name_characters));
  rest = after.substr(version.size());
  while (version.ends_with('.')) version.remove_suffix(1);
  const bool is_relation = relation == "<" || relation == ">" || (relation.size() == 2 && relation[1] == '=');
  return is_relation && major_version(version) ? text::format("{}{}", relation, version) : "";
}

}  // namespace

std::string Requirement::text() const {
  return name + (extras.empty() ? "" : '[' + text::join(extras, ",") + ']') + specifier;
}

std::string normalise(std::string_view name) {
  std::string plain = text::lower(text::printable(name));
  std::ranges::replace_if(plain, [](char c) { return c == '_' || c == '.'; }, '-');
  return plain;
}

bool is_valid_name(std::string_view name) {
  return !name.empty() && !name.starts_with('-') &&
         name.find_first_not_of(name_characters) == std::string_view::npos;
}

Requirement parse_requirement(std::string_view written) {
  std::string wanted = text::printable(written.substr(0, written.find('@')));
  std::erase_if(wanted, [](char c) { return c == ' ' || c == '(' || c == ')'; });
  const std::size_t relation = std::min(wanted.find_first_of("=!<>~"), wanted.size());
  std::string_view head = std::string_view(wanted).substr(0, relation);
  Requirement requirement{normalise(text::take_until(head, '[')), wanted.substr(relation)};
  for (const std::string_view extra : text::words(head, ",]")) requirement.extras.push_back(normalise(extra));
  requirement.is_url = text::contains(written, "@");
  return requirement;
}

std::vector<Requirement> parse_requirements(std::string_view metadata, const MarkerValues& values) {
  std::vector<Requirement> requirements;
  while (!metadata.empty()) {
    std::string_view line = text::take_until(metadata, '\n');
    if (line.empty() || line == "\r") break;  // a blank line ends the headers
    if (text::lower(text::take_until(line, ':')) != "requires-dist") continue;
    Requirement requirement = parse_requirement(text::trim(text::take_until(line, ';')));
    if (!is_valid_name(requirement.name)) continue;
    if (!is_true(line, values, "")) {
      for (const std::string_view extra : strings_in(line)) {
        if (is_true(line, values, extra)) requirement.under.push_back(normalise(extra));
      }
      if (!requirement.is_optional()) continue;
    }
    requirements.push_back(std::move(requirement));
  }
  return requirements;
}

std::vector<Requirement> requirements_in_message(std::string_view message) {
  std::vector<Requirement> requirements;
  for (std::size_t at = 0; (at = message.find_first_of("=!<>~")) != std::string_view::npos;) {
    std::string_view name = text::trim(message.substr(0, at));
    name.remove_prefix(name.find_last_not_of(name_characters) + 1);
    message.remove_prefix(at);
    std::vector<std::string> clauses{take_clause(message)};
    while (!clauses.back().empty() && message.starts_with(',')) {
      message = text::trim(message.substr(1));
      if (message.find_first_of("=!<>~") != 0) break;
      clauses.push_back(take_clause(message));
    }
    std::erase(clauses, "");
    if (!name.empty() && !clauses.empty())
      requirements.push_back({normalise(name), text::join(clauses, ",")});
  }
  return requirements;
}

}  // namespace gpudibs::packages
