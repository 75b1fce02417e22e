#include "jobs/frozen_command.hpp"

#include <set>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"
#include "jobs/command.hpp"
#include "jobs/frozen_copy.hpp"
#include "jobs/source_files.hpp"
#include "jobs/syntax.hpp"
#include "platform/environment.hpp"
#include "platform/path.hpp"

namespace gpudibs::jobs {
namespace {

constexpr std::string_view python_path_is = "PYTHONPATH=";

/// The start of an assignment that puts the copy's sitecustomize.py first on Python's path.
std::string start_of_python_path(const std::string& copy) {
  return text::format("{}{}/python", python_path_is, copy);
}

/// What `keeping_frozen_imports` adds to each value of PYTHONPATH.
std::string entry_in_script(const std::string& copy) {
  return text::shell_quote(copy + "/python") + ':';
}

/// The frozen file to use in place of `word`, which follows the word `before` in a command run in `folder`.
std::optional<std::string> replacement_for(std::string_view word, std::string_view before,
                                           const std::filesystem::path& folder, const std::string& copy) {
  // What follows an option such as `--config-name` is looked up by the program, and is no path.
  if (is_output(before, word) || (before.starts_with('-') && before.ends_with("name"))) return std::nullopt;
  std::optional<std::string> frozen = frozen_path(copy, (folder / word).string());
  if (frozen && platform::is_directory(*frozen))
    return before.starts_with('-') && mentions_configuration(before) ? frozen : std::nullopt;
  // A bare word such as `train` is a subcommand or a program on PATH, even if the project has such a file.
  return text::contains_any(word, {".", "/"}) ? frozen : std::nullopt;
}

std::string with_frozen_files_in_line(const std::string& line, const std::string& copy) {
  constexpr std::string_view separators = " \t\n'\"=,;&|()<>";
  const std::string syntax = syntax_of(line, Substitutions::shown);
  std::string changed;
  std::size_t done = 0;
  std::filesystem::path folder;
  std::string_view before;
  std::set<std::string_view> written;
  for (const std::string_view word :
       text::words(std::string_view(line).substr(0, syntax.size()), separators)) {
    const auto at = static_cast<std::size_t>(word.data() - line.data());
    const std::string_view gap = std::string_view(line).substr(done, at - done);
    if (before == "cd") folder /= word;
    if (text::contains(gap, ">") || is_output(before, word)) written.insert(word);
    const std::optional<std::string> frozen =
        written.contains(word) ? std::nullopt : replacement_for(word, before, folder, copy);
    changed += gap;
    changed += frozen ? quoted_at(syntax, at, *frozen) : std::string(word);
    done = at + word.size();
    before = word;
  }
  return keeping_frozen_imports(changed + line.substr(done), copy);
}

std::string with_frozen_file(const std::string& word, std::string_view before, const std::string& copy) {
  if (word.starts_with(python_path_is))
    return start_of_python_path(copy) + ':' + word.substr(python_path_is.size());
  if (std::optional<std::string> frozen = replacement_for(word, before, "", copy)) return std::move(*frozen);
  const std::size_t value = word.find('=') + 1;
  const std::optional<std::string> frozen =
      value == 0 ? std::nullopt : replacement_for(word.substr(value), word.substr(0, value - 1), "", copy);
  return frozen ? word.substr(0, value) + *frozen : word;
}

}  // namespace

std::string keeping_frozen_imports(std::string script, const std::string& copy) {
  const std::string folder = entry_in_script(copy);
  for (std::size_t at = script.find(python_path_is); at != std::string::npos;
       at = script.find(python_path_is, at)) {
    const bool is_whole_name = at == 0 || text::contains(" \t\n;&|(", script.substr(at - 1, 1));
    const bool is_in_quotes = at >= 2 && script.substr(at - 2, 2) == " \"";
    at += python_path_is.size();
    if (is_whole_name || is_in_quotes) script.insert(at, is_in_quotes ? '"' + folder + '"' : folder);
  }
  return script;
}

std::string as_in_project(std::string content, const std::string& copy) {
  for (const std::string& added : {'"' + entry_in_script(copy) + '"', entry_in_script(copy)}) {
    for (std::size_t at = content.find(added); at != std::string::npos; at = content.find(added, at))
      content.erase(at, added.size());
  }
  return content;
}

platform::Command with_frozen_code(platform::Command command, const std::string& copy) {
  if (copy.empty()) return runnable(std::move(command));
  if (!platform::exists(copy + "/manifest"))
    throw Error(text::format("its frozen code, in {}, has gone", text::printable(copy)));
  const std::optional<std::string> inherited = platform::get_nonempty_env("PYTHONPATH");
  platform::Command frozen{start_of_python_path(copy) + (inherited ? ':' + *inherited : "")};
  bool is_shell = false;
  std::string_view before;
  for (const std::string& word : command) {
    const bool is_line = is_shell && before.starts_with('-') && before.ends_with('c');
    frozen.push_back(is_line ? with_frozen_files_in_line(word, copy) : with_frozen_file(word, before, copy));
    is_shell = !is_line && (is_shell || is_among(platform::base_name(word), "sh bash dash zsh"));
    before = word;
  }
  return runnable(std::move(frozen));
}

}  // namespace gpudibs::jobs
