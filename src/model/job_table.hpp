#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/errors.hpp"
#include "gpudibs/sweep.hpp"

namespace gpudibs {

/// What a JobList holds: either lines for a shell, or a pattern and the parameters that fill it in.
struct JobTable {
  struct Parameter {
    GridAxis axis{};
    std::size_t stride = 1;  ///< how many consecutive jobs share each value of this parameter
    bool varies = false;

    [[nodiscard]] const std::string& value(std::size_t index) const {
      return axis.values[index / stride % axis.values.size()];
    }
  };

  std::size_t size = 0;
  std::vector<Parameter> parameters{};
  std::vector<std::string> pattern{};

  std::string lines{};  ///< all the lines in one string, each ending with a newline
  std::vector<std::uint32_t> line_ends{};
  std::vector<std::string> common_parts{};  ///< the words and options that all the lines have, sorted

  std::string source{};  ///< the job file or CSV file that the list came from; it does not count as code

  // The default folder and the warnings are not stored with the list.
  std::string folder = "gpudibs-sweep";
  std::vector<std::string> warnings{};

  /// Adds a job that is a shell line. Throws InputError if that makes more than JobList::limit.
  void add_line(std::string_view line);
};

/// The placeholder for a job's own folder.
inline constexpr std::string_view dir_placeholder = "dir";

InputError too_many_jobs();

bool is_axis_name(std::string_view name);

/// The value for a placeholder's name, or nothing if there is none.
using ValueOf = std::function<std::optional<std::string_view>(std::string_view)>;

/// Replaces each `{name}` with its value, and `{{name}}` with `{name}`. Other braces stay, and so does
/// `${name}`, which is a shell's or Hydra's. Throws InputError for a name that has no value.
std::string fill_in(std::string_view word, const ValueOf& value_of);

/// A grid's command for one job, with `dir` for `{dir}`.
std::vector<std::string> fill_pattern(const JobTable& table, std::size_t index, std::string_view dir);

}  // namespace gpudibs
