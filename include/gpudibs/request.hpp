#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gpudibs/machine.hpp"
#include "gpudibs/units.hpp"

namespace gpudibs {

/// How many GPUs a request wants: as many as fit up to `most`, or none if fewer than `least` fit.
struct Count {
  constexpr Count(int exactly) : least(exactly), most(exactly) {}
  constexpr Count(int at_least, int at_most) : least(at_least), most(at_most) {}

  /// Every GPU that fits, and at least one.
  static constexpr Count all() { return {1, std::numeric_limits<int>::max()}; }

  int least;
  int most;

  bool operator==(const Count&) const = default;
};

/// What makes one GPU better than another: the most free memory, or the lowest reading.
enum class Criterion : std::uint8_t { memory, power, utilization, temperature };

/// A list of GPUs, each named by index, range (`"0-3"`), slice (`"0:1"`), UUID, UUID prefix or device name
/// (`"cuda:1"`). It is a vector of strings that also takes an index as a number, as in `{0, "2-3"}`.
class GpuList : public std::vector<std::string> {
 public:
  struct Entry {
    template <std::integral Index>
    Entry(Index index) : text(std::to_string(index)) {}
    template <std::convertible_to<std::string> Text>
    Entry(const Text& name) : text(name) {}  // NOLINT(modernize-pass-by-value): it may be an array

    std::string text;
  };

  GpuList() = default;
  GpuList(std::initializer_list<Entry> entries) {
    for (const Entry& entry : entries) push_back(entry.text);
  }
  GpuList(std::vector<std::string> entries) : vector(std::move(entries)) {}
  template <std::same_as<std::string> Text>
  GpuList(std::initializer_list<Text> entries) : vector(entries) {}
  template <std::input_iterator Iterator>
  GpuList(Iterator first, Iterator last) : vector(first, last) {}

  using vector::push_back;
  template <std::integral Index>
  void push_back(Index index) {
    push_back(std::to_string(index));
  }
};

/// The GPUs that a job needs. Each field matches the command-line option of the same name.
struct Request {
  Count count = 1;
  std::optional<Criterion> by{};
  std::optional<Size> mem{};     ///< the memory that must be free on each GPU
  std::optional<int> per_gpu{};  ///< K, to take 1/K of each GPU's memory, so that K jobs can share the GPU
  bool idle = false;
  Size tolerate = 1_GiB;  ///< a GPU with no more than this in use still counts as idle
  std::optional<double> max_power{};
  std::optional<double> max_utilization{};
  std::optional<double> max_temperature{};
  std::optional<Size> min_total{};
  std::optional<Capability> min_capability{};
  std::optional<std::string> name{};  ///< text that the GPU's name must contain, in any letter case
  GpuList only{};
  GpuList exclude{};
  bool nvlink = false;                  ///< NVLink must join all the GPUs
  std::optional<Vendor> vendor{};       ///< default: the first `Vendor` that has a discrete GPU
  std::vector<std::string> binaries{};  ///< `--for`: paths or packages that must run on the picked GPUs
  bool pack = false;                    ///< with `mem` or `per_gpu`, prefer GPUs that are already in use
  /// Never prefer GPUs that are already in use. By default a claim with `mem` or `per_gpu` prefers them if it
  /// would otherwise take the last idle GPU.
  bool spread = false;
};

/// Describes one field of Request as a command-line flag and a Python keyword.
struct RequestOption {
  /// The kind of value that an option takes.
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

  std::string_view name;
  Type type;
  std::string_view placeholder;  ///< the value's name in help; for a choice, the choices joined by `|`
  std::string_view help;
  char letter = '\0';  ///< the short flag, if the option has one
};

/// All the options that `set_option` takes.
std::vector<RequestOption> request_options();

/// Sets a field of a request from its option's text, as in `set_option(request, "max-power", "250")`.
void set_option(Request& request, std::string_view option, std::string_view value);

Criterion parse_criterion(std::string_view text);
std::string_view to_string(Criterion criterion);

}  // namespace gpudibs
