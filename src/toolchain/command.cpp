// Puts a build plan to a build that knows nothing of gpudibs, through the variables that its tools read.

#include <algorithm>
#include <set>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/transformed.hpp"
#include "cuda/architecture.hpp"
#include "model/machine.hpp"
#include "packages/known/known.hpp"
#include "platform/child.hpp"
#include "platform/environment.hpp"
#include "platform/path.hpp"
#include "platform/system.hpp"
#include "probe/probe.hpp"
#include "toolchain/libraries.hpp"
#include "toolchain/plan.hpp"

namespace gpudibs {
namespace {

using platform::Command;

/// False only if the command names a project on this disk whose build files never mention torch.
bool may_extend_torch(const Command& command) {
  bool names_project = false;
  for (const std::string& word : command) {
    const std::string folder =
        platform::base_name(word) == "setup.py" ? platform::parent_of(word) : word.substr(0, word.find('['));
    for (const char* name : {"/pyproject.toml", "/setup.py", "/CMakeLists.txt"}) {
      const std::optional<std::string> content = platform::read_file(folder + name);
      if (content && text::contains(text::lower(*content), "torch")) return true;
      names_project = names_project || content;
    }
  }
  return !names_project;
}

/// Whether the command is `python -m build`.
bool runs_build_module(const Command& command) {
  return std::ranges::adjacent_find(command, [](const std::string& flag, const std::string& module) {
           return flag == "-m" && module == "build";
         }) != command.end();
}

/// Whether the command builds in a fresh environment, into which it fetches the build's requirements.
bool is_isolated(const Command& command) {
  const auto has = [&](std::string_view start) {
    return std::ranges::any_of(
        command, [&](const std::string& word) { return platform::base_name(word).starts_with(start); });
  };
  if (has("--no-build-isolation") || has("--no-isolation") ||
      platform::get_nonempty_env("UV_NO_BUILD_ISOLATION"))
    return false;
  return (runs_build_module(command) && !has("-n")) ||
         ((has("pip") || has("uv")) && (has("install") || has("wheel") || has("add") || has("sync")));
}

/// `options`, with the Python to which a command such as `env/bin/pip` belongs.
Options with_python_of(const Command& command, Options options) {
  const std::string& program = command.front();
  const std::string python = platform::parent_of(program) + "/python";
  if (!options.python && text::contains(program, "/") && platform::exists(python)) options.python = python;
  return options;
}

/// Puts entries before those that a variable has. An empty list changes nothing.
void prepend(Environment& variables, const char* name, std::vector<std::string> entries,
             const char* separator = ":") {
  if (entries.empty()) return;
  if (const std::optional<std::string> present = platform::get_nonempty_env(name))
    entries.push_back(*present);
  variables.emplace_back(name, text::join(entries, separator));
}

/// torch refuses a CXX that the toolkit does not support, and gives nvcc the compiler in CC.
void add_host_compiler(Environment& variables, const std::string& compiler) {
  variables.insert(variables.end(), {{"CUDAHOSTCXX", compiler}, {"NVCC_CCBIN", compiler}});
  const std::string name(platform::base_name(compiler));
  const std::string given = platform::get_nonempty_env("CXX").value_or("g++");
  if (std::ranges::any_of(text::words(given),
                          [&](std::string_view word) { return platform::base_name(word) == name; }))
    return;
  variables.emplace_back("CXX", compiler);
  prepend(variables, "NVCC_PREPEND_FLAGS", {"-ccbin=" + compiler}, " ");
  const std::size_t pluses = name.rfind("++");
  if (pluses == std::string::npos) return;
  const std::string for_c = platform::parent_of(compiler) + '/' +
                            std::string(name).replace(pluses, 2, text::contains(name, "clang") ? "" : "cc");
  if (platform::exists(for_c)) variables.emplace_back("CC", for_c);
}

void add_folders(Environment& variables, const Toolkit& toolkit) {
  prepend(variables, "PATH", {platform::parent_of(toolkit.nvcc)});
  std::vector<std::string> headers = toolkit.include_dirs;
  std::erase_if(headers, [](const std::string& folder) { return !text::contains(folder, "/math_libs/"); });
  prepend(variables, "CPATH", headers);
  std::vector<std::string> libraries = toolkit.library_dirs;
  if (const std::optional<std::string> links = toolchain::folder_of_links(toolkit)) {
    libraries.push_back(*links);
    // The loader knows nothing of a toolkit that pip installed.
    prepend(variables, "LDFLAGS",
            transformed(toolkit.library_dirs,
                        [](const std::string& one) { return text::shell_quote("-Wl,-rpath," + one); }),
            " ");
  }
  prepend(variables, "LIBRARY_PATH", libraries);
  prepend(variables, "CMAKE_LIBRARY_PATH", libraries);
}

Environment cuda_variables(const BuildPlan& plan, const Toolkit& toolkit) {
  std::vector<std::string> for_torch;
  std::vector<std::string> for_cmake;
  for (const BuildTarget& target : plan.architectures) {
    for_torch.push_back(to_string(BuildTarget{target.architecture, true, target.ptx}));
    const char* only = target.cubin ? "-real" : "-virtual";
    for_cmake.push_back(nvcc_name(target.architecture) + (target.cubin && target.ptx ? "" : only));
  }
  Environment variables{{"FORCE_CUDA", "1"},
                        {"CUDA_HOME", toolkit.root},
                        {"CUDA_PATH", toolkit.root},
                        {"CUDAToolkit_ROOT", toolkit.root},
                        {"CUDACXX", toolkit.nvcc},
                        {"TORCH_CUDA_ARCH_LIST", text::join(for_torch, ";")},
                        {"CUDAARCHS", text::join(for_cmake, ";")}};
  add_host_compiler(variables, toolkit.host_compiler);
  add_folders(variables, toolkit);
  return variables;
}

std::optional<std::string> find_rocm() {
  std::vector<std::string> roots;
  for (const char* name : {"ROCM_HOME", "ROCM_PATH"}) {
    if (const std::optional<std::string> root = platform::get_nonempty_env(name)) roots.push_back(*root);
  }
  if (const std::optional<std::string> hipcc = platform::find_program("hipcc"))
    roots.push_back(platform::parent_of(platform::parent_of(platform::resolved_path(*hipcc))));
  roots.push_back(platform::system_path("opt/rocm"));
  const auto found = std::ranges::find_if(
      roots, [](const std::string& root) { return !platform::check_executable(root + "/bin/hipcc"); });
  return found == roots.end() ? std::nullopt : std::optional(*found);
}

/// The AMD targets to build for. None where NVIDIA's GPUs come first, or the user has asked for CUDA or the
/// CPU.
std::vector<std::string> wanted_gfx(const Options& options) {
  if (platform::get_env("FORCE_CPU") == "1") return {};
  const std::string listed = platform::get_env("PYTORCH_ROCM_ARCH").value_or("");
  const std::vector<std::string_view> words = text::words(listed, ";, ");
  if (!words.empty()) return {words.begin(), words.end()};
  if (platform::get_nonempty_env("TORCH_CUDA_ARCH_LIST") || platform::get_nonempty_env("CUDAARCHS"))
    return {};
  std::set<std::string> targets;
  try {
    const Machine machine = read_machine({}, options);
    for (const Device* gpu : leading_candidates(machine)) {
      if (const std::optional<std::string> gfx = gfx_in_use(*gpu)) targets.insert(*gfx);
    }
  } catch (const DriverError&) {
    return {};  // the plan for CUDA reports it
  }
  return {targets.begin(), targets.end()};
}

std::optional<PlannedCommand> plan_for_rocm(bool extends_torch, const Options& options) {
  const std::optional<std::string> root = find_rocm();
  const std::vector<std::string> targets = root ? wanted_gfx(options) : std::vector<std::string>();
  if (!root || targets.empty()) return std::nullopt;
  const packages::PythonEnvironment python(platform::find_pythons(options).front());
  if (const auto torch = extends_torch ? find_package(python, packages::Host::name) : std::nullopt) {
    if (const std::optional<Problem> lack = ask(&packages::KnownPackage::lacks_rocm, python, *torch))
      throw toolchain::build_would_fail(*lack);
  }
  const std::string list = text::join(targets, ";");
  // torch's extensions take FORCE_CUDA to mean ROCm too.
  PlannedCommand planned{
      {.reason = text::format("ROCm build for {}, with {}", text::join(targets, " "), *root),
       .jobs = compiler_jobs()},
      {{"FORCE_CUDA", "1"},
       {"ROCM_HOME", *root},
       {"ROCM_PATH", *root},
       {"PYTORCH_ROCM_ARCH", list},
       {"GPU_TARGETS", list},
       {"AMDGPU_TARGETS", list},
       {"HCC_AMDGPU_TARGET", text::join(targets, ",")}}};
  prepend(planned.variables, "PATH", {*root + "/bin"});
  prepend(planned.variables, "CMAKE_PREFIX_PATH", {*root});
  prepend(planned.variables, "CMAKE_ARGS", {"-DCMAKE_HIP_ARCHITECTURES=" + list}, " ");
  return planned;
}

}  // namespace

PlannedCommand plan_command(const Command& command, const Options& options) {
  if (command.empty()) throw InputError("there is no command to plan for");
  platform::require(platform::Ability::cuda_build_plans);
  const Options own = with_python_of(command, options);
  const std::optional<TorchRelease> torch =
      may_extend_torch(command) ? toolchain::installed_torch(own) : std::nullopt;
  std::optional<PlannedCommand> planned = plan_for_rocm(torch.has_value(), own);
  if (!planned)
    planned = {
        toolchain::make_plan({.torch = torch, .extends_torch = torch.has_value(), .insists = true}, own)};
  BuildPlan& plan = planned->plan;
  if (plan.cuda && plan.toolkit) planned->variables = cuda_variables(plan, *plan.toolkit);
  for (const char* name : {"MAX_JOBS", "CMAKE_BUILD_PARALLEL_LEVEL"}) {
    if (!platform::get_nonempty_env(name)) planned->variables.emplace_back(name, std::to_string(plan.jobs));
  }
  if (torch && is_isolated(command)) {
    plan.warnings.push_back(
        text::format("this build is isolated, so if it needs torch it fetches its own, and the result may "
                     "not load with your torch {}. Add {}",
                     torch->version, runs_build_module(command) ? "--no-isolation" : "--no-build-isolation"));
  }
  return *planned;
}

}  // namespace gpudibs
