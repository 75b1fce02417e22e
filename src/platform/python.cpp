#include "platform/python.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"
#include "platform/capture.hpp"
#include "platform/environment.hpp"
#include "platform/own_program.hpp"
#include "platform/ownership.hpp"
#include "platform/path.hpp"
#include "platform/system.hpp"

namespace gpudibs::platform {
namespace {

using Folders = std::vector<std::string>;

void add_folder(Folders& folders, const std::string& folder) {
  const std::optional<std::string> real = real_path(folder);
  if (real && is_directory(*real) && std::ranges::count(folders, real, real_path) == 0)
    folders.push_back(folder);
}

/// Adds a site-packages folder, and the folders that its `.pth` files list.
void add_site_folder(Folders& folders, const std::string& site) {
  add_folder(folders, site);
  for (const std::string& path : paths_added_by(site)) add_folder(folders, path);
}

/// Where a Python on Windows keeps its packages, below its prefix.
constexpr const char* windows_site = "/Lib/site-packages";

std::string prefix_of(const std::string& program) {
  const std::string folder = parent_of(program);
  return is_directory(folder + windows_site) ? folder : parent_of(folder);
}

bool has_site_folder(const std::string& prefix) {
  return is_directory(prefix + windows_site) || !entries_of(prefix + "/lib", "python").empty();
}

void add_site_folders(Folders& folders, const std::string& prefix, const std::string& version) {
  add_site_folder(folders, prefix + windows_site);
  for (const char* lib : {"/lib", "/lib64"}) {
    for (const std::string& folder : entries_of(prefix + lib, "python")) {
      const std::string_view own = base_name(folder).substr(6);
      if (!version.empty() && own != version && own != "3") continue;
      for (const char* name : {"/site-packages", "/dist-packages"}) add_site_folder(folders, folder + name);
    }
  }
}

/// Adds the folders in which `pip install --user` puts packages for the Python installed in `base`.
void add_user_folders(Folders& folders, const std::string& base, const std::string& version) {
  const std::optional<std::string> chosen = get_nonempty_env("PYTHONUSERBASE");
  if (!version.empty())
    add_site_folders(folders, chosen.value_or(get_env("HOME").value_or("") + "/.local"), version);
  // On Windows, the version comes from the DLL's name: python312.dll means the user folder Python312.
  for (const std::string& path : entries_of(base, "python3")) {
    if (!path.ends_with(".dll")) continue;
    std::string_view name = base_name(path).substr(6);
    add_site_folder(folders, text::format("{}/Python{}/site-packages",
                                          chosen.value_or(get_env("APPDATA").value_or(base) + "/Python"),
                                          text::take_until(name, '.')));
  }
}

/// The value of the `key = value` line in a configuration file's text; empty if there is none.
std::string setting_in(std::string_view config, std::string_view key) {
  for (std::string_view line : text::words(config, "\r\n")) {
    if (text::trim(text::take_until(line, '=')) == key) return std::string(text::trim(line));
  }
  return "";
}

std::string version_of(const std::string& prefix, const std::optional<std::string>& interpreter) {
  const std::string real = real_path(interpreter.value_or("")).value_or("");
  if (base_name(real).starts_with("python3.")) return std::string(base_name(real).substr(6));
  const Folders versions = entries_of(prefix + "/lib", "python3.");
  return versions.size() == 1 ? std::string(base_name(versions.front()).substr(6)) : "";
}

Python python_at(const std::string& prefix, std::optional<std::string> interpreter = {}) {
  for (const char* name : {"/bin/python3", "/bin/python", "/Scripts/python.exe", "/python.exe"}) {
    if (!interpreter && exists(prefix + name)) interpreter = prefix + name;
  }
  Python python{prefix, interpreter, version_of(prefix, interpreter)};
  for (const std::string& folder : folders_listed_in("PYTHONPATH")) add_folder(python.folders, folder);

  const std::optional<std::string> venv = read_file(prefix + "/pyvenv.cfg");
  const std::string base = venv ? prefix_of(setting_in(*venv, "home") + "/python") : prefix;
  const std::string installed_in = interpreter ? prefix_of(resolved_path(*interpreter)) : base;
  for (const std::string& root : {base, installed_in}) {
    for (const char* lib : {"/lib", "/lib64"}) {
      const std::string folder = text::format("{}{}/python{}", root, lib, python.version);
      if (exists(folder + "/os.py")) python.standard_library = folder;
    }
  }
  if (venv) {
    add_site_folders(python.folders, prefix, python.version);
    if (text::lower(setting_in(*venv, "include-system-site-packages")) != "true") return python;
  }
  if (!get_nonempty_env("PYTHONNOUSERSITE")) add_user_folders(python.user_folders, base, python.version);
  for (const std::string& folder : python.user_folders) add_folder(python.folders, folder);
  if (base == "/usr" || base == "/") add_site_folders(python.folders, "/usr/local", python.version);
  add_site_folders(python.folders, base, python.version);
  return python;
}

/// Describes the Python that `program` starts. A script, such as pyenv's shim, is run to ask which that is,
/// unless somebody else could have written it.
Python python_of(std::string program, const Options& options) {
  if (File::open(program, File::Mode::read).read_all(2).value_or("").starts_with("#!") &&
      !writable_by_others(program)) {
    Deadline deadline(Seconds(10), options);
    const Output said =
        capture({program, "-IS", "-c", "import sys; print(sys.executable)"}, deadline, program);
    if (said.status == 0 && exists(std::string(text::trim(said.text)))) program = text::trim(said.text);
  }
  const std::string prefix = prefix_of(absolute_path(program));
  const bool is_venv = exists(prefix + "/pyvenv.cfg");
  return python_at(is_venv ? prefix : prefix_of(resolved_path(program)), program);
}

Python named_python(const std::string& name, const Options& options) {
  const std::optional<std::string> program = exists(name) ? name : find_program(name);
  if (program && is_directory(*program) && has_site_folder(*program))
    return python_at(absolute_path(*program));
  if (program && is_python_program(*program)) return python_of(absolute_path(*program), options);
  throw InputError(text::quote(name) + " is not a Python",
                   "Name an interpreter, or the folder of its environment");
}

}  // namespace

std::vector<std::string> paths_added_by(const std::string& site) {
  Folders paths;
  for (const std::string& file : entries_of(site)) {
    const std::string lines = file.ends_with(".pth") ? read_file(file).value_or("") : "";
    for (const std::string_view line : text::words(lines, "\r\n"))
      paths.push_back((is_absolute(std::string(line)) ? "" : site + '/') + std::string(text::trim(line)));
  }
  return paths;
}

bool is_python_program(const std::string& path) {
  return base_name(path).starts_with("py") && !is_directory(path) && !check_access(path, Access::execute);
}

std::vector<Python> find_pythons(const Options& options) {
  std::vector<Python> found;
  if (options.python) {
    found.push_back(named_python(*options.python, options));
    found.front().named = options.python_path.empty();
  } else {
    for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
      if (const std::optional<std::string> prefix = get_nonempty_env(variable))
        found.push_back(python_at(*prefix));
    }
    // The environment that holds this program counts only if pip installed gpudibs there.
    const std::string own = parent_of(parent_of(own_executable().value_or("")));
    const auto holds_us = [](const std::string& lib) { return exists(lib + "/site-packages/gpudibs"); };
    if (holds_us(own + "/Lib") || std::ranges::any_of(entries_of(own + "/lib", "python"), holds_us))
      found.push_back(python_at(own));
    if (const std::optional<std::string> program = find_program(conventions.python))
      found.push_back(python_of(*program, options));
    if (found.empty()) found.push_back(python_at(system_root() + "/usr"));
  }
  if (options.python_path.empty()) return found;
  found.front().folders = options.python_path;
  found.front().running = true;
  return {found.front()};
}

std::optional<Python> python_that_holds(const std::string& path) {
  const std::string whole = absolute_path(path) + '/';
  const std::size_t at = whole.rfind("/site-packages/");
  if (at == std::string::npos) return std::nullopt;
  Python python = python_at(parent_of(parent_of(whole.substr(0, at))));
  python.named = true;
  return python.interpreter ? std::optional(python) : std::nullopt;
}

}  // namespace gpudibs::platform
