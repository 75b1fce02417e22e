#include "help.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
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

std::string heading_line(std::string_view heading) {
  return paint(std::string(heading) + ':', Style::bold);
}

std::string section(std::string_view heading, std::span<const Option> options) {
  if (options.empty()) return "";
  std::string lines = "\n\n" + heading_line(heading);
  for (const Option& option : options) lines += entry(spelling(option), option.help, 26);
  return lines;
}

std::string overview() {
  std::string lines = text::format("gpudibs: {}\n\nUsage: gpudibs [COMMAND] [OPTIONS]", tagline);
  for (const Task& task : tasks()) {
    lines += "\n\n" + heading_line(task.heading);
    for (const Subcommand* command : task.commands)
      lines += entry(std::string(command->name), command->summary, 15);
  }
  return lines + section("Options for every command", common_options()) +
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

OptionGroups option_groups(const Subcommand& command) {
  OptionGroups groups{.most_used = {},
                      .others = {command.options.begin(), command.options.end()},
                      .request = command.takes_request ? request_flags() : std::vector<Option>()};
  for (const std::string_view name : text::words(command.most_used)) {
    const auto is_named = [&](const Option& option) { return option.name == name; };
    std::ranges::copy_if(all_options(command), std::back_inserter(groups.most_used), is_named);
    std::erase_if(groups.others, is_named);
    std::erase_if(groups.request, is_named);
  }
  return groups;
}

std::string_view description_of(const Subcommand& command) {
  return command.description.empty() ? command.summary : command.description;
}

std::string help(const Subcommand& command) {
  const auto [most_used, others, request] = option_groups(command);
  return text::format("Usage: gpudibs {} {}\n\n{}", command.name, command.synopsis,
                      wrap(description_of(command), 0, page_width)) +
         section("Most used options", most_used) +
         section(most_used.empty() ? "Options" : "Other options", others) +
         section("More ways to choose GPUs (REQUEST)", request) +
         section("Options for every command", common_options());
}

constexpr Subcommand help_command{.name = "help",
                                  .synopsis = "[COMMAND]",
                                  .summary = "show a command's options",
                                  .takes = Takes::operands,
                                  .run = run_help};

}  // namespace gpudibs::cli
