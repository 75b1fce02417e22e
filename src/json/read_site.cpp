#include "json/read_site.hpp"

#include <set>

#include "base/errors.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "gpudibs/request.hpp"
#include "json/writer.hpp"
#include "model/saved_machine.hpp"

namespace gpudibs::json {
namespace {

InputError must_be(std::string_view expected, const Json& value) {
  return InputError{text::format("it must be {}, not {}", expected, text::quote(dump(value, -1)))};
}

Seconds site_duration(const Json& value) {
  if (!value.is_string() && !value.is_number()) throw must_be("a time such as \"8h\"", value);
  const Seconds time = parse_duration(value.is_string() ? value.get<std::string>() : value.dump());
  if (time.count() == 0 || time > std::chrono::days(365)) throw must_be("above 0, and a year at most", value);
  return time;
}

void read_reserved(Site& site, const Json& value) {
  if (!value.is_object()) throw must_be(R"(an object such as {"0": "out for repair"})", value);
  for (const auto& [name, reason] : value.items()) {
    if (!reason.is_string()) throw must_be("a reason in quotes for each GPU", reason);
    Request named;
    set_option(named, "only", name);
    for (const std::string& entry : named.only)
      site.reserved.emplace_back(entry, text::printable(reason.get<std::string>()));
  }
}

void read_rule(Site& site, const std::string& key, const Json& value) {
  if (key == "reserved") {
    read_reserved(site, value);
  } else if (key == "max_gpus_per_user") {
    if (!value.is_number_unsigned() || value == 0 || value > 1'000'000)
      throw must_be("a whole number from 1", value);
    site.max_gpus_per_user = value.get<int>();
  } else if (key == "max_hold") {
    site.max_hold = site_duration(value);
  } else if (key == "release_if_idle") {
    site.release_if_idle = site_duration(value);
  } else if (key == "usage_log") {
    if (!value.is_string() || !value.get<std::string>().starts_with('/'))
      throw must_be("an absolute path", value);
    site.usage_log = value.get<std::string>();
  } else {
    throw InputError("there is no such key",
                     "The keys are reserved, max_gpus_per_user, max_hold, release_if_idle and usage_log");
  }
}

Json parse_site(std::string_view content) {
  std::set<std::pair<int, std::string>> keys;
  const auto check = [&](int depth, Json::parse_event_t event, Json& value) {
    check_depth(depth);
    if (event == Json::parse_event_t::key &&
        !keys.emplace(depth, text::lower(value.get<std::string>())).second)
      throw InputError(text::quote(value.get<std::string>()) + " is given twice");
    return true;
  };
  try {
    // The text is wrapped in a list, so that a file with nothing but comments is valid.
    return Json::parse(text::format("[{}\n]", content), check, true, true);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw InputError("it is not JSON: " +
                     text::shorten(text::printable(message.substr(message.find(' ') + 1)), 200));
  }
}

}  // namespace

Site read_site(std::string_view content) {
  const Json all = parse_site(content);
  Site site;
  if (all.empty()) return site;
  if (all.size() > 1 || !all.front().is_object()) throw InputError("it must be one JSON object");
  for (const auto& rule : all.front().items())
    with_context(text::printable(rule.key()),
                 [&] { read_rule(site, text::lower(rule.key()), rule.value()); });
  return site;
}

}  // namespace gpudibs::json
