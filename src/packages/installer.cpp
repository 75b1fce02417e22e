#include "packages/installer.hpp"

#include <algorithm>
#include <utility>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "base/version.hpp"
#include "platform/child.hpp"
#include "platform/environment.hpp"
#include "platform/path.hpp"
#include "platform/system.hpp"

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

/// Whether a bare `pip` or `conda` would act on this environment.
bool is_active(const PythonEnvironment& environment) {
  const platform::Python& python = environment.python();
  const std::string on_path =
      platform::parent_of(platform::find_program(platform::conventions.python).value_or(""));
  return !python.named &&
         platform::resolved_path(platform::parent_of(on_path)) == platform::resolved_path(python.prefix);
}

std::optional<Tool> pixi_tool(const PythonEnvironment& environment, bool is_condas) {
  const std::string& prefix = environment.python().prefix;
  const std::size_t at = prefix.rfind("/.pixi/envs/");
  if (at == std::string::npos) return std::nullopt;
  const std::string where = " --manifest-path " + text::shell_quote(prefix.substr(0, at));
  const std::string kind = is_condas ? where : where + " --pypi";
  return Tool{"pixi remove" + kind,
              "pixi reinstall" + where,
              "pixi add" + kind,
              "pixi update" + where,
              "",
              true,
              true};
}

Tool conda_tool(const PythonEnvironment& environment) {
  const std::string where =
      is_active(environment) ? "" : " -p " + text::shell_quote(environment.python().prefix);
  return pixi_tool(environment, true)
      .value_or(Tool{"conda remove --force" + where, "conda install --force-reinstall" + where,
                     "conda install" + where, "conda update" + where});
}

/// uv with one of PyTorch's own indexes. pip would need the index's address.
Tool backend_tool(const PythonEnvironment& environment, const std::string& backend) {
  const platform::Python& python = environment.python();
  const std::string install = text::format(
      "{} --torch-backend={}",
      is_made_by_uv(environment)
          ? pip_of(environment) + " install"
          : "uv pip install --python " + text::shell_quote(python.interpreter.value_or(python.prefix)),
      text::shell_quote(backend));
  return {pip_tool(environment).remove,
          install + " --force-reinstall --no-deps",
          install,
          install,
          "--upgrade-package",
          false};
}

/// The tool that manages `package`, or that would install a new one if `package` is null.
Tool tool_for(const PythonEnvironment& environment, const Distribution* package,
              const std::string& backend = "") {
  const platform::Python& python = environment.python();
  if (package != nullptr && package->installer == "conda") return conda_tool(environment);
  if (!backend.empty()) return backend_tool(environment, backend);
  if (const std::optional<Tool> pixi = pixi_tool(environment, false)) return *pixi;
  // A project's tool undoes what its lock file does not know of, so versions must change through it.
  Tool tool = pip_tool(environment);
  const std::string project = platform::parent_of(python.prefix);
  if (has_installer(environment, "Poetry")) {
    const std::string poetry =
        platform::exists(project + "/poetry.lock") ? "poetry -C " + text::shell_quote(project) : "poetry";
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

void add_restore(Script& script, const PythonEnvironment& environment, const Distribution& package) {
  const Tool tool = tool_for(environment, &package, backend_of(package));
  const std::string name = name_for_tool(environment, package);
  script.add(tool.restore, {tool.restores_by_name ? name : name + "==" + package.version});
}

void add_installs(Script& script, const PythonEnvironment& environment, const Fix& fix,
                  const Distributions& kept) {
  const Tool usual = tool_for(environment, nullptr, fix.backend);
  // pip must be given everything in one command, or it would not hold each change against the others.
  const std::string pip = fix.upgrade.empty() ? usual.install : usual.upgrade;
  for (Requirement requirement : fix.install) {
    const Distribution* package = environment.find(requirement.name);
    const Tool tool = tool_for(environment, package, fix.backend);
    const bool upgrades = std::ranges::count(fix.upgrade, requirement.name) > 0;
    if (package != nullptr && package->installer == "conda")
      requirement = {name_for_tool(environment, *package), requirement.specifier};
    if (upgrades && !tool.upgrade_option.empty())
      script.add(tool.upgrade, {tool.upgrade_option, requirement.name});
    if (!tool.sees_all) {
      script.add(pip, {requirement.text()});
      if (!fix.backend.empty() && requirement.name.starts_with("torch"))
        script.add(pip, {"--reinstall-package", requirement.name});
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
    return !python.named && platform::get_env("VIRTUAL_ENV") == python.prefix
               ? "uv pip"
               : "VIRTUAL_ENV=" + text::shell_quote(python.prefix) + " uv pip";
  return !(is_active(environment) && platform::exists(python.prefix + "/bin/pip")) && python.interpreter
             ? text::shell_quote(*python.interpreter) + " -m pip"
             : "pip";
}

std::string conda_install(const PythonEnvironment& environment) {
  return conda_tool(environment).install;
}

std::string backend_of(const Distribution& package) {
  const std::string_view local = text::line_after(package.version, "+");
  const bool is_index = local == "cpu" || local == "xpu" || local.starts_with("rocm") ||
                        (local.starts_with("cu") && text::to_integer(local.substr(2)));
  return package.name.starts_with("torch") && is_index ? std::string(local) : "";
}

bool can_be_restored(const Distribution& package) {
  if (package.installer == "conda" || !backend_of(package).empty()) return true;
  return !text::contains(package.version, "+") && read_metadata(package, "direct_url.json").empty();
}

std::string command_for(const PythonEnvironment& environment, const Fix& fix, const Distributions& kept,
                        const std::set<std::string>& twins) {
  Script script;
  for (const std::string& command : fix.commands) script.add(command, {});
  for (const Distribution* package : fix.remove)
    script.add(tool_for(environment, package).remove, {name_for_tool(environment, *package)});
  for (const Distribution* package : fix.restore) add_restore(script, environment, *package);
  add_installs(script, environment, fix, kept);
  if (twins.empty()) return script.text();

  Script undoing;
  undoing.add(tool_for(environment, nullptr).remove, {twins.begin(), twins.end()});
  for (const std::string& twin : twins) add_restore(undoing, environment, *environment.find_any_build(twin));
  return script.text() + " && " + undoing.text();
}

}  // namespace gpudibs::packages
