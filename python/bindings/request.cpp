// Converts Python's keyword arguments to a Request and its Terms.

#include <nanobind/stl/tuple.h>

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/strings.hpp"
#include "bindings.hpp"

namespace gpudibs::python {
namespace {

using Type = RequestOption::Type;

std::string keyword_of(const RequestOption& option) {
  std::string keyword(option.name);
  std::ranges::replace(keyword, '-', '_');
  return keyword == "for" ? "for_" : keyword;  // Python reserves `for`
}

std::string_view annotation_of(Type type) {
  switch (type) {
    case Type::flag: return "bool";
    case Type::count: return "int | str | tuple[int, int]";
    case Type::integer: return "int";
    case Type::number: return "float";
    case Type::size: return "str | float";
    case Type::capability: return "str | float | tuple[int, int]";
    case Type::choice: return "Literal";
    case Type::text: return "str";
    case Type::gpus: return "str | int | Iterable[int | str]";
    case Type::paths: break;
  }
  return "Target | Iterable[Target]";
}

/// The text that joins the items of a Python tuple or list: the count (1, 3) is 1-3, and the capability (8,
/// 6) is 8.6.
const char* separator_of(Type type) {
  if (type == Type::count) return "-";
  return type == Type::capability ? "." : ",";
}

/// Turns a Python value into the text of an option, so that the command's own parser checks it.
std::string option_text(Type type, nb::handle value) {
  if (nb::isinstance<nb::str>(value)) return to_text(value);
  if (nb::isinstance<nb::bool_>(value)) return value.is(Py_True) ? "true" : "false";
  if (guarded([&] { return nb::isinstance<nb::iterable>(value); })) {
    std::vector<std::string> parts;
    for (const nb::handle part : to_list(value)) parts.push_back(to_text(part));
    return text::join(parts, separator_of(type));
  }
  double bytes = 0;
  const bool in_bytes =
      type == Type::size && nb::try_cast(value, bytes) && std::abs(bytes) < 0x1p63 && !Size(bytes).is_bare();
  return in_bytes ? std::to_string(static_cast<Bytes>(bytes)) + "B" : to_text(value);
}

void set_keyword(Request& request, const RequestOption& option, nb::handle value) {
  if (option.type != Type::paths) {
    set_option(request, option.name, option_text(option.type, value));
    return;
  }
  const nb::object encode = load_own_module("_target").attr("all_encoded");
  for (const nb::handle path : call_python(encode, value))
    set_option(request, option.name, to_path(nb::borrow<nb::bytes>(path)));
}

}  // namespace

Request to_request(const nb::dict& keywords) {
  const std::vector<RequestOption> options = request_options();
  Request request;
  for (const auto& item : keywords) {
    if (item.second.is_none()) continue;
    const std::string keyword = to_text(item.first);
    if (keyword == "n") throw InputError("n is not an option of a request", "There it is called count");
    const auto option = std::ranges::find_if(
        options, [&](const RequestOption& one) { return keyword_of(one) == keyword || one.name == keyword; });
    if (option == options.end()) throw InputError(keyword + " is not an option of a request");
    with_context(keyword, [&] { set_keyword(request, *option, item.second); });
  }
  return request;
}

std::optional<Seconds> to_duration(nb::handle given, const std::string& name) {
  if (given.is_none()) return std::nullopt;
  if (std::string text; nb::try_cast(given, text)) return parse_duration(text);
  if (nb::hasattr(given, "total_seconds")) return to_duration(call_python(given.attr("total_seconds")), name);
  const std::string requirement = name + " must be seconds, a timedelta or a string like '10m'";
  return Seconds(argument<double>(given, requirement.c_str()));
}

nb::object take(const nb::dict& keywords, const char* name) {
  return keywords.attr("pop")(name, nb::none());
}

Terms take_terms(const nb::dict& keywords) {
  return {
      .yield =
          argument<std::optional<bool>>(take(keywords, "yield_"), "yield_ must be a bool").value_or(false),
      .grace = to_duration(take(keywords, "grace"), "grace").value_or(Terms().grace),
      .time_limit = to_duration(take(keywords, "time_limit"), "time_limit"),
      .release_if_idle = to_duration(take(keywords, "release_if_idle"), "release_if_idle"),
      .label = argument<std::optional<std::string>>(take(keywords, "label"), "label must be a string")
                   .value_or("")};
}

void bind_request(nb::module_& module) {
  // scripts/write_generated.py writes the type stub and the manual's table of options from these rows.
  define(module, "request_options", [] {
    nb::list rows;
    for (const RequestOption& option : request_options()) {
      rows.append(nb::make_tuple(keyword_of(option), annotation_of(option.type),
                                 std::string(option.letter == '\0' ? 0 : 1, option.letter), option.name,
                                 option.placeholder, option.help));
    }
    return rows;
  });
}

}  // namespace gpudibs::python
