#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "packages/requirement.hpp"

// Reads the metadata that pip and conda keep about each installed package ("distribution").
namespace gpudibs::packages {

struct RecordedFile {
  std::string path{};
  std::string hash{};
  std::optional<std::uint64_t> size{};
};

/// What `pip install NAME` or `conda install NAME` installs.
struct Distribution {
  std::string name{};  ///< the package's name, in lower case and with dashes for `_` and `.`
  std::string version{};
  std::string installer{};               ///< such as pip, uv or conda
  std::optional<std::string> project{};  ///< for an editable install, the folder that holds its code
  std::vector<Requirement> requirements{};
  std::vector<std::string> modules{};    ///< its top-level packages and modules
  std::vector<RecordedFile> binaries{};  ///< its files that may be binaries, by absolute path
  /// The `site-packages` folder that holds the package. Empty if it was read from conda's `conda-meta`.
  std::string folder{};
  /// Its `.dist-info` or `.egg-info`. For a package read from `conda-meta`, the one that it installed, if
  /// any.
  std::string info{};
  std::set<std::string, std::less<>> tops{};  ///< `modules`, and the namespace packages that it adds to
  std::string first_package{};  ///< the dotted name of its outermost package, such as `google.protobuf`

  [[nodiscard]] std::string label() const { return name + ' ' + version; }
  [[nodiscard]] std::string pinned() const { return name + "==" + version; }
};

/// Whether a distribution's name marks it as a build for GPUs, as `onnxruntime-gpu` does.
bool is_gpu_build(const Distribution& distribution);

/// The name by which a distribution's main package is imported. Empty if it has no Python code.
std::string import_name_of(const Distribution& distribution);

/// A file of a distribution's metadata, such as `METADATA`. Empty if there is none.
std::string read_metadata(const Distribution& distribution, const char* file);

/// The files and folders of its project to which an editable install's import hook leads.
std::vector<std::string> paths_in_import_hook(const Distribution& distribution);

/// The Python files and shared libraries that a distribution installed. Each call reads its RECORD.
std::vector<RecordedFile> code_files_of(const Distribution& distribution);

/// Whether a file's name ends in `.so` or `.so.N`.
bool is_shared_library(std::string_view path);

/// Whether a file's name, such as `a.py` or `a.h`, shows that it holds no compiled code.
bool is_surely_not_binary(std::string_view name);

/// Adds to `distribution` the modules and binaries in `record`, the text of pip's RECORD file, which lists a
/// package's installed files. The paths in it are relative to `folder`.
void add_record(Distribution& distribution, std::string_view record, const std::string& folder);

/// Adds the shared libraries that a JSON file of `conda-meta` lists. Throws InputError.
void add_conda_record(Distribution& distribution, std::string_view record, const std::string& prefix);

/// The packages installed in a `site-packages` folder, or in a conda environment. Adds to `warnings` for each
/// package whose list of files is damaged.
std::vector<Distribution> read_distributions(const std::string& folder, const MarkerValues& values,
                                             std::vector<std::string>& warnings);
std::vector<Distribution> read_conda_packages(const std::string& prefix, std::vector<std::string>& warnings);

}  // namespace gpudibs::packages
