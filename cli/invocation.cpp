#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "command.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {

std::vector<std::string> Invocation::values(std::string_view option) const {
  std::vector<std::string> found;
  for (const auto& [name, text] : given) {
    if (name == option) found.push_back(text);
  }
  return found;
}

std::optional<std::string> Invocation::value(std::string_view option) const {
  const std::vector<std::string> found = values(option);
  return found.empty() ? std::nullopt : std::optional(found.back());
}

Request Invocation::request() const {
  Request request;
  const std::vector<RequestOption> known = request_options();
  for (const auto& option : given) {
    if (std::ranges::count(known, option.first, &RequestOption::name) == 0) continue;
    with_context(text::format("--{}", option.first),
                 [&] { set_option(request, option.first, option.second); });
  }
  return request;
}

Options Invocation::options() const {
  refuse_together("demo", "from");
  return {.from = has("demo") ? std::string(demo_machine) : value("from"),
          .on_wait = say,
          .python = value("python"),
          .no_import = has("no-import")};
}

std::optional<Seconds> Invocation::timeout() const {
  refuse_together("timeout", "no-wait");
  return has("no-wait") ? Seconds(0) : parsed("timeout", parse_duration);
}

Terms Invocation::terms() const {
  return {.yield = has("yield"),
          .grace = parsed("grace", parse_duration).value_or(Terms().grace),
          .time_limit = parsed("time-limit", parse_duration),
          .release_if_idle = parsed("release-if-idle", parse_duration),
          .label = value("label").value_or("")};
}

void Invocation::refuse_together(std::string_view first, std::string_view second) const {
  if (has(first) && has(second)) throw InputError(text::format("give --{} or --{}, not both", first, second));
}

void Invocation::refuse_operands() const {
  if (operands.empty()) return;
  throw InputError(text::format("{} takes no argument {}", command->name, text::quote(operands.front())),
                   text::format("See `gpudibs {} --help`", command->name));
}

int parse_whole_number(std::string_view word) {
  if (const std::optional<int> number = text::to_integer(word)) return *number;
  throw InputError(text::quote(word) + " is not a whole number");
}

}  // namespace gpudibs::cli
