#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What pip and conda record of what they installed.
namespace gpudibs::packages {

struct Requirement {
  std::string name{};       ///< normalised
  std::string specifier{};  ///< `==2.6.0`; empty for any version
  bool extra = false;       ///< it applies only under an extra

  [[nodiscard]] bool is_exact() const { return specifier.starts_with("=="); }
};

struct RecordedFile {
  std::string path{};
  std::string hash{};
  std::optional<std::uint64_t> size{};
};

/// What `pip install NAME` or `conda install NAME` installs.
struct Distribution {
  std::string name{};  ///< normalised
  std::string version{};
  std::string installer{};  ///< pip, uv or conda
  bool editable = false;
  std::vector<Requirement> requirements{};
  std::vector<std::string> modules{};    ///< its top-level packages and modules
  std::vector<RecordedFile> binaries{};  ///< its files but for Python, headers and the like, by absolute path
  std::string folder{};                  ///< of packages, in which it is; empty for conda's own records

  [[nodiscard]] std::string label() const { return name + ' ' + version; }
};

/// Whether its name says that it is the build for GPUs, as `onnxruntime-gpu` does.
bool is_gpu_build(const Distribution& distribution);

/// In lower case, with dashes for `_` and `.`.
std::string normalise(std::string_view name);

/// Whether a file's name ends in `.so` or `.so.N`.
bool is_shared_library(std::string_view path);

/// Whether a file in a folder or a wheel can be skipped unread.
bool is_surely_not_binary(std::string_view name);

/// From a METADATA file.
std::vector<Requirement> parse_requirements(std::string_view metadata);

/// Adds what a RECORD file lists. Its paths start from `folder`.
void add_record(Distribution& distribution, std::string_view record, const std::string& folder);

/// The same for a file of `conda-meta`, of which it takes the shared libraries. Throws InputError.
void add_conda_record(Distribution& distribution, std::string_view record, const std::string& prefix);

/// Those in a folder of packages, and those of a conda environment. A damaged record adds a warning.
std::vector<Distribution> read_distributions(const std::string& folder, std::vector<std::string>& warnings);
std::vector<Distribution> read_conda_packages(const std::string& prefix, std::vector<std::string>& warnings);

}  // namespace gpudibs::packages
