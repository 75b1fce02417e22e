#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "gpudibs/request.hpp"
#include "model/needs.hpp"

namespace gpudibs {

/// One option of a request. The command's flags, help, completions and manual page, Python's keywords, the
/// readings that are taken, and what Slurm is refused all come from these rows.
struct RequestOption {
  /// What kind of value it takes, which decides how Python's values are converted.
  enum class Type : std::uint8_t {
    flag,
    count,
    integer,
    number,
    size,
    capability,
    choice,
    text,
    gpus,
    paths
  };

  /// How it reaches its member of Request.
  struct Field {
    void (*parse)(Request&, std::string_view);  ///< throws InputError
    void (*validate)(const Request&);           ///< for a value that was set without `parse`; likewise
    bool (*is_set)(const Request&);
    std::vector<std::string> (*show)(const Request&);  ///< what to give `parse`, in turn, for this value
  };

  std::string_view name;
  Type type;
  std::string_view placeholder;  ///< for a choice, the choices joined by `|`
  std::string_view help;
  Field field;
  Needs needs{};  ///< the readings that it takes, if it is set
  char letter = '\0';
};

std::span<const RequestOption> request_options();

/// Each option's name and then its value, as `set_option` takes them, for another process.
std::vector<std::string> to_words(const Request& request);

/// Null if there is none of that name.
const RequestOption* find_request_option(std::string_view name);

}  // namespace gpudibs
