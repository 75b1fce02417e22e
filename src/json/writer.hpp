#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "gpudibs/units.hpp"

// What the writers of JSON share.
namespace gpudibs {

using Json = nlohmann::ordered_json;

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

inline Json unless_empty(const std::string& value) {
  return value.empty() ? Json() : Json(value);
}

inline Json unix_time(Time time) {
  return Seconds(time.time_since_epoch()).count();
}

inline Json time_or_null(std::optional<Time> time) {
  return time ? unix_time(*time) : Json();
}

template <class Values, class Convert>
Json json_list(const Values& values, Convert convert) {
  Json array = Json::array();
  for (const auto& value : values) array.push_back(convert(value));
  return array;
}

inline std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace gpudibs
