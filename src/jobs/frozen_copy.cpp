#include "jobs/frozen_copy.hpp"

#include <map>
#include <set>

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

constexpr Bytes largest_copied = 8_MiB;

fs::file_type type_of_entry(const std::string& path) {
  return platform::link_info(path).value_or(platform::FileInfo()).type;
}

/// Where a link leads. Empty if `path` is no link.
std::string target_of(const std::string& path) {
  std::error_code is_no_link;
  return fs::read_symlink(path, is_no_link).lexically_normal().string();
}

std::string original_root(const std::string& copy) {
  return platform::parent_of(target_of(copy + "/original") + '.');
}

std::string in_copy(const std::string& copy, const std::string& path) {
  return text::format("{}/project/{}", copy, path);
}

/// The manifest's line for a file or link of the copy, by which to tell whether a job has since changed it.
std::string manifest_line(const std::string& copy, const std::string& path) {
  std::string content = target_of(in_copy(copy, path));
  if (content.empty()) content = platform::read_file(in_copy(copy, path), largest_copied).value_or("");
  return text::format("{} {}", text::hash(content), path);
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
  const std::string content = platform::read_file(to, largest_copied).value_or("");
  const std::string_view first_line = std::string_view(content).substr(0, content.find('\n'));
  const bool is_shell_script =
      from.ends_with(".sh") || (first_line.starts_with("#!") && first_line.ends_with("sh"));
  if (!is_shell_script) return;
  fs::permissions(to, fs::perms::owner_write, fs::perm_options::add);
  write_or_throw(to, keeping_frozen_imports(content, copy));
}

/// A link to a folder that holds the copy would make a loop, and Python's caches would be of other code.
bool is_left_out(const std::string& original, const std::string& copy) {
  return within(original, copy) || platform::base_name(original) == "__pycache__";
}

/// Mirrors one folder of the project, and returns its lines for the manifest.
std::string mirror(const ProjectCode& code, const std::string& folder, const std::string& copy) {
  const std::string project = copy + "/project/";
  fs::create_directories(project + folder);
  std::string manifest = folder + '/' + '\0';
  std::error_code unreadable;
  for (const std::string& name : platform::list_directory(code.root + '/' + folder, unreadable)) {
    const std::string path = folder + name;
    const std::string original = code.root + '/' + path;
    if (code.folders.contains(path + '/') || is_left_out(original, copy)) continue;
    if (code.files.contains(path)) {
      copy_code(original, project + path, copy);
      manifest += manifest_line(copy, path) + '\0';
      continue;
    }
    // One of the project's own links that leads to its code must lead to the frozen code.
    const std::string target = within(code.root, platform::resolved_path(original)).value_or(path);
    const bool leads_to_code = code.files.contains(target) || code.folders.contains(target + '/');
    fs::create_symlink(leads_to_code ? project + target : original, project + path);
    if (leads_to_code) manifest += manifest_line(copy, path) + '\0';
  }
  return manifest;
}

std::set<std::string> read_manifest(const std::string& copy) {
  const std::string manifest = platform::read_file(copy + "/manifest", 1_GiB).value_or("");
  const std::vector<std::string_view> lines = text::split(manifest, '\0');
  return {lines.begin(), lines.end()};
}

/// Every file and link in the copy's `project`, by its relative path, and whether a job has written it.
std::map<std::string, bool> review(const std::string& copy) {
  const std::string project = copy + "/project";
  const std::set<std::string> manifest = read_manifest(copy);
  const std::string root = original_root(copy);
  std::map<std::string, bool> is_written;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(project, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string full = entry->path().string();
    const fs::file_type type = type_of_entry(full);
    if (type != fs::file_type::symlink && type != fs::file_type::regular) continue;
    const std::string path = within(project, full).value_or("");
    const bool is_cache = path.ends_with(".pyc") && text::contains(path, "__pycache__/");
    is_written[path] = !is_cache && target_of(full) != text::format("{}/{}", root, path) &&
                       !manifest.contains(manifest_line(copy, path));
  }
  return is_written;
}

/// Moves a file or link, also to another file system, and leaves a link to it. Throws fs::filesystem_error.
void move_and_link(const std::string& from, const std::string& to) {
  fs::create_directories(platform::parent_of(to));
  std::error_code error;
  fs::rename(from, to, error);
  if (error) {
    const std::string draft = to + ".gpudibs-new";
    fs::copy(from, draft, fs::copy_options::copy_symlinks, error);
    if (!error && type_of_entry(draft) == fs::file_type::regular) error = platform::sync_file(draft);
    if (!error) fs::rename(draft, to, error);
    platform::remove_file(error ? draft : from);
  }
  if (error) throw fs::filesystem_error("move", from, error);
  fs::create_symlink(to, from);
}

void remove_empty_folders(const std::string& folder) {
  for (const std::string& entry : platform::entries_of(folder)) {
    if (type_of_entry(entry) == fs::file_type::directory) remove_empty_folders(entry);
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
  for (const auto& [path, is_written] : review(copy)) {
    if (!is_written) platform::remove_file(in_copy(copy, path));
  }
  std::error_code ignored;
  for (const char* part : {"/python", "/original", "/here", "/commit", "/manifest"})
    fs::remove_all(copy + part, ignored);
  remove_empty_folders(copy);
}

void link_new_data(const std::string& copy) {
  if (copy.empty()) return;
  const std::string root = original_root(copy);
  for (const std::string& line : read_manifest(copy)) {
    if (!line.ends_with('/')) continue;
    const std::string folder = line.substr(0, line.size() - 1);
    std::error_code ignored;  // most entries are in the copy already
    for (const std::string& name : platform::list_directory(text::format("{}/{}", root, folder), ignored)) {
      const std::string original = text::format("{}/{}{}", root, folder, name);
      if (!is_left_out(original, copy) && (!is_code(name) || is_configuration(name)))
        fs::create_symlink(original, in_copy(copy, folder + name), ignored);
    }
  }
}

std::optional<std::string> bring_back_files(const std::string& copy) {
  const std::optional<platform::FileInfo> manifest =
      copy.empty() ? std::nullopt : platform::file_info(copy + "/manifest");
  if (!manifest) return std::nullopt;
  const std::string root = original_root(copy);
  std::vector<std::string> kept;
  std::map<std::string, bool> written = review(copy);
  std::erase_if(written, [](const auto& entry) { return !entry.second; });
  // A job that renames a file of the project, to keep it, has only renamed the copy's link to it.
  std::set<std::string> renamed;
  for (const auto& entry : written) renamed.insert(target_of(in_copy(copy, entry.first)));
  for (const auto& entry : written) {
    const std::string& path = entry.first;
    const std::string original = text::format("{}/{}", root, path);
    const std::optional<platform::FileInfo> there = platform::link_info(original);
    kept.push_back(in_copy(copy, path));
    if (there && (there->modified > manifest->modified || renamed.contains(original))) continue;
    try {
      // A job's link into the copy would dangle once that is cleared away.
      if (const std::optional<std::string> target = within(copy + "/project", target_of(kept.back()))) {
        fs::remove(kept.back());
        fs::create_symlink(text::format("{}/{}", root, *target), kept.back());
      }
      move_and_link(kept.back(), original);
      kept.pop_back();
    } catch (const fs::filesystem_error&) {  // NOLINT(bugprone-empty-catch): the file is kept, and named
    }
  }
  if (kept.empty()) return std::nullopt;
  return text::format("{} that it wrote beside its frozen code could not go into the project, such as {}",
                      text::count_of(kept.size(), "file"), text::printable(kept.front()));
}

std::optional<std::string> frozen_path(const std::string& copy, const std::string& path) {
  std::string counterpart = frozen_working_folder(copy) + '/' + path;
  if (platform::is_absolute(path)) {
    const std::optional<std::string> inside = within(original_root(copy), platform::in_real_folder(path));
    if (!inside) return std::nullopt;
    counterpart = copy + "/project/" + *inside;
  }
  const std::optional<std::string> real = platform::real_path(counterpart);
  if (!real || !within(copy + "/project", *real)) return std::nullopt;
  return platform::is_directory(*real) ? *real : platform::in_real_folder(counterpart);
}

std::string frozen_working_folder(const std::string& copy) {
  return copy + "/here";
}

std::string frozen_commit(const std::string& copy) {
  return platform::read_file(copy + "/commit").value_or("");
}

}  // namespace gpudibs::jobs
