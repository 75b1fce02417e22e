#include "sweep/code.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "jobs/frozen_command.hpp"
#include "jobs/frozen_copy.hpp"
#include "jobs/source_files.hpp"
#include "platform/path.hpp"

namespace gpudibs::sweeps {
namespace {

using namespace jobs;

constexpr std::size_t most_named = 32;

/// The words in a command's arguments, which may be shell scripts, and any source path with blanks in it.
std::vector<std::string> words_in(const platform::Command& command) {
  std::vector<std::string> all;
  for (const std::string& argument : command) {
    std::string spaced;
    for (const char c : argument) spaced += c == '>' ? std::string(" > ") : std::string(1, c);
    for (const std::string_view word : text::words(spaced, " \t\n'\"=,;&|()<")) all.emplace_back(word);
    for (const std::string_view quoted : text::words(argument, "'\"=")) {
      if (text::contains(text::trim(quoted), " ") && is_code(quoted)) all.emplace_back(quoted);
    }
  }
  return all;
}

std::string relative_to(const std::string& directory, const std::string& path) {
  return (std::filesystem::path(directory) / path).lexically_normal().lexically_relative(directory).string();
}

/// The paths in a command that look like source or configuration, other than those that it writes.
std::vector<std::string> code_named_in(const platform::Command& command) {
  std::vector<std::string> paths;
  std::filesystem::path folder;
  std::string_view before;
  const std::vector<std::string> words = words_in(command);
  for (const std::string_view word : words) {
    const auto add = [&](const std::string& path) {
      paths.push_back((folder / path).lexically_normal().string());
    };
    if (before == "cd") {
      folder /= word;
    } else if (before == "-m" && !is_code(word)) {
      std::string module(word);
      std::ranges::replace(module, '.', '/');
      add(module + ".py");
      add(module + "/__main__.py");
    } else if (const bool is_own_program =
                   has_no_ending(word) && text::contains(word, "/") && !word.starts_with('/');
               (is_code(word) || word.ends_with(".ipynb") || is_own_program) && !is_output(before, word)) {
      add(std::string(word));
    }
    before = word;
  }
  return paths;
}

}  // namespace

CodeReader::CodeReader(const std::string& directory, const std::string& sweep_folder,
                       const std::string& job_file, std::string frozen)
    : directory_(platform::File::open(directory, platform::File::Mode::directory)),
      path_(directory),
      sweep_folder_(relative_to(directory, sweep_folder) + '/'),
      job_file_(relative_to(directory, job_file)),
      frozen_(std::move(frozen)) {}

bool CodeReader::is_written_by_sweeps(const std::string& path) const {
  const std::string own = sweep_folder_ == "./" ? "" : sweep_folder_;
  const auto is_in = [&](const char* part) { return path.starts_with(own + part); };
  return text::contains(path, "gpudibs-sweep") ||
         std::ranges::any_of(std::array{"results/", "jobs/", "slurm/"}, is_in);
}

std::optional<std::uint64_t> CodeReader::digest(const std::string& path) {
  const std::string file =
      (std::filesystem::path(frozen_.empty() ? path_ : frozen_working_folder(frozen_)) / path).string();
  const std::optional<platform::FileInfo> info = platform::file_info(file);
  if (!info || info->type != std::filesystem::file_type::regular || info->size > largest_code(path))
    return std::nullopt;
  if (path == job_file_ || is_written_by_sweeps(path) ||
      (has_no_ending(path) && !is_code(path) && !is_executable(*info)))
    return std::nullopt;
  Digest& known = digests_[path];
  // Modification times are coarse, so a file that was read just after a change may have changed again unseen.
  const bool is_settled = known.read - known.modified > std::chrono::seconds(2);
  if (known.size != info->size || known.modified != info->modified || !is_settled) {
    const Time now = std::chrono::system_clock::now();
    std::string content = platform::read_file(file, largest_code(path)).value_or("");
    if (!frozen_.empty()) content = as_in_project(std::move(content), frozen_);
    known = {info->size, info->modified, now, text::hash(path + '\0' + content)};
  }
  return known.hash;
}

void CodeReader::look() {
  const platform::Instant start = platform::SteadyClock::now();
  path_ = directory_.path().value_or(path_);
  tracked_.reset();
  tracked_hash_ = 0;
  commit_.clear();
  if (const std::optional<std::string> files =
          ask_git(path_, {"ls-files", "-z", "--recurse-submodules", ":/"})) {
    std::vector<std::string>& tracked = tracked_.emplace();
    for (const std::string_view path : text::split(*files, '\0')) {
      if (!tracked.empty() && tracked.back() == path) continue;
      if (is_code(path) || (has_no_ending(path) && is_program(text::format("{}/{}", path_, path))))
        tracked.emplace_back(path);
    }
    std::ranges::sort(tracked);
    for (const std::string& path : tracked) tracked_hash_ += digest(path).value_or(0);
    commit_ = frozen_.empty() ? commit_in(path_) : frozen_commit(frozen_);
  }
  next_look_ = platform::after((platform::SteadyClock::now() - start) * 10);
}

/// The hash of the tracked and the `named` files, as a sum in which each counts once. It begins with `r` if
/// git answered and `n` if not, since hashes of the two kinds can't be compared.
std::string CodeReader::hash_with(const std::vector<std::string>& named) {
  std::uint64_t hash = tracked_hash_;
  for (const std::string& path : named) {
    if (!tracked_ || !std::ranges::binary_search(*tracked_, path)) hash += digest(path).value_or(0);
  }
  return text::format("{}{:016x}", tracked_ ? 'r' : 'n', hash);
}

Code CodeReader::code_of(const platform::Command& command) {
  if (!next_look_ || platform::SteadyClock::now() >= *next_look_) look();
  Code code{.commit = commit_};
  for (const std::string& named : code_named_in(command)) {
    const std::string inside = relative_to(path_, named);
    const std::string& path = named.starts_with('/') && inside.starts_with("..") ? named : inside;
    if (code.named.size() < most_named && std::ranges::count(code.named, path) == 0 && digest(path))
      code.named.push_back(path);
  }
  code.hash = hash_with(code.named);
  return code;
}

CodeState CodeReader::judge(const Code& recorded) {
  if (recorded.hash.empty()) return CodeState::unknown;
  if (!next_look_) look();
  const std::string now = hash_with(recorded.named);
  if (now.substr(1) == recorded.hash.substr(1)) return CodeState::current;
  return now.front() == recorded.hash.front() ? CodeState::other : CodeState::unknown;
}

}  // namespace gpudibs::sweeps
