#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gpudibs::sweeps {

/// Whether `word` is one of the items of `list`, such as `if then else`.
bool is_among(std::string_view word, std::string_view list, char separator = ' ');

enum class Substitutions : std::uint8_t { hidden, shown };

/// A shell's line up to its comment, with each character replaced that is no part of a command or an
/// operator: by the quote that it is in, or else by `_`. The commands in `$(...)` can be shown, as if in
/// parentheses.
std::string syntax_of(std::string_view line, Substitutions substitutions = Substitutions::hidden);

}  // namespace gpudibs::sweeps
