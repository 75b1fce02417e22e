#include "toolchain/plan.hpp"

#include "base/errors.hpp"
#include "base/format.hpp"
#include "base/transformed.hpp"
#include "base/version.hpp"
#include "cuda/architecture.hpp"
#include "cuda/release.hpp"
#include "gpudibs/build.hpp"
#include "model/machine.hpp"
#include "packages/known/host.hpp"
#include "platform/environment.hpp"
#include "platform/system.hpp"
#include "probe/probe.hpp"
#include "toolchain/targets.hpp"
#include "toolchain/toolkit.hpp"

namespace gpudibs {
namespace toolchain {
namespace {

using Warnings = std::vector<std::string>;

/// What to build for, according to FORCE_CUDA, the lists of architectures in variables, and the visible GPUs.
struct BuildRequest {
  bool forced = false;
  std::optional<std::string> list_variable{};
  TargetList list{};
  std::vector<Capability> gpus{};
  std::optional<int> driver_release{};
  std::string why_no_gpu{};
  Origin origin = Origin::live;
  Constraints constraints{};

  [[nodiscard]] bool wants_cuda() const { return forced || list_variable || !gpus.empty(); }
};

struct Choice {
  Toolkit toolkit;
  Targets targets;
  Warnings warnings;
};

bool is_set_to_one(const char* name, Warnings& warnings) {
  const std::string value = platform::get_nonempty_env(name).value_or("0");
  if (value != "0" && value != "1")
    warnings.push_back(text::format("{}={} is ignored: only 1 counts", name, text::quote(value)));
  return value == "1";
}

void read_list(BuildRequest& request, const char* name) {
  if (request.list_variable) return;
  request.list = with_context(name, [&] {
    return parse_targets(platform::get_nonempty_env(name).value_or(""),
                         std::string_view(name) == "CUDAARCHS");
  });
  if (request.list.kind != TargetList::Kind::native) request.list_variable = name;
}

void read_gpus(BuildRequest& request, const Options& options) {
  try {
    const Machine machine = read_machine({.capability = true}, options);
    request.origin = machine.origin;
    request.gpus = visible_capabilities(machine);
    if (!request.gpus.empty()) request.driver_release = cuda_release_of(machine.driver);
    request.why_no_gpu = visible_candidates(machine).empty()
                             ? why_none_visible(machine)
                             : "none is NVIDIA's, with a known compute capability";
  } catch (const DriverError& error) {
    request.why_no_gpu = error.what();
  }
}

std::optional<int> cuda_major_of(const std::optional<TorchRelease>& torch) {
  return torch ? major_version(torch->cuda) : std::nullopt;
}

/// Why a toolkit can't build extensions of this torch, which refuses any other major version of CUDA than its
/// own.
std::optional<std::string> clash_with(const std::optional<TorchRelease>& torch, const Toolkit& toolkit) {
  if (!torch || torch->cuda.empty() || cuda_major_of(torch) == major_version(toolkit.version))
    return std::nullopt;
  return text::format("torch {} was built with CUDA {}, and refuses to build extensions with CUDA {}",
                      torch->version, torch->cuda, toolkit.version);
}

std::string how_to_get_toolkit(const Constraints& constraints) {
  if (!constraints.extends_torch || !constraints.torch || constraints.torch->cuda.empty())
    return "Install one, and set CUDA_HOME";
  // Before CUDA 13, the wheels on PyPI have no nvcc.
  const std::string& cuda = constraints.torch->cuda;
  return cuda_major_of(constraints.torch) >= 13
             ? text::format(
                   "Run `pip install 'cuda-toolkit[nvcc,cccl]=={}.*'`, or set CUDA_HOME to such a toolkit",
                   cuda)
             : text::format(
                   "Run `conda install -c conda-forge cuda-toolkit={}`, or set CUDA_HOME to such a toolkit",
                   cuda);
}

Choice fit(Toolkit toolkit, const BuildRequest& request) {
  Targets wanted = request.list_variable ? request.list.listed : targets_for_gpus(request.gpus);
  if (wanted.empty()) wanted = default_targets(toolkit, request.list.kind == TargetList::Kind::all);
  Warnings warnings;
  Targets targets = within_toolkit(wanted, toolkit, warnings);
  if (const auto need = unmet_need(request.driver_release, major_version(toolkit.version)))
    warnings.push_back("the build will not run on this machine's driver, since it needs " + *need);
  if (const auto clash = clash_with(request.constraints.torch, toolkit)) warnings.push_back(*clash);
  return {std::move(toolkit), std::move(targets), std::move(warnings)};
}

/// Examines a toolkit. The slow proof comes last, and only if the toolkit may be used.
ToolkitResult admit(const Candidate& candidate, const BuildRequest& request, const Options& options) {
  const Constraints& constraints = request.constraints;
  ToolkitResult found = examine(candidate, Proof::skipped, options);
  if (!found.toolkit) return found;
  if (const auto clash = clash_with(constraints.torch, *found.toolkit); clash && constraints.extends_torch)
    return {.failure = *clash};
  if (constraints.cuda_major && major_version(found.toolkit->version) != constraints.cuda_major) {
    return {.failure = text::format("it has CUDA {}, and the framework was built with CUDA {}",
                                    found.toolkit->version, *constraints.cuda_major)};
  }
  return request.wants_cuda() ? examine(candidate, Proof::needed, options) : found;
}

/// Takes a toolkit that a variable names, if it works. Otherwise takes the first that suits both the targets
/// and the driver, or else the first that can build any target. `tried` gets the reason for each refusal.
std::optional<Choice> choose_toolkit(const BuildRequest& request, Warnings& warnings, Warnings& tried,
                                     const Options& options) {
  std::optional<Choice> best;
  for (const Candidate& candidate : toolkit_candidates(options)) {
    ToolkitResult found = admit(candidate, request, options);
    if (!found.toolkit) {
      tried.push_back(text::format("{}: {}", candidate.found_by, found.failure));
      if (candidate.chosen)
        warnings.push_back(text::format("{} is set, but {}", candidate.found_by, found.failure));
      continue;
    }
    Choice choice = fit(std::move(*found.toolkit), request);
    const bool is_perfect = choice.warnings.empty();
    choice.warnings.insert(choice.warnings.end(), found.warnings.begin(), found.warnings.end());
    if (is_perfect || candidate.chosen) return choice;
    if (!best || best->targets.empty()) best = std::move(choice);
  }
  return best;
}

void add_flags(BuildPlan& plan, const Toolkit& toolkit) {
  plan.defines = {"WITH_CUDA"};
  plan.compile_flags = {"-DWITH_CUDA"};
  for (const std::string& folder : toolkit.include_dirs) plan.compile_flags.push_back("-I" + folder);
  plan.nvcc_flags = {"-DWITH_CUDA", "-ccbin=" + toolkit.host_compiler, "-Xcompiler=-fPIC"};
  for (const std::string& folder : toolkit.include_dirs) {
    if (text::contains(folder, "/math_libs/")) plan.nvcc_flags.push_back("-I" + folder);
  }
  for (const BuildTarget& target : plan.architectures) {
    const std::string name = nvcc_name(target.architecture);
    if (target.cubin) plan.nvcc_flags.push_back(text::format("-gencode=arch=compute_{0},code=sm_{0}", name));
    if (target.ptx)
      plan.nvcc_flags.push_back(text::format("-gencode=arch=compute_{0},code=compute_{0}", name));
  }
  for (const std::string& folder : toolkit.library_dirs) plan.link_flags.push_back("-L" + folder);
  plan.link_flags.insert(plan.link_flags.end(),
                         {"-lcudadevrt", "-lcudart_static", "-ldl", "-lrt", "-lpthread"});
}

std::string why_cuda(const BuildPlan& plan, const Toolkit& toolkit, const BuildRequest& request) {
  const auto names = transformed(plan.architectures, [](const BuildTarget& one) { return to_string(one); });
  std::string source = request.gpus.empty()
                           ? "the toolkit's default, since FORCE_CUDA=1 is set and no GPU is visible"
                           : "the visible GPUs";
  if (!request.gpus.empty() && request.origin != Origin::live)
    source =
        request.origin == Origin::demo ? "the example machine's GPUs, not yours" : "a saved machine's GPUs";
  if (request.list_variable) source = "as " + *request.list_variable + " asks";
  return text::format("CUDA {} build for {}: {}", toolkit.version, text::join(names, " "), source);
}

BuildPlan without_cuda(BuildPlan plan, const BuildRequest& request, const Warnings& tried) {
  Problem why;
  if (const std::optional<Problem> limit = platform::why_unavailable(platform::Ability::cuda_build_plans)) {
    why = *limit;
  } else if (!plan.toolkit) {
    why = {text::format("no CUDA toolkit works ({})", text::join(tried, "; ")),
           how_to_get_toolkit(request.constraints)};
  } else if (request.wants_cuda()) {
    why = {text::format("CUDA {} can build for none of the architectures wanted", plan.toolkit->version),
           "Set CUDA_HOME to an older toolkit"};
  } else {
    why = {
        text::format("CUDA {} works, but no GPU is visible ({})", plan.toolkit->version, request.why_no_gpu),
        "To build with CUDA, set FORCE_CUDA=1 or TORCH_CUDA_ARCH_LIST"};
  }
  if (request.forced) throw NoDeviceError("FORCE_CUDA=1 is set, but " + why.cause, why.remedy);
  if (request.constraints.insists && request.wants_cuda()) throw build_would_fail(why);
  plan.reason = "CPU build: " + to_string(why);
  return plan;
}

}  // namespace

NoDeviceError build_would_fail(const Problem& why) {
  return NoDeviceError("the build would fail, since " + why.cause,
                       why.remedy + ". For the CPU alone, set FORCE_CPU=1");
}

std::optional<TorchRelease> installed_torch(const Options& options) {
  const std::optional<packages::Host> host =
      find_host(packages::PythonEnvironment(platform::find_pythons(options).front()));
  return host ? std::optional(TorchRelease{host->version, host->cuda}) : std::nullopt;
}

BuildPlan make_plan(const Constraints& constraints, const Options& options) {
  BuildPlan plan{.jobs = compiler_jobs()};
  if (is_set_to_one("FORCE_CPU", plan.warnings)) {
    plan.reason = "CPU build: FORCE_CPU=1 is set. Unset it to build with CUDA";
    return plan;
  }
  BuildRequest request{.forced = is_set_to_one("FORCE_CUDA", plan.warnings), .constraints = constraints};
  if (constraints.extends_torch && constraints.torch && constraints.torch->cuda.empty() && !request.forced) {
    plan.reason = text::format(
        "CPU build: torch {} has no CUDA support. Install a CUDA build of it, or set FORCE_CUDA=1",
        constraints.torch->version);
    return plan;
  }
  read_list(request, "TORCH_CUDA_ARCH_LIST");
  read_list(request, "CUDAARCHS");
  if (!request.list_variable) read_gpus(request, options);

  Warnings tried;
  std::optional<Choice> choice = choose_toolkit(request, plan.warnings, tried, options);
  if (!choice) return without_cuda(std::move(plan), request, tried);
  plan.toolkit = choice->toolkit;
  plan.warnings.insert(plan.warnings.end(), choice->warnings.begin(), choice->warnings.end());
  if (!request.wants_cuda() || choice->targets.empty() || choice->toolkit.host_compiler.empty())
    return without_cuda(std::move(plan), request, tried);
  plan.cuda = true;
  plan.architectures = std::move(choice->targets);
  plan.reason = why_cuda(plan, choice->toolkit, request);
  add_flags(plan, choice->toolkit);
  return plan;
}

}  // namespace toolchain

BuildPlan build_plan(std::optional<int> cuda_major, const Options& options) {
  return toolchain::make_plan({cuda_major, cuda_major ? std::nullopt : toolchain::installed_torch(options)},
                              options);
}

BuildPlan build_plan_for(const TorchRelease& torch, const Options& options) {
  return toolchain::make_plan({.torch = torch, .extends_torch = true}, options);
}

std::string feature_source(const BuildPlan& plan) {
  std::string literal;
  for (const char c : text::printable(plan.reason)) {
    const bool plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
    literal += plain ? std::string(1, c) : text::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return text::format(
      "// Generated by gpudibs.\n#include "
      "<gpudibs/build_features.hpp>\nGPUDIBS_DETAIL_RECORD(GPUDIBS_DETAIL_STANDARD \"reason: {}\\n\");\n",
      literal);
}

}  // namespace gpudibs
