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
  std::string word;        ///< as it was typed
  std::size_t option = 0;  ///< for an option: its position in the syntax
  std::string value{};     ///< and its value, if it takes one
};

struct ScannedArguments {
  std::vector<Argument> arguments{};
  std::vector<std::string> rest{};  ///< all after `--`; with `stop_at_operand`, all from the first operand on
};

/// It uses the C library's global state, so a process may call it only once.
ScannedArguments scan_arguments(std::vector<std::string> words, const std::vector<OptionSyntax>& syntax,
                                bool stop_at_operand);

}  // namespace gpudibs::platform
