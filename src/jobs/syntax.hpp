#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gpudibs::jobs {

/// Whether `word` is one of the items of `list`, such as `if then else`.
bool is_among(std::string_view word, std::string_view list, char separator = ' ');

enum class Substitutions : std::uint8_t { hidden, shown };

/// A shell line without its comment, masked so that only commands and operators show: quoted text becomes
/// quote marks, and escapes and expansions `_`. Positions are kept. `shown` leaves `$(...)` unmasked.
std::string syntax_of(std::string_view line, Substitutions substitutions = Substitutions::hidden);

/// Quotes `value` so that the shell reads it as it is at position `at` of a line with this `syntax`, whatever
/// quotes are open there.
std::string quoted_at(std::string_view syntax, std::size_t at, const std::string& value);

}  // namespace gpudibs::jobs
