#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

// getopt_long, as one call that returns values.
namespace gpudibs::platform {

struct OptionSyntax {
  std::string name;
  char letter = '\0';
  bool takes_value = false;
};

struct Argument {
  enum class Kind : std::uint8_t { option, operand, unknown_option, missing_value };

  Kind kind;
  std::string word;        ///< the argument as the user typed it
  std::size_t option = 0;  ///< for an option: its index in the list of OptionSyntax
  std::string value{};     ///< for an option that takes a value: that value
};

struct ScannedArguments {
  std::vector<Argument> arguments{};
  std::vector<std::string> rest{};  ///< the words after `--`, or from the first operand (`stop_at_operand`)
};

/// Splits a command line into options and operands. getopt has global state, so call this only once.
ScannedArguments scan_arguments(std::vector<std::string> words, const std::vector<OptionSyntax>& syntax,
                                bool stop_at_operand);

}  // namespace gpudibs::platform
