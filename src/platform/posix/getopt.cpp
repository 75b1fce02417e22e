#include "platform/getopt.hpp"

#include <getopt.h>

#include <algorithm>

namespace gpudibs::platform {

ScannedArguments scan_arguments(std::vector<std::string> words, const std::vector<OptionSyntax>& syntax,
                                bool stop_at_operand) {
  constexpr int operand_code = 1;
  constexpr int first_long_code = 256;
  std::string letters = stop_at_operand ? "+:" : "-:";  // the colon keeps getopt from printing errors
  std::vector<option> longs;
  for (const OptionSyntax& one : syntax) {
    const int code = one.letter != '\0' ? one.letter : first_long_code + static_cast<int>(longs.size());
    longs.push_back({one.name.c_str(), one.takes_value ? required_argument : no_argument, nullptr, code});
    if (one.letter != '\0') letters += std::string(1, one.letter) + (one.takes_value ? ":" : "");
  }
  longs.push_back({});

  words.insert(words.begin(), "gpudibs");
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  ScannedArguments scanned;
  while (true) {
    const auto at = static_cast<std::size_t>(optind);
    const int code = ::getopt_long(static_cast<int>(words.size()), pointers.data(), letters.c_str(),
                                   longs.data(), nullptr);
    if (code == -1) break;
    Argument argument{Argument::Kind::option, words[at]};
    if (code == operand_code) {
      argument.kind = Argument::Kind::operand;
    } else if (code == ':') {
      argument.kind = Argument::Kind::missing_value;
    } else if (code == '?') {
      argument.kind = Argument::Kind::unknown_option;
    } else {
      argument.option =
          static_cast<std::size_t>(std::ranges::find(longs, code, &option::val) - longs.begin());
      if (syntax[argument.option].takes_value) argument.value = optarg;
    }
    scanned.arguments.push_back(std::move(argument));
  }
  scanned.rest.assign(words.begin() + optind, words.end());
  return scanned;
}

}  // namespace gpudibs::platform
