#include "parse.hpp"

#include <getopt.h>

#include <algorithm>
#include <numeric>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "commands.hpp"

namespace gpudibs::cli {
namespace {

constexpr int first_long_code = 256;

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
  if (typed.size() < 2 || distance(*nearest) > 2) return ".";
  return text::format(". Did you mean {}{}?", prefix, *nearest);
}

InputError unknown_option(const Command& command, std::string_view word) {
  std::vector<std::string_view> names;
  for (const Option& option : all_options(command)) names.push_back(option.name);
  word = word.substr(0, word.find('='));
  const std::string_view bare = word.substr(std::min(word.find_first_not_of('-'), word.size()));
  if (word.starts_with("--") && std::ranges::count(names, bare) > 0)
    return InputError{std::string(word) + " takes no value"};
  return InputError{text::format("{0} has no option {1}{2} See `gpudibs {0} --help`", command.name,
                                 text::quote(word), suggestion(bare, names, "--"))};
}

/// An option table as getopt_long wants it.
struct Getopt {
  explicit Getopt(const std::vector<Option>& options) {
    for (const Option& one : options) {
      const int code = one.letter != '\0' ? one.letter : first_long_code + static_cast<int>(longs.size());
      // Each name is a whole string literal, so it ends in a null.
      longs.push_back(
          {&one.name.front(), one.value.empty() ? no_argument : required_argument, nullptr, code});
      if (one.letter != '\0') letters += std::string(1, one.letter) + (one.value.empty() ? "" : ":");
    }
    longs.push_back({});
  }

  std::string letters = "-:";  // operands come in order, and we word the errors
  std::vector<option> longs;
};

void check_operands(const Invocation& invocation) {
  const Command& command = *invocation.command;
  if (command.takes != Takes::nothing || invocation.operands.empty()) return;
  throw InputError(text::format("{0} takes no argument {1}. See `gpudibs {0} --help`", command.name,
                                text::quote(invocation.operands.front())));
}

}  // namespace

const Command& find_command(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Command* command : commands()) {
    if (command->name == name) return *command;
    if (!command->summary.empty()) names.push_back(command->name);
  }
  throw InputError(text::format("there is no command {}{} See `gpudibs --help`", text::quote(name),
                                suggestion(name, names, "")));
}

const Command& take_command(std::vector<std::string>& arguments) {
  const auto takes_value = [](std::string_view word) {
    return std::ranges::any_of(commands(), [&](const Command* command) {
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
    const Command& command = find_command(arguments[at]);
    arguments.erase(arguments.begin() + static_cast<long>(at));
    return command;
  }
  const bool wants_help = std::ranges::count(arguments, "--help") + std::ranges::count(arguments, "-h") > 0;
  if (wants_help) arguments.clear();
  return wants_help ? help_command : status_command;
}

Invocation parse(const Command& command, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "gpudibs");
  std::vector<char*> words;
  words.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);

  const std::vector<Option> options = all_options(command);
  const Getopt table(options);
  Invocation invocation{.command = &command};
  while (true) {
    const auto at = static_cast<std::size_t>(optind);
    const int code = ::getopt_long(static_cast<int>(arguments.size()), words.data(), table.letters.c_str(),
                                   table.longs.data(), nullptr);
    if (code == -1) break;
    const std::string_view word = arguments[at];
    if (code == 1 && command.takes == Takes::job) {
      --optind;
      break;
    }
    if (code == 1) {
      invocation.operands.emplace_back(optarg);
      continue;
    }
    if (code == ':') throw InputError(text::printable(word) + " needs a value");
    if (code == '?') throw unknown_option(command, word);
    const Option& found = options.at(
        static_cast<std::size_t>(std::ranges::find(table.longs, code, &option::val) - table.longs.begin()));
    // Abbreviations are refused: each would stop working on the day that a new option shared its start.
    if (word.starts_with("--") && word.substr(2, word.find('=') - 2) != found.name)
      throw unknown_option(command, word);
    invocation.given.emplace_back(found.name, found.value.empty() ? "true" : optarg);
  }
  const bool has_job = command.takes == Takes::job || command.takes == Takes::operands_or_job;
  std::vector<std::string>& rest = has_job ? invocation.job : invocation.operands;
  rest.insert(rest.end(), arguments.begin() + optind, arguments.end());
  check_operands(invocation);
  return invocation;
}

}  // namespace gpudibs::cli
