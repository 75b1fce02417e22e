#include "jobs/project_code.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"
#include "jobs/source_files.hpp"
#include "platform/path.hpp"

namespace gpudibs::jobs {
namespace {

constexpr std::size_t most_code_files = 50'000;
constexpr Bytes most_code = 512_MiB;

std::set<std::string> listed_by_git(const std::string& root, const platform::Command& question) {
  const std::string answer = ask_git(root, question).value_or("");
  const std::vector<std::string_view> paths = text::split(answer, '\0');
  return {paths.begin(), paths.end()};
}

class CodeFinder {
 public:
  CodeFinder(std::string root, std::string here, std::string skipped, const Options& options)
      : code_{std::move(root)}, here_(std::move(here)), skipped_(std::move(skipped)), options_(options) {}

  ProjectCode find() {
    search("");
    return std::move(code_);
  }

 private:
  [[nodiscard]] std::string full(const std::string& path) const { return code_.root + '/' + path; }

  [[nodiscard]] bool may_hold_code(const std::string& folder, const std::string& name) const {
    if (here_.starts_with(folder)) return true;
    const auto has = [&](const char* mark) { return platform::exists(full(folder) + mark); };
    const bool is_of_a_tool = std::ranges::any_of(std::array{"pyvenv.cfg", "conda-meta"}, has) ||
                              (has("journal") && has("lists")) || name == "__pycache__";
    return !name.starts_with('.') && !is_of_a_tool && (!ignored_.contains(folder) || has("__init__.py")) &&
           full(folder) != skipped_ + '/';
  }

  /// Jobs write JSON and YAML too. So a file that git ignores, and JSON that git does not track, count as
  /// configuration only if their paths say so.
  [[nodiscard]] bool is_named_as_code(const std::string& path) const {
    if (path.ends_with(".json") ? !tracked_.contains(path)
                                : is_configuration(path) && ignored_.contains(path))
      return mentions_configuration(path);
    return is_code(path) || path.ends_with(".ipynb") || (has_no_ending(path) && is_program(full(path)));
  }

  bool add_if_code(const std::string& path) {
    if (!is_named_as_code(path)) return false;
    const std::uint64_t size = platform::file_info(full(path)).value_or(platform::FileInfo()).size;
    if (size > largest_code(path)) return false;
    code_.files.insert(path);
    total_ += size;
    if (code_.files.size() <= most_code_files && total_ <= most_code) return true;
    throw InputError(text::format("{} has more than {} files or {} of code, which is too much to freeze",
                                  text::printable(code_.root), most_code_files, format_size(most_code)),
                     "Run this in the project's own folder, and have git ignore the folders of data");
  }

  bool search(const std::string& folder) {
    if (options_.on_tick) options_.on_tick();
    bool is_needed = here_.starts_with(folder);
    std::error_code error;
    for (std::filesystem::directory_iterator entry(full(folder), error), end; !error && entry != end;
         entry.increment(error)) {
      const std::string name = entry->path().filename().string();
      std::error_code gone;
      if (entry->is_symlink(gone)) continue;
      if (entry->is_directory(gone)) {
        const std::string inner = text::format("{}{}/", folder, name);
        is_needed = (may_hold_code(inner, name) && search(inner)) || is_needed;
      } else if (entry->is_regular_file(gone)) {
        is_needed = add_if_code(folder + name) || is_needed;
      }
    }
    if (is_needed) code_.folders.insert(folder);
    return is_needed;
  }

  ProjectCode code_;
  std::string here_;  // the working folder, in the form of `ProjectCode::folders`
  std::string skipped_;
  const Options& options_;
  std::set<std::string> tracked_ = listed_by_git(code_.root, {"ls-files", "-z", "--recurse-submodules"});
  std::set<std::string> ignored_ = listed_by_git(
      code_.root, {"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"});
  Bytes total_ = 0;
};

}  // namespace

ProjectCode find_project_code(const std::string& directory, const std::string& skipped,
                              const Options& options) {
  std::string here = ask_git(directory, {"rev-parse", "--show-prefix"}).value_or("");
  if (here.ends_with('\n')) here.pop_back();
  if (!(directory + '/').ends_with('/' + here)) here.clear();
  return CodeFinder(directory.substr(0, directory.size() - here.size()), here, skipped, options).find();
}

}  // namespace gpudibs::jobs
