#include "parse.hpp"

#include <algorithm>
#include <numeric>

#include "base/format.hpp"
#include "base/transformed.hpp"
#include "base/unicode.hpp"
#include "commands.hpp"
#include "platform/getopt.hpp"

namespace gpudibs::cli {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      diagonal =
          std::exchange(row[i], std::min({row[i] + 1, row[i - 1] + 1, diagonal + (c == to[i - 1] ? 0 : 1)}));
    }
  }
  return row.back();
}

std::string suggestion(std::string_view typed, const std::vector<std::string_view>& names,
                       std::string_view prefix) {
  const auto distance = [&](std::string_view name) {
    return typed.size() > 2 && (name.starts_with(typed) || typed.starts_with(name))
               ? 1
               : edit_distance(typed.substr(0, 40), name);
  };
  const auto nearest = std::ranges::min_element(names, {}, distance);
  if (typed.size() < 2 || distance(*nearest) > 2) return "";
  return text::format("Did you mean {}{}? ", prefix, *nearest);
}

InputError unknown_option(const Subcommand& command, std::string_view word) {
  const std::vector<std::string_view> names = transformed(all_options(command), &Option::name);
  word = word.substr(0, word.find('='));
  const std::string_view bare = word.substr(std::min(word.find_first_not_of('-'), word.size()));
  if (word.starts_with("--") && std::ranges::count(names, bare) > 0)
    return InputError{std::string(word) + " takes no value"};
  return InputError(text::format("{} has no option {}", command.name, text::quote(word)),
                    text::format("{}See `gpudibs {} --help`", suggestion(bare, names, "--"), command.name));
}

}  // namespace

const Subcommand& find_command(std::string_view name) {
  for (const auto& commands : {listed_commands(), hidden_commands()}) {
    if (const auto found = std::ranges::find(commands, name, &Subcommand::name); found != commands.end())
      return **found;
  }
  const std::vector<std::string_view> names = transformed(listed_commands(), &Subcommand::name);
  throw InputError("there is no command " + text::quote(name),
                   suggestion(name, names, "") + "See `gpudibs --help`");
}

const Subcommand& take_command(std::vector<std::string>& arguments) {
  const auto takes_value = [](std::string_view word) {
    return std::ranges::any_of(listed_commands(), [&](const Subcommand* command) {
      return std::ranges::any_of(all_options(*command), [&](const Option& option) {
        const bool named = word.starts_with("--") ? word.substr(2) == option.name
                                                  : word.size() == 2 && word[1] == option.letter;
        return named && !option.value.empty();
      });
    });
  };
  for (std::size_t at = 0; at < arguments.size() && arguments[at] != "--"; ++at) {
    if (arguments[at].starts_with('-')) {
      at += takes_value(arguments[at]) ? 1U : 0U;
      continue;
    }
    const Subcommand& command = find_command(arguments[at]);
    arguments.erase(arguments.begin() + static_cast<long>(at));
    return command;
  }
  const bool wants_help = std::ranges::count(arguments, "--help") + std::ranges::count(arguments, "-h") > 0;
  if (wants_help) arguments.clear();
  return wants_help ? help_command : status_command;
}

Invocation parse(const Subcommand& command, std::vector<std::string> arguments) {
  const std::vector<Option> options = all_options(command);
  const auto syntax = transformed(options, [](const Option& option) {
    return platform::OptionSyntax{std::string(option.name), option.letter, !option.value.empty()};
  });
  const auto [scanned, rest] =
      platform::scan_arguments(std::move(arguments), syntax, command.takes == Takes::job);

  using Kind = platform::Argument::Kind;
  Invocation invocation{.command = &command};
  for (const auto& [kind, word, position, value] : scanned) {
    if (kind == Kind::operand) {
      invocation.operands.push_back(word);
      continue;
    }
    if (kind == Kind::missing_value) throw InputError(text::printable(word) + " needs a value");
    const Option& option = options.at(position);
    // An abbreviated option is refused, since it would break once a new option had the same prefix.
    const bool abbreviated = word.starts_with("--") && word.substr(2, word.find('=') - 2) != option.name;
    if (kind == Kind::unknown_option || abbreviated) throw unknown_option(command, word);
    invocation.given.emplace_back(option.name, option.value.empty() ? "true" : value);
  }
  const bool has_job = command.takes == Takes::job || command.takes == Takes::operands_or_job;
  std::ranges::copy(rest, std::back_inserter(has_job ? invocation.job : invocation.operands));
  if (command.takes == Takes::nothing) invocation.refuse_operands();
  return invocation;
}

}  // namespace gpudibs::cli
