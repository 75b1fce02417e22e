#include "help.hpp"

#include "base/format.hpp"
#include "commands.hpp"
#include "parse.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

constexpr std::size_t page_width = 80;

std::string entry(const std::string& term, std::string_view meaning, std::size_t indent) {
  const std::string head = "  " + term;
  const std::string gap =
      head.size() + 2 > indent ? '\n' + std::string(indent, ' ') : std::string(indent - head.size(), ' ');
  return '\n' + head + gap + wrap(meaning, indent, page_width);
}

std::string section(std::string_view heading, std::span<const Option> options) {
  if (options.empty()) return "";
  std::string lines = "\n\n" + paint(heading, Style::bold);
  for (const Option& option : options) lines += entry(spelling(option), option.help, 26);
  return lines;
}

std::string overview() {
  std::string lines = text::format("gpudibs: {}\n\nUsage: gpudibs [COMMAND] [OPTIONS]\n\n{}", tagline,
                                   paint("Commands:", Style::bold));
  for (const Subcommand* command : commands()) {
    if (!command->summary.empty()) lines += entry(std::string(command->name), command->summary, 15);
  }
  return lines + section("Options for every command:", common_options()) +
         "\n\nExit codes: 0 yes, 1 no, 2 bad usage or input, 3 the driver is broken.";
}

int run_help(const Invocation& invocation) {
  print(invocation.operands.empty() ? overview() : help(find_command(invocation.operands.front())));
  return exit_yes;
}

}  // namespace

std::string spelling(const Option& option) {
  return text::format("{}--{}{}{}", option.letter != '\0' ? text::format("-{}, ", option.letter) : "",
                      option.name, option.value.empty() ? "" : " ", option.value);
}

std::string help(const Subcommand& command) {
  return text::format(
             "Usage: gpudibs {} {}\n\n{}", command.name, command.synopsis,
             wrap(command.description.empty() ? command.summary : command.description, 0, page_width)) +
         section("Options:", command.options) +
         (command.takes_request ? section("REQUEST:", request_flags()) : "") +
         section("Options for every command:", common_options());
}

constexpr Subcommand help_command{.name = "help",
                                  .synopsis = "[COMMAND]",
                                  .summary = "show a command's options",
                                  .takes = Takes::operands,
                                  .run = run_help};

}  // namespace gpudibs::cli
