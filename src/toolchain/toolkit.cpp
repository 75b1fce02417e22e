#include "toolchain/toolkit.hpp"

#include <algorithm>
#include <set>

#include "base/format.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "base/version.hpp"
#include "cuda/architecture.hpp"
#include "platform/environment.hpp"
#include "platform/installed.hpp"
#include "platform/path.hpp"
#include "platform/system.hpp"
#include "toolchain/host_compiler.hpp"
#include "toolchain/libraries.hpp"

namespace gpudibs::toolchain {
namespace {

using Paths = std::vector<std::string>;

Paths newest_first(Paths folders) {
  std::ranges::stable_sort(folders, std::greater(), [](const std::string& folder) {
    const std::string_view name = platform::base_name(folder);
    return version_numbers(name.substr(std::min(name.find_first_not_of("cuda-"), name.size())));
  });
  return folders;
}

Paths usual_roots() {
  const std::string top = platform::system_root();
  Paths roots = newest_first(platform::entries_of(top + "/usr/local", "cuda-"));
  roots.insert(roots.begin(), {top + "/usr/local/cuda", top + "/opt/cuda"});
  for (const std::string& system : platform::entries_of(top + "/opt/nvidia/hpc_sdk")) {
    for (const std::string& release : newest_first(platform::entries_of(system)))
      std::ranges::copy(newest_first(platform::entries_of(release + "/cuda", "1")),
                        std::back_inserter(roots));
  }
  return roots;
}

std::optional<std::string> folder_named_by(std::string_view word) {
  if (word.starts_with("-I") || word.starts_with("-L")) word.remove_prefix(2);
  return word.starts_with('/') ? platform::real_path(std::string(word)) : std::nullopt;
}

/// The existing folders in a line of `nvcc --dryrun`, such as `#$ INCLUDES="-I/usr/local/cuda/include"`.
Paths folders_in(std::string_view dry_run, std::string_view variable) {
  Paths folders;
  for (std::string_view line : text::split(dry_run, '\n')) {
    if (text::take_until(line, '=') != "#$ " + std::string(variable)) continue;
    for (const std::string_view quoted : text::words(line, "\"")) {
      for (const std::string_view word :
           text::contains(line, "\"") ? std::vector{quoted} : text::words(quoted)) {
        const std::optional<std::string> folder = folder_named_by(word);
        if (folder && !folder->ends_with("/stubs")) folders.push_back(*folder);
      }
    }
  }
  return folders;
}

std::optional<std::string> folder_of_headers(Paths folders) {
  folders.emplace_back("/usr/include");
  for (const std::string& folder : folders) {
    if (platform::exists(folder + "/cuda_runtime.h")) return folder;
  }
  return std::nullopt;
}

/// The path by which to run nvcc. Links are resolved, since nvcc looks for its files beside the path that it
/// was run by. A link to a launcher such as ccache is kept, since its name tells the launcher what to run.
std::optional<std::string> path_to_call(const std::string& nvcc) {
  const std::optional<std::string> real = platform::real_path(nvcc);
  return !real || platform::base_name(*real).starts_with("nvcc") ? real : platform::absolute_path(nvcc);
}

/// Fills in a toolkit's folders from `nvcc --dryrun`. Returns false if that fails, which may be the host
/// compiler's fault, since even a dry run starts the compiler.
bool read_paths(Toolkit& toolkit, const std::string& compiler, const Options& options) {
  const platform::Output dry_run =
      run_tool({toolkit.nvcc, "--dryrun", "-ccbin", compiler, "-x", "cu", "-c", "/dev/null"}, options);
  if (dry_run.status != 0) return false;
  const Paths behind_launcher = folders_in(dry_run.text, "_HERE_");
  if (platform::real_path(toolkit.nvcc) != toolkit.nvcc && !behind_launcher.empty())
    toolkit.root = platform::parent_of(behind_launcher.front());
  toolkit.include_dirs = folders_in(dry_run.text, "INCLUDES");
  std::ranges::copy(folders_in(dry_run.text, "SYSTEM_INCLUDES"), std::back_inserter(toolkit.include_dirs));
  toolkit.library_dirs = folders_in(dry_run.text, "LIBRARIES");
  // The nvcc in pip's wheels reports a lib64 folder that does not exist; the libraries are in lib.
  if (toolkit.library_dirs.empty() && platform::is_directory(toolkit.root + "/lib"))
    toolkit.library_dirs.push_back(toolkit.root + "/lib");
  return true;
}

/// Why nvcc can't compile the standard library with this host compiler. A toolkit's own list of compilers is
/// no proof: CUDA 11.5 lists g++ 11, and fails on its <functional>.
std::optional<std::string> why_it_wont_compile(const Toolkit& toolkit, const std::string& compiler,
                                               const Options& options) {
  const std::string stem =
      text::format("{}/gpudibs-{}", platform::get_nonempty_env("TMPDIR").value_or("/tmp"), random_id());
  const platform::File source = platform::File::open(stem + ".cu", platform::File::Mode::create);
  const std::error_code error =
      !source ? source.error()
              : source.write(
                    "#include <chrono>\n#include <cmath>\n#include <functional>\n#include <string>\n"
                    "__global__ void root(float* x) { *x = std::sqrt(*x); }\n");
  const platform::Output output =
      error ? platform::Output()
            : run_tool({toolkit.nvcc, "-ccbin", compiler, "-c", stem + ".cu", "-o", stem + ".o"}, options);
  for (const char* ending : {".cu", ".o"}) platform::remove_file(stem + ending);
  if (error)
    throw Error(text::format("can't write {}.cu: {}", text::printable(stem), error.message()),
                "Set TMPDIR to a folder of your own");
  if (output.status == 0) return std::nullopt;
  const std::vector<std::string_view> lines = text::words(output.text, "\n");
  auto line = std::ranges::find_if(lines, [](std::string_view one) { return text::contains(one, "error"); });
  if (line == lines.end()) line = lines.begin();
  return line == lines.end() ? "it gave no answer" : text::shorten(text::printable(*line), 300);
}

ToolkitResult choose_compiler(Toolkit toolkit, Proof proof, const Options& options) {
  ToolkitResult result;
  std::vector<std::string> refusals;
  for (const std::string& path : compiler_candidates(result.warnings)) {
    const std::optional<HostCompiler> compiler = identify_compiler(path, options);
    if (!compiler || !read_paths(toolkit, path, options)) {
      refusals.push_back(text::format("nvcc can't use {}", path));
      continue;
    }
    const std::optional<std::string> headers = folder_of_headers(toolkit.include_dirs);
    if (!headers) return {.failure = "its nvcc has no cuda_runtime.h; install the CUDA run time's headers"};
    const std::optional<int> newest =
        newest_supported(platform::read_file(*headers + "/crt/host_config.h").value_or(""), compiler->clang);
    if (newest && compiler->major > *newest) {
      refusals.push_back(text::format("{} is {} {}, and CUDA {} supports {} at most", path,
                                      compiler->clang ? "clang" : "gcc", compiler->major, toolkit.version,
                                      *newest));
      continue;
    }
    if (const auto why =
            proof == Proof::needed ? why_it_wont_compile(toolkit, path, options) : std::nullopt) {
      refusals.push_back(text::format("CUDA {} can't compile with {} ({})", toolkit.version, path, *why));
      continue;
    }
    add_libraries(toolkit);
    if (!refusals.empty())
      result.warnings.push_back(text::format("{}, so {} compiles for nvcc", refusals.front(), path));
    toolkit.host_compiler = path;
    result.toolkit = std::move(toolkit);
    return result;
  }
  result.failure = refusals.empty() ? "there is no C++ compiler; install g++"
                                    : refusals.front() + "; install one that fits, or name it in CUDAHOSTCXX";
  result.compiler_at_fault = true;
  return result;
}

}  // namespace

std::vector<Candidate> toolkit_candidates(const Options& options) {
  const std::string in_root = std::string("/bin/nvcc") + platform::conventions.program_suffix;
  std::vector<Candidate> candidates;
  for (const char* name : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const auto root = platform::get_nonempty_env(name))
      candidates.push_back({*root + in_root, name, true});
  }
  if (const auto nvcc = platform::get_nonempty_env("CUDACXX"))
    candidates.push_back({platform::find_program(*nvcc).value_or(*nvcc), "CUDACXX", true});
  candidates.push_back({platform::find_program("nvcc").value_or(""), "PATH"});
  if (const auto conda = platform::get_nonempty_env("CONDA_PREFIX"))
    candidates.push_back({*conda + in_root, "conda"});
  const std::size_t before_pip = candidates.size();
  for (const std::string& packages : platform::python_folders(options)) {
    for (const std::string& root : newest_first(platform::entries_of(packages + "/nvidia", "cu1")))
      candidates.push_back({root + in_root, "pip"});
  }
  if (candidates.size() == before_pip) candidates.push_back({"", "pip"});
  for (const std::string& root : usual_roots()) candidates.push_back({root + in_root, "a usual folder"});
  std::set<std::string> seen;
  std::erase_if(candidates, [&](const Candidate& candidate) {
    const std::optional<std::string> nvcc = platform::real_path(candidate.nvcc);
    return nvcc && !seen.insert(*nvcc).second;
  });
  return candidates;
}

ToolkitResult examine(const Candidate& candidate, Proof proof, const Options& options) {
  const std::optional<std::string> nvcc = path_to_call(candidate.nvcc);
  if (!nvcc)
    return {.failure = candidate.nvcc.empty() ? "no nvcc" : "there is no " + text::printable(candidate.nvcc)};
  Toolkit toolkit{
      .root = platform::parent_of(platform::parent_of(*nvcc)), .nvcc = *nvcc, .found_by = candidate.found_by};

  const platform::Output banner = run_tool({*nvcc, "--version"}, options);
  std::string_view release = text::line_after(banner.text, "release ");
  if (banner.status != 0 || release.empty()) {
    return {.failure = text::format("{} does not run: {}", text::printable(*nvcc),
                                    text::quote(text::trim(banner.text)))};
  }
  toolkit.version = text::printable(text::take_until(release, ','));
  const platform::Output codes = run_tool({*nvcc, "--list-gpu-code"}, options);
  for (const std::string_view word : text::words(codes.text)) {
    if (const auto architecture = word.starts_with("sm_") ? parse_architecture(word) : std::nullopt)
      toolkit.capabilities.push_back(architecture->capability);
  }
  std::ranges::sort(toolkit.capabilities);
  if (toolkit.capabilities.empty())
    return {.failure = text::format("CUDA {} is too old to list its targets; 11.1 or later is needed",
                                    toolkit.version)};
  if (platform::why_unavailable(platform::Ability::cuda_build_plans)) return {.toolkit = std::move(toolkit)};
  return choose_compiler(std::move(toolkit), proof, options);
}

}  // namespace gpudibs::toolchain
