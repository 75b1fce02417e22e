#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/names.hpp"
#include "gpudibs/errors.hpp"
#include "gpudibs/units.hpp"
#include "json/writer.hpp"

// JSON for our own stored values, in both directions, from one description of each. A struct is described by
// `fields_of(value, field)`, which calls `field(key, member)` for each member, and an enum by
// `names_of`. A member that has its default value is left out, and a key that is not known is skipped.
namespace gpudibs::json {

/// Converts a value to and from its stored JSON. Specialise it for a struct that has no `fields_of`.
template <class Value>
struct Codec {
  static Json encode(const Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
      return value;
    } else if constexpr (std::is_enum_v<Value>) {
      return names_of<Value>.of(value);
    } else {
      static const Json defaults = encode_fields({});
      const Json all = encode_fields(value);
      Json json = Json::object();
      for (const auto& [key, member] : all.items()) {
        if (member != defaults[key]) json[key] = member;
      }
      return json;
    }
  }

  static Value decode(const Json& json) {
    Value value{};
    if constexpr (std::is_arithmetic_v<Value>) {
      json.get_to(value);
    } else if constexpr (std::is_enum_v<Value>) {
      value = names_of<Value>.parse(json.get<std::string>());
    } else {
      if (!json.is_object()) throw InputError("an object is missing");
      fields_of(value, [&]<class Member>(const char* key, Member& member) {
        if (json.contains(key) && !json[key].is_null()) member = Codec<Member>::decode(json[key]);
      });
    }
    return value;
  }

 private:
  static Json encode_fields(Value value) {
    Json json;
    fields_of(value, [&]<class Member>(const char* key, Member& member) {
      json[key] = Codec<Member>::encode(member);
    });
    return json;
  }
};

/// A path or an argument need not be UTF-8. One that is not becomes `{"hex": "..."}`.
template <>
struct Codec<std::string> {
  static Json encode(const std::string& text);
  static std::string decode(const Json& json);
};

template <>
struct Codec<Seconds> {
  static Json encode(Seconds time) { return time.count(); }
  static Seconds decode(const Json& json) { return Seconds(std::clamp(json.get<double>(), 0.0, 4e9)); }
};

/// A time is stored in Unix seconds, to the microsecond.
template <>
struct Codec<Time> {
  static Json encode(Time time) {
    return Seconds(std::chrono::round<std::chrono::microseconds>(time).time_since_epoch()).count();
  }
  static Time decode(const Json& json) {
    return Time(std::chrono::round<std::chrono::microseconds>(Codec<Seconds>::decode(json)));
  }
};

template <class Value>
struct Codec<std::optional<Value>> {
  static Json encode(const std::optional<Value>& value) {
    return value ? Codec<Value>::encode(*value) : Json();
  }
  static std::optional<Value> decode(const Json& json) { return Codec<Value>::decode(json); }
};

template <class Value>
struct Codec<std::vector<Value>> {
  static Json encode(const std::vector<Value>& values) { return json_list(values, Codec<Value>::encode); }
  static std::vector<Value> decode(const Json& json) {
    std::vector<Value> values;
    for (const Json& one : json) values.push_back(Codec<Value>::decode(one));
    return values;
  }
};

template <>
struct Codec<std::pair<std::string, std::string>> {
  using Pair = std::pair<std::string, std::string>;
  using Text = Codec<std::string>;
  static Json encode(const Pair& pair) {
    return Json::array({Text::encode(pair.first), Text::encode(pair.second)});
  }
  static Pair decode(const Json& json) { return {Text::decode(json.at(0)), Text::decode(json.at(1))}; }
};

}  // namespace gpudibs::json
