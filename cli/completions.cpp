#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "commands.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

/// The values that an option accepts, separated by blanks; empty if they are not a fixed set.
std::string choices(const Option& option) {
  std::string words(text::contains(option.value, "|") ? option.value : "");
  std::ranges::replace(words, '|', ' ');
  return words;
}

std::string bash() {
  std::string names;
  std::string options;
  std::string values;
  for (const Subcommand* command : listed_commands()) {
    names += std::string(command->name) + ' ';
    options += text::format("    {}) words='", command->name);
    for (const Option& option : all_options(*command)) {
      options += text::format("--{} ", option.name);
      const std::string line = text::format(
          "    --{}) COMPREPLY=($(compgen -W '{}' -- \"$word\")); return;;\n", option.name, choices(option));
      if (!option.value.empty() && !text::contains(values, line)) values += line;
    }
    options += "';;\n";
  }
  return text::format(R"(_gpudibs() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} names='{}' command= words= earlier
  COMPREPLY=()
  for earlier in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    [[ $earlier == -- ]] && return
    [[ -z $command && " $names" == *" $earlier "* ]] && command=$earlier
  done
  case ${{COMP_WORDS[COMP_CWORD-1]}} in
{}  esac
  case ${{command:-status}} in
{}  esac
  if [[ $word != -* ]]; then
    [[ -z $command || $command == help ]] || return
    words=$names
  fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _gpudibs gpudibs)",
                      names, values, options);
}

std::string zsh_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '[' || c == ']' || c == ':') escaped += '\\';
    escaped += c == '\'' ? "'\\''" : std::string(1, c);
  }
  return escaped;
}

std::string zsh_option(const Option& option) {
  std::string action;
  if (option.value == "FILE" || option.value == "PATH" || option.value == "DIR") action = "_files";
  if (!choices(option).empty()) action = '(' + choices(option) + ')';
  return text::format(" \\\n      '--{}{}[{}]{}'", option.name, option.value.empty() ? "" : "=",
                      zsh_text(option.help), option.value.empty() ? "" : ":value:" + action);
}

std::string zsh() {
  std::string names;
  std::string cases;
  for (const Subcommand* command : listed_commands()) {
    names += text::format("  '{}:{}'\n", command->name, zsh_text(command->summary));
    cases += text::format("    {}) _arguments -S", command->name);
    for (const Option& option : all_options(*command)) cases += zsh_option(option);
    if (command->takes != Takes::nothing)
      cases += command->takes == Takes::job ? " '*::job:_normal'" : " '*:file:_files'";
    cases += ";;\n";
  }
  std::string common;
  for (const Option& option : common_options()) common += zsh_option(option);
  return text::format(R"(#compdef gpudibs
_gpudibs() {{
local context state state_descr line
typeset -A opt_args
local -a names=(
{})
_arguments{} '1: :->name' '*:: :->rest'
case $state in
  name) _describe command names;;
  rest) case $words[1] in
{}  esac;;
esac
}}
# It is either loaded from $fpath to complete a word, or given to eval.
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then _gpudibs "$@"; else compdef _gpudibs gpudibs; fi)",
                      names, common, cases);
}

int run_completions(const Invocation& invocation) {
  const std::string shell = invocation.operands.size() == 1 ? invocation.operands.front() : "";
  if (shell != "bash" && shell != "zsh")
    throw InputError("completions needs a shell",
                     "Run `gpudibs completions bash` or `gpudibs completions zsh`");
  print(shell == "bash" ? bash() : zsh());
  return exit_yes;
}

}  // namespace

constexpr Subcommand completions_command{.name = "completions",
                                         .synopsis = "bash|zsh",
                                         .summary = "print a completion script for a shell",
                                         .takes = Takes::operands,
                                         .run = run_completions};

}  // namespace gpudibs::cli
