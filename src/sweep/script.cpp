#include "sweep/script.hpp"

#include <algorithm>
#include <unordered_set>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "jobs/command.hpp"
#include "jobs/masks.hpp"
#include "jobs/syntax.hpp"
#include "sweep/shell.hpp"

namespace gpudibs::sweeps {
namespace {

/// A line is passed to bash as one argument, and Linux limits an argument to 128 KiB.
constexpr std::size_t longest_command = 120_KiB;

InputError is_a_script(std::size_t number, const std::string& command, const std::string& why) {
  return InputError(
      text::format("line {}, {}, {}", number, text::quote(command), why),
      "Each line is a job, with a shell of its own, so join steps with &&. If the file is a script, run it "
      "with bash, and write `gpudibs submit -- python train.py` in it for each job");
}

enum class Effect : std::uint8_t { none, on_shell, work };

/// Classifies a shell command. It counts as work unless it is known to do nothing, or to change only its
/// shell.
Effect effect_of(std::string_view simple_command) {
  constexpr std::string_view keywords = "if then elif else fi do done { } ! builtin command";
  constexpr std::string_view settings =
      "cd pushd popd source . export unset set shopt alias unalias ulimit umask trap declare typeset "
      "readonly "
      "local shift module deactivate";
  std::vector<std::string_view> words = text::words(simple_command);
  const bool assigns = std::ranges::any_of(words, jobs::is_assignment);
  const auto is_prefix = [&](auto word) {
    return jobs::is_assignment(word) || jobs::is_among(word, keywords);
  };
  words.erase(words.begin(), std::ranges::find_if_not(words, is_prefix));
  if (words.empty()) return assigns ? Effect::on_shell : Effect::none;
  if (words[0] == "exit") return Effect::on_shell;
  // A number is what is left of `2>&1`, once the line is split at `&`.
  if (jobs::is_among(words[0], "[ [[ : true return") || text::to_integer(words[0])) return Effect::none;
  const std::string_view argument = words.size() > 1 ? words[1] : ">";
  const bool writes_file =
      text::contains(simple_command, ">") && !text::contains(simple_command, "/dev/null");
  const bool on_shell =
      (jobs::is_among(words[0], settings) && !writes_file) ||
      (words[0] == "exec" && argument.find_first_of("<>") <= 1) ||
      (jobs::is_among(words[0], "conda mamba micromamba pyenv") && argument.ends_with("activate"));
  return on_shell ? Effect::on_shell : Effect::work;
}

/// Whether a line, such as `cd work`, only sets up its shell and so is not a job: one of its commands changes
/// the shell's state, and none does real work.
bool only_changes_its_shell(const std::string& command, std::string syntax) {
  const std::vector<std::string_view> words = text::words(syntax);
  if (words.size() == 2 && words[0] == "exit")
    return words[1] == "0";  // `exit 3` is a job that is meant to fail
  if (words.size() == 2 && words[0] == "eval") return text::trim(command.substr(4)).find("$(") <= 1;
  const bool defines_function = text::contains(syntax, "()") || words[0] == "function";
  if (defines_function && syntax.find('}') + 1 >= text::trim(syntax).size()) return true;
  // The items of a bash array, as in `seeds=(1 2 3)`, are not commands.
  if (const std::size_t list = syntax.find("=("); list != std::string::npos)
    syntax.erase(list + 1, syntax.find(')', list) - list);
  Effect most = Effect::none;
  for (const std::string_view part : text::words(syntax, ";&|")) {
    const std::vector<std::string_view> own = text::words(part, " \t{");
    // An `echo` after `||`, as in `cd work || { echo no; exit 1; }`, only reports a failure, so it is not
    // work.
    const bool complains = syntax.find("||") < static_cast<std::size_t>(part.data() - syntax.data()) &&
                           !own.empty() && own[0] == "echo";
    if (!complains) most = std::max(most, effect_of(part));
  }
  return most == Effect::on_shell;
}

bool is_wait(std::string_view simple_command) {
  const std::vector<std::string_view> words = text::words(simple_command);
  return words.empty() || words.front() == "wait";
}

/// The position of an `&` that ends the line, or that only `wait`, `disown` or `sleep` follows.
std::optional<std::size_t> ampersand_to_drop(std::string_view syntax) {
  const std::size_t at = syntax.rfind('&');
  if (at == std::string_view::npos || at == 0 || text::contains("&<>|", syntax.substr(at - 1, 1)))
    return std::nullopt;
  const auto is_filler = [](std::string_view part) {
    return is_wait(part) || jobs::is_among(text::words(part).front(), "sleep disown");
  };
  return std::ranges::all_of(text::words(syntax.substr(at + 1), ";"), is_filler) ? std::optional(at)
                                                                                 : std::nullopt;
}

/// Takes the next command from `script`, joining continued lines. Unlike bash, it skips a comment among them.
std::string take_command(std::string_view& script, std::size_t& line_number) {
  std::string command;
  for (bool in_quotes = false; !script.empty() && command.size() <= longest_command;) {
    ++line_number;
    const std::string_view raw = text::take_until(script, '\n');
    const std::string_view line = text::trim(raw);
    if (line.starts_with('#') && !in_quotes) {
      const bool goes_on = line.ends_with('\\') || script.find_first_of(" \t-") == 0;
      if (command.empty() || !goes_on) break;
      continue;
    }
    const bool keeps_indent = in_quotes || (!command.empty() && !command.ends_with(' '));
    if (keeps_indent && !line.empty()) command += raw.substr(0, raw.find(line.front()));
    command += line;

    const std::string syntax = jobs::syntax_of(command);
    const std::string code(text::trim(std::string_view(command).substr(0, syntax.size())));
    const bool has_backslash =
        (code.size() - (code.find_last_not_of('\\') + 1)) % 2 == 1 && !syntax.ends_with('\'');
    if (script.empty() || (!has_backslash && (code == command || !line.ends_with(" \\")))) break;
    in_quotes = has_backslash && syntax.ends_with('"');
    command = has_backslash ? code.substr(0, code.size() - 1) : code + ' ';
  }
  return command;
}

/// Has the shell check lines' syntax, in batches. Of lines that differ only in their digits, one is checked.
class Judge {
 public:
  void add(std::size_t number, const std::string& command) {
    std::string shape = command;
    std::ranges::replace_if(shape, text::is_digit, '0');
    if (!shapes_.insert(text::hash(shape)).second) return;
    if (bytes_ + command.size() > longest_command) finish();
    numbers_.push_back(number);
    lines_.push_back(command);
    bytes_ += command.size() + sizeof(char*) + 1;
  }

  void finish() {
    if (const std::optional<SyntaxError> error = lines_.empty() ? std::nullopt : find_partial_command(lines_))
      throw is_a_script(numbers_[error->position], lines_[error->position],
                        "is not a whole command: " + error->complaint);
    numbers_.clear();
    lines_.clear();
    bytes_ = 0;
  }

 private:
  std::unordered_set<std::uint64_t> shapes_;
  std::vector<std::size_t> numbers_;
  std::vector<std::string> lines_;
  std::size_t bytes_ = 0;
};

}  // namespace

JobTable read_lines(std::string_view script) {
  JobTable table;
  Judge judge;
  for (std::size_t lines = 0; !script.empty();) {
    const std::size_t number = lines + 1;
    std::string command = take_command(script, lines);
    if (command.size() > longest_command)
      throw InputError(text::format("line {} is longer than {}, the limit for a command", number,
                                    format_size(longest_command)));
    const std::string syntax = jobs::syntax_of(command);
    if (std::ranges::all_of(text::words(syntax, ";&|"), is_wait)) continue;
    if (only_changes_its_shell(command, syntax)) {
      judge.finish();  // report a syntax error on an earlier line first
      const bool sources = jobs::is_among(text::words(syntax).front(), ". source");
      throw is_a_script(number, command,
                        sources ? "would have no effect on later lines; if it is a job, run it with bash"
                                : "would have no effect");
    }
    if (const std::optional<std::size_t> ampersand = ampersand_to_drop(syntax))
      command = std::string(text::trim(std::string_view(command).substr(0, *ampersand)));
    judge.add(number, command);
    table.add_line(command);
    if (table.warnings.empty() && jobs::count_named_gpus(command) > 0)
      table.warnings.push_back(text::format(
          "line {} names its own GPUs. Such a job gets as many as it names, and its claim says which",
          number));
  }
  judge.finish();
  return table;
}

platform::Command command_to_run(const JobList& jobs, std::size_t index, const std::string& dir) {
  if (jobs.table().lines.empty()) return jobs::runnable(fill_pattern(jobs.table(), index, dir));
  const std::string line = jobs::on_claimed_gpus(jobs.command_line(index));
  return shell_command(substitute(line, text::format("{{{}}}", dir_placeholder), dir));
}

std::optional<int> count_of_line(const JobList& jobs, std::size_t index) {
  const int named = jobs.table().lines.empty() ? 0 : jobs::count_named_gpus(jobs.command_line(index));
  return named > 0 ? std::optional(named) : std::nullopt;
}

std::map<int, std::size_t> counts_of_lines(const JobList& jobs) {
  std::map<int, std::size_t> first_lines;
  for (std::size_t index = 0; index < jobs.table().line_ends.size(); ++index) {
    if (const std::optional<int> count = count_of_line(jobs, index)) first_lines.emplace(*count, index);
  }
  return first_lines;
}

}  // namespace gpudibs::sweeps
