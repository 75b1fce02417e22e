#include "jobs/frozen_copy.hpp"

#include <map>

#include "base/format.hpp"
#include "base/python_source.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"
#include "jobs/frozen_command.hpp"
#include "jobs/project_code.hpp"
#include "jobs/source_files.hpp"
#include "platform/path.hpp"

namespace gpudibs::jobs {
namespace {

namespace fs = std::filesystem;

/// What tells a file or link that gpudibs made from one that a job has since put in its place.
std::string stamp_of(const std::string& path) {
  const platform::FileInfo info = platform::link_info(path).value_or(platform::FileInfo());
  if (info.type != fs::file_type::regular) return info.type == fs::file_type::symlink ? "link" : "other";
  return std::to_string(text::hash(platform::read_file(path, 8_MiB).value_or("")));
}

/// A path relative to `root`, if it is inside that.
std::optional<std::string> within(const std::string& root, const std::string& path) {
  return path.starts_with(root + '/') ? std::optional(path.substr(root.size() + 1)) : std::nullopt;
}

void write_or_throw(const std::string& path, std::string_view content) {
  if (const std::error_code error = platform::write_file(path, content))
    throw fs::filesystem_error("write", path, error);
}

void copy_code(const std::string& from, const std::string& to, const std::string& copy) {
  fs::copy_file(from, to);
  const std::string content = platform::read_file(to, 8_MiB).value_or("");
  const std::string_view first_line = std::string_view(content).substr(0, content.find('\n'));
  const bool is_shell_script =
      from.ends_with(".sh") || (first_line.starts_with("#!") && first_line.ends_with("sh"));
  if (!is_shell_script) return;
  fs::permissions(to, fs::perms::owner_write, fs::perm_options::add);
  write_or_throw(to, keeping_frozen_imports(content, copy));
}

/// Mirrors one folder of the project, and returns its lines for the manifest.
std::string mirror(const ProjectCode& code, const std::string& folder, const std::string& copy) {
  const std::string project = copy + "/project/";
  fs::create_directories(project + folder);
  std::string manifest;
  std::error_code unreadable;
  for (const std::string& name : platform::list_directory(code.root + '/' + folder, unreadable)) {
    const std::string path = folder + name;
    const std::string original = code.root + '/' + path;
    // A link to a folder that holds the copy would make a loop, and Python's caches would be of other code.
    if (code.folders.contains(path + '/') || within(original, copy) || name == "__pycache__") continue;
    if (code.files.contains(path)) {
      copy_code(original, project + path, copy);
    } else {
      // One of the project's own links that leads to its code must lead to the frozen code.
      const std::string target = within(code.root, platform::resolved_path(original)).value_or(path);
      const bool leads_to_code = code.files.contains(target) || code.folders.contains(target + '/');
      fs::create_symlink(leads_to_code ? project + target : original, project + path);
    }
    manifest += text::format("{} {}{}", stamp_of(project + path), path, '\0');
  }
  return manifest;
}

/// Every file and link under the copy's `project`, but for Python's caches, and whether gpudibs made it so.
std::map<std::string, bool> review(const std::string& copy) {
  const std::string project = copy + "/project";
  const std::string manifest = platform::read_file(copy + "/manifest", 1_GiB).value_or("");
  const std::vector<std::string_view> lines = text::split(manifest, '\0');
  const std::set<std::string_view> made(lines.begin(), lines.end());
  std::map<std::string, bool> found;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(project, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string path = entry->path().string();
    const platform::FileInfo info = platform::link_info(path).value_or(platform::FileInfo());
    if (info.type == fs::file_type::directory) continue;
    const bool is_cache = path.ends_with(".pyc") && text::contains(path, "/__pycache__/");
    const bool is_ours =
        is_cache || (info.size <= 8_MiB && made.contains(text::format("{} {}", stamp_of(path),
                                                                      within(project, path).value_or(""))));
    found.emplace(path, is_ours);
  }
  return found;
}

void remove_empty_folders(const std::string& folder) {
  for (const std::string& entry : platform::entries_of(folder)) {
    if (platform::link_info(entry).value_or(platform::FileInfo()).type == fs::file_type::directory)
      remove_empty_folders(entry);
  }
  platform::remove_if_empty(folder);
}

}  // namespace

std::string freeze_project(const std::string& parent, const Options& options) {
  const std::string directory = platform::resolved_path(".");
  const std::string copy = text::format("{}/{}", platform::in_real_folder(parent), random_id());
  if (text::contains(copy, ":"))
    throw InputError(text::format("can't freeze the code in {}, since PYTHONPATH can't hold a colon",
                                  text::printable(parent)));
  const ProjectCode code = find_project_code(directory, platform::parent_of(copy), options);
  try {
    fs::create_directories(copy + "/python");
    fs::permissions(copy, fs::perms::owner_all);  // code and configuration can hold secrets
    write_or_throw(parent + "/.gitignore", "*\n");
    std::string manifest;
    for (const std::string& folder : code.folders) manifest += mirror(code, folder, copy);
    write_or_throw(copy + "/manifest", manifest);
    write_or_throw(copy + "/commit", commit_in(directory));
    write_or_throw(copy + "/python/sitecustomize.py", python_source::frozen_imports);
    fs::create_symlink(code.root + '/', copy + "/original");
    fs::create_symlink("project/" + within(code.root, directory).value_or(""), frozen_working_folder(copy));
  } catch (const fs::filesystem_error& error) {
    std::error_code ignored;
    fs::remove_all(copy, ignored);
    throw Error(
        text::format("can't freeze {}: {}", text::printable(error.path1().string()), error.code().message()));
  }
  return copy;
}

void discard_frozen(const std::string& copy) {
  if (copy.empty()) return;
  for (const auto& [path, is_ours] : review(copy)) {
    if (is_ours) platform::remove_file(path);
  }
  std::error_code ignored;
  for (const char* part : {"/python", "/original", "/here", "/commit", "/manifest"})
    fs::remove_all(copy + part, ignored);
  remove_empty_folders(copy);
}

std::optional<std::string> remark_on_new_files(const std::string& copy) {
  if (copy.empty()) return std::nullopt;
  std::map<std::string, bool> files = review(copy);
  std::erase_if(files, [](const auto& file) { return file.second; });
  if (files.empty()) return std::nullopt;
  return text::format("it wrote {} beside its frozen code, such as {}", text::count_of(files.size(), "file"),
                      text::printable(files.begin()->first));
}

std::optional<std::string> frozen_file(const std::string& copy, const std::string& path) {
  std::string counterpart = frozen_working_folder(copy) + '/' + path;
  if (platform::is_absolute(path)) {
    const std::optional<std::string> inside =
        within(platform::resolved_path(copy + "/original"), platform::in_real_folder(path));
    if (!inside) return std::nullopt;
    counterpart = copy + "/project/" + *inside;
  }
  const std::optional<std::string> real = platform::real_path(counterpart);
  const bool is_copied = real && !platform::is_directory(*real) && within(copy + "/project", *real);
  return is_copied ? std::optional(platform::in_real_folder(counterpart)) : std::nullopt;
}

std::string frozen_working_folder(const std::string& copy) {
  return copy + "/here";
}

std::string frozen_commit(const std::string& copy) {
  return platform::read_file(copy + "/commit").value_or("");
}

}  // namespace gpudibs::jobs
