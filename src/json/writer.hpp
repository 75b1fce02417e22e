#pragma once

#include <nlohmann/json.hpp>
#include <string>

// What the writers of JSON share.
namespace gpudibs {

using Json = nlohmann::ordered_json;

template <class Values, class Convert>
Json json_list(const Values& values, Convert convert) {
  Json array = Json::array();
  for (const auto& value : values) array.push_back(convert(value));
  return array;
}

/// A negative `indent` gives one line. Bytes that are not UTF-8 become U+FFFD.
inline std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace gpudibs
