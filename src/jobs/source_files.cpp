#include "jobs/source_files.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "jobs/syntax.hpp"
#include "platform/capture.hpp"
#include "platform/path.hpp"

namespace gpudibs::jobs {
namespace {

constexpr std::string_view source_types =
    "py pyx pxd pyi sh bash zsh c cc cpp cxx h hh hpp cu cuh hip cl metal rs go jl r lua java scala js ts m "
    "f f90 cmake mk smk nf";
constexpr std::string_view configuration_types = "yaml yml toml json jsonnet json5 ini cfg conf gin env";

std::string type_of(std::string_view path) {
  const std::string name = text::lower(platform::base_name(path));
  return text::contains(name, ".") ? name.substr(name.rfind('.') + 1) : "";
}

}  // namespace

bool is_configuration(std::string_view path) {
  return jobs::is_among(type_of(path), configuration_types);
}

bool mentions_configuration(std::string_view word) {
  return text::contains_any(text::lower(word), {"conf", "cfg"});
}

bool has_no_ending(std::string_view path) {
  return !text::contains(platform::base_name(path), ".");
}

bool is_code(std::string_view path) {
  return jobs::is_among(type_of(path), source_types) || is_configuration(path) ||
         jobs::is_among(platform::base_name(path), "Makefile CMakeLists.txt Snakefile");
}

bool is_executable(const platform::FileInfo& info) {
  return info.type == std::filesystem::file_type::regular &&
         (info.permissions & std::filesystem::perms::owner_exec) != std::filesystem::perms::none;
}

bool is_program(const std::string& file) {
  if (!is_executable(platform::file_info(file).value_or(platform::FileInfo()))) return false;
  const std::string start = platform::read_file(file, 4).value_or("");
  return start.starts_with("#!") || start.starts_with("\177ELF") || start.starts_with("\xcf\xfa\xed\xfe");
}

std::uint64_t largest_code(std::string_view path) {
  return is_configuration(path) ? 128_KiB : 4_MiB;
}

bool is_output(std::string_view before, std::string_view path) {
  if (before == ">" || before == "tee") return true;
  return path.ends_with(".json") && !text::contains(before, "/") && !is_code(before) &&
         std::ranges::any_of(text::words(before, "-_."), [](std::string_view part) {
           return jobs::is_among(part,
                                 "o out output outfile save dest log result results metrics report dump");
         });
}

std::optional<std::string> ask_git(const std::string& directory, const platform::Command& question) {
  const std::optional<std::string> git = platform::find_program("git");
  if (!git) return std::nullopt;
  // A repository's own configuration must not make git run anything.
  platform::Command command{*git, "-C", directory, "-c", "core.fsmonitor="};
  command.insert(command.end(), question.begin(), question.end());
  const Options silent;
  platform::Deadline deadline(Seconds(60), silent);
  platform::Output output = platform::capture(command, deadline, "git");
  return output.status == 0 ? std::optional(std::move(output.text)) : std::nullopt;
}

std::string commit_in(const std::string& directory) {
  return std::string(
      text::trim(ask_git(directory, {"rev-parse", "--verify", "--quiet", "HEAD"}).value_or("")));
}

}  // namespace gpudibs::jobs
