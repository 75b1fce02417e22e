#include "sweep/shell.hpp"

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"
#include "jobs/syntax.hpp"
#include "platform/capture.hpp"

namespace gpudibs::sweeps {
namespace {

// A script that checks its arguments' syntax. `eval` parses a whole line first, so the `return` keeps it from
// running. It prints a dot for each good line, and then any complaint or warning of the shell.
constexpr std::string_view judge_script =
    R"(printf "<judge>"; parse() { eval "return 0; $1"; }; for line; do parse "$line" 2>&1 && printf . || exit 0; done)";

}  // namespace

std::optional<SyntaxError> find_partial_command(const std::vector<std::string>& lines) {
  const std::optional<std::string> bash = platform::find_program("bash");
  // Under -p, bash reads no file and takes no function from the environment.
  platform::Command command{bash.value_or("/bin/sh"), bash ? "-pc" : "-c", std::string(judge_script), "sh"};
  command.insert(command.end(), lines.begin(), lines.end());
  const Options silent;
  platform::Deadline deadline(Seconds(60), silent);
  const std::string output = platform::capture(command, deadline, "bash").text;
  const std::size_t start = output.find("<judge>");  // bash may warn of a missing locale first
  if (start == std::string::npos)
    throw Error("can't have the shell check the lines: " + text::printable(output));
  std::string_view answer = std::string_view(output).substr(start + 7);
  const std::size_t passed = std::min(answer.find_first_not_of('.'), answer.size());
  if (passed >= lines.size()) return std::nullopt;
  answer.remove_prefix(passed);
  answer = text::take_until(answer, '\n');
  if (const std::size_t place = answer.find(": ", answer.find("line ")); place != std::string_view::npos)
    answer.remove_prefix(place + 2);
  return SyntaxError{passed, text::shorten(text::printable(answer), 100)};
}

platform::Command shell_command(const std::string& line) {
  if (!platform::find_program("bash")) return {"/bin/sh", "-c", line};
  return {"bash", "-o", "pipefail", "-c", with_true_statuses(line)};
}

std::string substitute(const std::string& line, const std::string& placeholder, const std::string& value) {
  const std::string syntax = jobs::syntax_of(line, jobs::Substitutions::shown);
  std::string filled;
  for (std::size_t at = 0; at < line.size();) {
    const std::string_view rest = std::string_view(line).substr(at);
    if (rest.starts_with('{' + placeholder + '}') || rest.starts_with('$' + placeholder)) {
      filled += rest.starts_with('$') ? '$' + placeholder : placeholder;
      at += placeholder.size() + (rest.starts_with('$') ? 1 : 2);
    } else if (rest.starts_with(placeholder) && at < syntax.size()) {
      filled += jobs::quoted_at(syntax, at, value);
      at += placeholder.size();
    } else {
      filled += line[at++];
    }
  }
  return filled;
}

}  // namespace gpudibs::sweeps
