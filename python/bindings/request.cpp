// Python's keywords, as a Request.

#include <algorithm>
#include <cmath>

#include "bindings.hpp"

namespace gpudibs::python {
namespace {

/// A Python value as the text of the option, so that the command's own parser judges it.
std::string option_text(std::string_view option, nb::handle value) {
  if (nb::isinstance<nb::str>(value)) return to_text(value);
  if (nb::isinstance<nb::bool_>(value)) return value.is(Py_True) ? "true" : "false";
  if (nb::isinstance<nb::iterable>(value)) {
    const char* separator = option == "count" ? "-" : ",";
    if (option == "min-capability") separator = ".";
    nb::list parts;
    for (const nb::handle part : value) parts.append(nb::str(part));
    return to_text(nb::str(separator).attr("join")(parts));
  }
  // A large number is bytes. A small one is more likely gigabytes, and is refused as any bare number is.
  const bool is_size = option == "mem" || option == "tolerate" || option == "min-total";
  double bytes = 0;
  const bool in_bytes =
      is_size && nb::try_cast(value, bytes) && (bytes == 0 || (bytes >= 1_MiB && std::isfinite(bytes)));
  return in_bytes ? to_text(nb::int_(value)) + "B" : to_text(value);
}

/// `for_`: one target, or several.
std::vector<std::string> to_binaries(nb::handle targets) {
  std::vector<std::string> paths;
  for (const nb::handle path : nb::module_::import_("gpudibs._target").attr("all_encoded")(targets))
    paths.push_back(to_path(nb::borrow<nb::bytes>(path)));
  return paths;
}

}  // namespace

Request to_request(const nb::dict& keywords) {
  Request request;
  for (const auto& [key, value] : keywords) {
    if (value.is_none()) continue;
    const std::string keyword = to_text(key);
    if (keyword == "for_") {
      request.binaries = to_binaries(value);
      continue;
    }
    std::string option = keyword;
    if (option == "n") throw InputError("n: in a request it is called count");
    std::ranges::replace(option, '_', '-');
    try {
      set_option(request, option, option_text(option, value));
    } catch (const InputError& error) {
      throw InputError(keyword + ": " + error.what());
    }
  }
  return request;
}

}  // namespace gpudibs::python
