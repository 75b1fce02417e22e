#include "jobs/sweep/script.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"

namespace gpudibs::jobs {
namespace {

/// The command up to its comment, with `_` for each character that is quoted, escaped or substituted. What is
/// left means to the shell what it seems to.
std::string syntax_of(std::string_view command) {
  std::string syntax;
  std::string closers;
  bool escaped = false;
  for (std::size_t at = 0; at < command.size(); ++at) {
    const char c = command[at];
    const char closer = closers.empty() ? '\0' : closers.back();
    const bool plain = !escaped && closers.empty();
    if (c == '#' && closers.empty() && (at == 0 || command[at - 1] == ' ' || command[at - 1] == '\t')) break;
    if (std::exchange(escaped, false)) {
      syntax += '_';
      continue;
    }
    if (c == closer) {
      closers.pop_back();
    } else if (closer != '\'') {
      escaped = c == '\\';
      if (c == '"' || c == '`' || (c == '\'' && closer != '"')) closers += c;
      if (c == '(' && at > 0 && command[at - 1] == '$') closers += ')';
    }
    syntax += plain && closers.empty() ? c : '_';
  }
  return syntax;
}

std::string_view without_comment(std::string_view command) {
  return text::trim(command.substr(0, syntax_of(command).size()));
}

bool is_assignment(std::string_view word) {
  const std::string_view name = word.substr(0, word.find('='));
  return !name.empty() && name.size() < word.size() &&
         std::ranges::all_of(
             name, [](char c) { return text::is_letter(c) || text::is_digit(c) || c == '_'; });
}

bool only_changes_the_shell(std::string_view simple_command) {
  const std::vector<std::string_view> words = text::words(simple_command);
  if (std::ranges::all_of(words, is_assignment)) return true;
  const std::string_view first = words.front();
  if (first == "cd" || first == "pushd") return true;
  if (first == "export" || first == "unset") return !text::contains(simple_command, ">");
  if (words.size() < 2) return false;
  if (first == "source" || first == ".") return words[1].ends_with("/activate");
  return (first == "module" && words[1] == "load") || (first == "conda" && words[1] == "activate");
}

/// As in `cd work || exit 1`.
bool has_no_effect(const std::vector<std::string_view>& parts) {
  return only_changes_the_shell(parts.front()) && std::ranges::all_of(parts, [](std::string_view part) {
           return only_changes_the_shell(part) || text::words(part).front() == "exit";
         });
}

bool is_wait(std::string_view simple_command) {
  const std::vector<std::string_view> words = text::words(simple_command);
  return words.empty() || words.front() == "wait";
}

/// The `&` that ends a command, or that only `wait`, `disown` or a `sleep` follows.
std::optional<std::size_t> ampersand_to_drop(std::string_view syntax) {
  const std::size_t at = syntax.rfind('&');
  if (at == std::string_view::npos || at == 0 || text::contains("&<>|", syntax.substr(at - 1, 1)))
    return std::nullopt;
  const auto is_filler = [](std::string_view part) {
    return is_wait(part) || text::words(part).front() == "sleep" || text::words(part).front() == "disown";
  };
  return std::ranges::all_of(text::words(syntax.substr(at + 1), ";"), is_filler) ? std::optional(at)
                                                                                 : std::nullopt;
}

/// A comment within a continued command is left out, where a shell would drop all that follows it.
std::string take_command(std::string_view& script, std::size_t& line_number) {
  std::string command;
  while (!script.empty()) {
    ++line_number;
    const std::string_view line = text::trim(text::take_until(script, '\n'));
    if (line.starts_with('#')) {
      const bool goes_on = line.ends_with('\\') || script.find_first_of(" \t-") == 0;
      if (command.empty() || !goes_on) break;
      continue;
    }
    const std::string_view code = without_comment(line);
    if (script.empty() || (!code.ends_with(" \\") && !line.ends_with(" \\"))) return command += line;
    command += code.ends_with('\\') ? std::string(code.substr(0, code.size() - 1)) : std::string(code) + ' ';
  }
  return command;
}

}  // namespace

void for_each_command(std::string_view script, const std::function<void(const std::string&)>& visit) {
  for (std::size_t lines = 0; !script.empty();) {
    const std::size_t number = lines + 1;
    std::string command = take_command(script, lines);
    const std::string syntax = syntax_of(command);
    const std::vector<std::string_view> parts = text::words(syntax, ";&|");
    if (std::ranges::all_of(parts, is_wait)) continue;
    if (has_no_effect(parts)) {
      throw InputError(
          text::format("line {}, {}, would have no effect, since each line has a shell of its own", number,
                       text::quote(command)),
          "Do that before the sweep, or put it before each command, with &&");
    }
    if (const std::optional<std::size_t> ampersand = ampersand_to_drop(syntax))
      command = std::string(text::trim(std::string_view(command).substr(0, *ampersand)));
    visit(command);
  }
}

}  // namespace gpudibs::jobs
