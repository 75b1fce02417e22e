// Sizes, times, capabilities, and the values of a request's options.

#include "gpudibs/request.hpp"
#include "gpudibs/units.hpp"
#include "machines.hpp"
#include "target.hpp"

void gpudibs::fuzz(std::string_view input) {
  unless_refused([&] { require(!format_size(parse_size(input).of(80_GiB).value_or(0)).empty()); });
  unless_refused([&] {
    require(parse_duration(input).count() >= 0 && !format_duration(parse_duration(input)).empty());
  });
  unless_refused(
      [&] { require(parse_capability(to_string(parse_capability(input))) == parse_capability(input)); });
  static const Machine machine = machine_using({0, 10_GiB, 79_GiB});
  for (const RequestOption& option : request_options()) {
    if (option.type == RequestOption::Type::paths) continue;
    unless_refused([&] {
      Request request;
      set_option(request, option.name, input);
      require(!explain(select(machine, request)).empty());
    });
  }
}
