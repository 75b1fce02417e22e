#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/unicode.hpp"
#include "gpudibs/request.hpp"

// Parsers and checks for the values of a request's options. All throw InputError.
namespace gpudibs {

Count parse_count(std::string_view text);
int parse_per_gpu(std::string_view text);
bool parse_flag(std::string_view text);
Size parse_total(std::string_view text);
std::string parse_text(std::string_view text);
Vendor parse_vendor(std::string_view text);

/// A number from 0, with or without its unit.
double parse_number_with_unit(std::string_view text, char unit);

template <char Unit>
double parse_limit(std::string_view text) {
  return parse_number_with_unit(text, Unit);
}

void add_gpus(GpuList& gpus, std::string_view text);
void add_at_least_one_gpu(GpuList& gpus, std::string_view text);
void add_path(std::vector<std::string>& paths, std::string_view text);

// C++ sets a request's members directly, so each type of member is checked too.
void validate_value(Count count);
void validate_value(int positive);
void validate_value(double limit);
void validate_value(const Size& size);
void validate_value(const GpuList& gpus);

/// Any value of another type is valid.
template <class Value>
void validate_value(const Value& /*value*/) {}

template <class Value>
void validate_value(const std::optional<Value>& value) {
  if (value) validate_value(*value);
}

// The reverse of the parsers.
std::vector<std::string> show_value(Count count);
std::vector<std::string> show_value(bool flag);
std::vector<std::string> show_value(int number);
std::vector<std::string> show_value(double limit);
std::vector<std::string> show_value(const Size& size);
std::vector<std::string> show_value(const std::string& text);
std::vector<std::string> show_value(const std::vector<std::string>& list);

template <class Named>
  requires requires(Named named) { to_string(named); }
std::vector<std::string> show_value(Named named) {
  return {std::string(to_string(named))};
}

template <class Value>
std::vector<std::string> show_value(const std::optional<Value>& value) {
  return value ? show_value(*value) : std::vector<std::string>();
}

}  // namespace gpudibs
