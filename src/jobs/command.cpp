#include "jobs/command.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"
#include "jobs/masks.hpp"

namespace gpudibs::jobs {

bool is_assignment(std::string_view word) {
  const std::string_view name = word.substr(0, word.find('='));
  return !name.empty() && name.size() < word.size() &&
         std::ranges::all_of(
             name, [](char c) { return text::is_letter(c) || text::is_digit(c) || c == '_'; });
}

platform::Command without_assignments(platform::Command command) {
  command.erase(command.begin(), std::ranges::find_if_not(command, is_assignment));
  return command;
}

platform::Command runnable(platform::Command command) {
  if (is_assignment(command.front())) command.insert(command.begin(), "env");
  return command;
}

std::error_code check_command(const platform::Command& command) {
  refuse_own_mask(command);
  bool has_own_path = false;
  for (const std::string& word : command) {
    if (!is_assignment(word)) return has_own_path ? std::error_code() : platform::check_executable(word);
    has_own_path = has_own_path || word.starts_with("PATH=");
  }
  throw InputError("there is no command to run");
}

void require_runnable(const platform::Command& command) {
  if (const std::error_code error = check_command(command))
    throw InputError(
        text::format("can't run {}: {}", text::quote(without_assignments(command).front()), error.message()));
}

std::string program_of(const platform::Command& command, const std::string& directory) {
  const platform::Command words = without_assignments(command);
  if (words.empty()) return "";
  const std::string& name = words.front();
  const std::string found = text::contains(name, "/") ? name : platform::find_program(name).value_or("");
  if (found.empty()) return "";
  // Links are not followed, since every virtual environment's Python is a link to the same file.
  std::string path = (std::filesystem::path(directory) / found).lexically_normal().string();
  std::string start(128, '\0');
  start.resize(platform::File::open(path, platform::File::Mode::read).read_at(0, start).count);
  const std::vector<std::string_view> first_line =
      text::words(std::string_view(start).substr(0, start.find('\n')));
  if (first_line.size() != 2 || !first_line[0].starts_with("#!") || !first_line[0].ends_with("/env"))
    return path;
  return text::format("{} under {}", path,
                      platform::find_program(std::string(first_line[1])).value_or("nothing"));
}

}  // namespace gpudibs::jobs
