#include "packages/installer.hpp"

#include <algorithm>
#include <utility>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "base/version.hpp"
#include "platform/path.hpp"

namespace gpudibs::packages {
namespace {

/// The commands of one tool, each to be followed by packages.
struct Tool {
  std::string remove;
  std::string restore;
  std::string install;
  std::string upgrade;
  std::string upgrade_option{};  ///< an option that must come before the name of each package to upgrade
  /// The tool solves for the whole environment. pip and `uv pip` see only the packages that they are given.
  bool sees_all = true;
  bool restores_by_name = false;  ///< `restore` takes no version
};

bool has_installer(const PythonEnvironment& environment, std::string_view name) {
  return std::ranges::any_of(environment.distributions(),
                             [&](const Distribution& one) { return one.installer.starts_with(name); });
}

bool is_made_by_uv(const PythonEnvironment& environment) {
  return environment.find("pip") == nullptr && has_installer(environment, "uv");
}

Tool pip_tool(const PythonEnvironment& environment) {
  const std::string pip = pip_of(environment);
  const std::string restore = pip + " install --force-reinstall --no-deps";
  if (is_made_by_uv(environment))  // its --upgrade would upgrade every dependency too
    return {pip + " uninstall", restore, pip + " install", pip + " install", "--upgrade-package", false};
  return {pip + " uninstall -y", restore, pip + " install", pip + " install --upgrade", "", false};
}

/// The tool that manages `package`, or that would install a new one if `package` is null.
Tool tool_for(const PythonEnvironment& environment, const Distribution* package) {
  const platform::Python& python = environment.python();
  const bool is_condas = package != nullptr && package->installer == "conda";
  if (const std::size_t at = python.prefix.rfind("/.pixi/envs/"); at != std::string::npos) {
    const std::string where = text::format(" --manifest-path {}", text::shell_quote(python.prefix.substr(0, at)));
    const std::string kind = is_condas ? where : where + " --pypi";
    return {"pixi remove" + kind, "pixi reinstall" + where, "pixi add" + kind, "pixi update" + where, "", true, true};
  }
  if (is_condas) {
    const std::string where = python.named ? " -p " + text::shell_quote(python.prefix) : "";
    return {"conda remove --force" + where, "conda install --force-reinstall" + where, "conda install" + where,
            "conda update" + where};
  }
  // A project's tool undoes what its lock file does not know of, so versions must change through it.
  Tool tool = pip_tool(environment);
  const std::string project = platform::parent_of(python.prefix);
  if (has_installer(environment, "Poetry")) {
    const std::string poetry = platform::exists(project + "/poetry.lock") ? "poetry -C " + text::shell_quote(project) : "poetry";
    return {tool.remove, tool.restore, poetry + " add", poetry + " update"};
  }
  if (platform::exists(project + "/uv.lock") && platform::base_name(python.prefix) == ".venv") {
    const std::string where = " --project " + text::shell_quote(project);
    return {tool.remove, tool.restore, "uv add" + where, "uv sync --inexact" + where, "--upgrade-package"};
  }
  return tool;
}

/// Collects shell commands, in the order of their first use, each with all its arguments.
class Script {
 public:
  void add(const std::string& command, const std::vector<std::string>& arguments) {
    auto step = std::ranges::find(steps_, command, &Step::first);
    if (step == steps_.end()) step = steps_.insert(step, {command, ""});
    for (const std::string& argument : arguments) step->second += ' ' + text::shell_quote(argument);
  }

  [[nodiscard]] bool has(const std::string& command) const {
    return std::ranges::count(steps_, command, &Step::first) > 0;
  }

  [[nodiscard]] std::string text() const {
    std::vector<std::string> lines;
    lines.reserve(steps_.size());
    for (const auto& [command, arguments] : steps_) lines.push_back(command + arguments);
    return text::printable(text::join(lines, " && "));
  }

 private:
  using Step = std::pair<std::string, std::string>;
  std::vector<Step> steps_;
};

/// A package's name for its own tool: conda calls torch `pytorch`.
std::string name_for_tool(const PythonEnvironment& environment, const Distribution& package) {
  const Distribution* conda = package.installer == "conda" ? environment.conda_package_of(package) : nullptr;
  return conda == nullptr ? package.name : conda->name;
}

void add_installs(Script& script, const PythonEnvironment& environment, const Fix& fix, const Distributions& kept) {
  const Tool usual = tool_for(environment, nullptr);
  // pip must be given everything in one command, or it would not hold each change against the others.
  const std::string pip = fix.upgrade.empty() ? usual.install : usual.upgrade;
  for (Requirement requirement : fix.install) {
    const Distribution* package = environment.find(requirement.name);
    const Tool tool = tool_for(environment, package);
    const bool upgrades = std::ranges::count(fix.upgrade, requirement.name) > 0;
    if (package != nullptr && package->installer == "conda")
      requirement = {name_for_tool(environment, *package), requirement.specifier};
    if (upgrades && !tool.upgrade_option.empty()) script.add(tool.upgrade, {tool.upgrade_option, requirement.name});
    if (!tool.sees_all) {
      script.add(pip, {requirement.text()});
    } else if (!upgrades) {
      script.add(tool.install, {requirement.text()});
    } else if (tool.upgrade_option.empty()) {
      script.add(tool.upgrade, {requirement.name});
    }
  }
  for (const Distribution* package : kept) {
    const std::string version = "==" + public_version(package->version);
    const Tool tool = tool_for(environment, package);
    if (!usual.sees_all && script.has(pip)) script.add(pip, {package->name + version});
    if (tool.sees_all && script.has(tool.install) && is_framework(*package))
      script.add(tool.install, {name_for_tool(environment, *package) + version});
  }
}

}  // namespace

std::string pip_of(const PythonEnvironment& environment) {
  const platform::Python& python = environment.python();
  if (is_made_by_uv(environment))
    return python.named ? "VIRTUAL_ENV=" + text::shell_quote(python.prefix) + " uv pip" : "uv pip";
  return python.named && python.interpreter ? text::shell_quote(*python.interpreter) + " -m pip" : "pip";
}

std::string install_from_backend(const PythonEnvironment& environment, const std::string& backend,
                                 const std::vector<Requirement>& requirements) {
  const platform::Python& python = environment.python();
  const std::string command = is_made_by_uv(environment)
          ? pip_of(environment) + " install"
          : "uv pip install --python " + text::shell_quote(python.interpreter.value_or(python.prefix));
  Script script;
  script.add(command, {"--torch-backend=" + backend});
  for (const Requirement& one : requirements) script.add(command, {one.text(), "--reinstall-package", one.name});
  return script.text();
}

std::string command_for(const PythonEnvironment& environment, const Fix& fix, const Distributions& kept) {
  Script script;
  for (const std::string& command : fix.commands) script.add(command, {});
  for (const Distribution* package : fix.remove)
    script.add(tool_for(environment, package).remove, {name_for_tool(environment, *package)});
  for (const Distribution* package : fix.restore) {
    const Tool tool = tool_for(environment, package);
    const std::string name = name_for_tool(environment, *package);
    script.add(tool.restore, {tool.restores_by_name ? name : name + "==" + package->version});
  }
  add_installs(script, environment, fix, kept);
  return script.text();
}

}  // namespace gpudibs::packages
