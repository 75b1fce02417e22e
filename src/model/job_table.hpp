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

/// The contents of a JobList: either one shell command line for each job, or one command with `{name}`
/// placeholders and the parameters whose values replace them.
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
  /// The list of a GrowingSweep: `pattern` has no placeholders, and is followed by each job's number.
  bool growing = false;

  std::string lines{};  ///< every job's shell command line, each ending with a newline
  std::vector<std::uint32_t> line_ends{};
  /// The words and `--option value` pairs in every job's command line, sorted. Jobs' labels leave them out.
  std::vector<std::string> common_parts{};

  /// The job file or CSV file that the list was read from. It is left out of the hash that detects changes to
  /// the jobs' source code.
  std::string source{};

  // The default folder for a sweep of these jobs. It and `warnings` are left out when the list is saved.
  std::string folder = "gpudibs-sweep";
  std::vector<std::string> warnings{};

  /// Adds a job that is a shell line. Throws InputError if that makes more than JobList::limit.
  void add_line(std::string_view line);
};

/// In a job's command, `{dir}` is replaced with the folder made for that job's files.
inline constexpr std::string_view dir_placeholder = "dir";

InputError too_many_jobs();

bool is_axis_name(std::string_view name);

/// The value for a placeholder's name, or nothing if there is none.
using ValueOf = std::function<std::optional<std::string_view>(std::string_view)>;

/// Replaces each `{name}` with its value, and `{{name}}` with `{name}`. Other braces stay, and so does
/// `${name}`, which is a shell's or Hydra's. Throws InputError for a name that has no value.
std::string fill_in(std::string_view word, const ValueOf& value_of);

/// The command of job `index`: the table's pattern, with that job's parameter values and `dir` filled in.
std::vector<std::string> fill_pattern(const JobTable& table, std::size_t index, std::string_view dir);

}  // namespace gpudibs
