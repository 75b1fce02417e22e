#pragma once

#include <functional>
#include <initializer_list>
#include <nlohmann/json.hpp>
#include <string_view>
#include <vector>

// Reads JSON straight into our own values. A tree of the whole document would take dozens of times its size.
namespace gpudibs::json {

using Scalar = nlohmann::json;

template <class Value>
struct Keyed {
  std::string_view key;
  Value schema;
};

struct Schema;
using Member = Keyed<Schema>;

/// What one value must be, and where it goes. Null is allowed anywhere, and stores nothing.
struct Schema {
  std::string_view expected;  ///< what a refusal says the value must be, such as "a list"

  std::function<bool(const Scalar&)> store{};  ///< for a scalar; returns false if it is of the wrong kind
  std::vector<Member> members{};               ///< for an object; other keys are skipped
  std::function<Schema()> add_element{};       ///< for a list; called for each element
  std::function<void()> on_open{};             ///< for an object or a list; called as it begins

  bool ignorable = false;  ///< a value of the wrong type is skipped
  bool required = false;   ///< null is refused, and so is an object that lacks this member
};

inline Schema object(std::initializer_list<Member> members) {
  return {.expected = "an object", .members = members};
}

inline Schema list(std::function<Schema()> add_element) {
  return {.expected = "a list", .add_element = std::move(add_element)};
}

inline Schema required(Schema schema) {
  schema.required = true;
  return schema;
}

inline Schema ignorable(Schema schema) {
  schema.ignorable = true;
  return schema;
}

/// Parses JSON, which may have comments, into the variables that `root` points to. Throws an InputError that
/// names the path of a wrong value. If the text is cut off, the error's remedy is to run `command` again.
void read(std::string_view text, Schema root, std::string_view command);

}  // namespace gpudibs::json
