#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Reads the metadata that pip and conda keep about each installed package ("distribution").
namespace gpudibs::packages {

struct Requirement {
  std::string name{};       ///< the required package's name, as `normalise` spells it
  std::string specifier{};  ///< the allowed versions, such as `==2.6.0`; empty for any version
  bool extra = false;       ///< required only with an extra, as in `pip install NAME[gpu]`

  [[nodiscard]] std::string text() const { return name + specifier; }
  [[nodiscard]] bool is_exact() const { return specifier.starts_with("=="); }
};

struct RecordedFile {
  std::string path{};
  std::string hash{};
  std::optional<std::uint64_t> size{};
};

/// What `pip install NAME` or `conda install NAME` installs.
struct Distribution {
  std::string name{};  ///< the package's name, in lower case and with dashes for `_` and `.`
  std::string version{};
  std::string installer{};  ///< pip, uv or conda
  bool editable = false;
  std::vector<Requirement> requirements{};
  std::vector<std::string> modules{};    ///< its top-level packages and modules
  std::vector<RecordedFile> binaries{};  ///< its files that may be binaries, by absolute path
  /// The `site-packages` folder that holds the package. Empty if it was read from conda's `conda-meta`.
  std::string folder{};

  [[nodiscard]] std::string label() const { return name + ' ' + version; }
  [[nodiscard]] std::string pinned() const { return name + "==" + version; }
};

/// Whether a distribution's name marks it as a build for GPUs, as `onnxruntime-gpu` does.
bool is_gpu_build(const Distribution& distribution);

/// A distribution's name as pip compares it: in lower case, with dashes for `_` and `.`.
std::string normalise(std::string_view name);

/// Whether a file's name ends in `.so` or `.so.N`.
bool is_shared_library(std::string_view path);

/// Whether a file's name, such as `a.py` or `a.h`, shows that it holds no compiled code.
bool is_surely_not_binary(std::string_view name);

/// The requirements in the text of a METADATA file.
std::vector<Requirement> parse_requirements(std::string_view metadata);

/// Adds to `distribution` the modules and binaries in `record`, the text of pip's RECORD file, which lists a
/// package's installed files. The paths in it are relative to `folder`.
void add_record(Distribution& distribution, std::string_view record, const std::string& folder);

/// Adds the shared libraries that a JSON file of `conda-meta` lists. Throws InputError.
void add_conda_record(Distribution& distribution, std::string_view record, const std::string& prefix);

/// The packages installed in a `site-packages` folder, or in a conda environment. Adds to `warnings` for each
/// package whose list of files is damaged.
std::vector<Distribution> read_distributions(const std::string& folder, std::vector<std::string>& warnings);
std::vector<Distribution> read_conda_packages(const std::string& prefix, std::vector<std::string>& warnings);

}  // namespace gpudibs::packages
