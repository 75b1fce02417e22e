#include "sweep/code.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "jobs/syntax.hpp"
#include "platform/capture.hpp"
#include "platform/path.hpp"

namespace gpudibs::sweeps {
namespace {

constexpr std::string_view source_types =
    "py pyx pxd pyi sh bash zsh c cc cpp cxx h hh hpp cu cuh hip cl metal rs go jl r lua java scala js ts m "
    "f f90 cmake mk smk nf";
constexpr std::string_view configuration_types = "yaml yml toml json jsonnet json5 ini cfg conf gin env";
constexpr std::size_t most_named = 32;

std::string type_of(std::string_view path) {
  const std::string name = text::lower(platform::base_name(path));
  return text::contains(name, ".") ? name.substr(name.rfind('.') + 1) : "";
}

bool is_configuration(std::string_view path) {
  return jobs::is_among(type_of(path), configuration_types);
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

/// Whether a file is a script, or an ELF or Mach-O program. Data is often marked executable too.
bool is_program(const std::string& file) {
  if (!is_executable(platform::file_info(file).value_or(platform::FileInfo()))) return false;
  const std::string start = platform::read_file(file, 4).value_or("");
  return start.starts_with("#!") || start.starts_with("\177ELF") || start.starts_with("\xcf\xfa\xed\xfe");
}

/// The size above which a file is taken for data. JSON and YAML can hold data sets, and only size tells.
std::uint64_t largest_code(std::string_view path) {
  return is_configuration(path) ? 128_KiB : 4_MiB;
}

/// Whether the word before a path, such as `>` or `--out-file`, says that the job writes that path. An option
/// counts only before a .json path, since a flag such as `--save-model` may just precede a script or a
/// config.
bool is_output(std::string_view before, std::string_view path) {
  if (before == ">" || before == "tee") return true;
  return path.ends_with(".json") && !text::contains(before, "/") && !is_code(before) &&
         std::ranges::any_of(text::words(before, "-_."), [](std::string_view part) {
           return jobs::is_among(part,
                                 "o out output outfile save dest log result results metrics report dump");
         });
}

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
                       const std::string& job_file)
    : directory_(platform::File::open(directory, platform::File::Mode::directory)),
      path_(directory),
      sweep_folder_(relative_to(directory, sweep_folder) + '/'),
      job_file_(relative_to(directory, job_file)) {}

bool CodeReader::is_written_by_sweeps(const std::string& path) const {
  const std::string own = sweep_folder_ == "./" ? "" : sweep_folder_;
  const auto is_in = [&](const char* part) { return path.starts_with(own + part); };
  return text::contains(path, "gpudibs-sweep") ||
         std::ranges::any_of(std::array{"results/", "jobs/", "slurm/"}, is_in);
}

std::optional<std::uint64_t> CodeReader::digest(const std::string& path) {
  const std::string file = (std::filesystem::path(path_) / path).string();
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
    known = {info->size, info->modified, std::chrono::system_clock::now(),
             text::hash(path + '\0' + platform::read_file(file, largest_code(path)).value_or(""))};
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
    commit_ = text::trim(ask_git(path_, {"rev-parse", "--verify", "--quiet", "HEAD"}).value_or(""));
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
