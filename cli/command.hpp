#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "gpudibs/decision.hpp"
#include "gpudibs/probe.hpp"
#include "gpudibs/request.hpp"
#include "gpudibs/terms.hpp"

namespace gpudibs::cli {

inline constexpr int exit_yes = 0;
inline constexpr int exit_no = 1;
inline constexpr int exit_bad_input = 2;
inline constexpr int exit_broken_driver = 3;
inline constexpr int exit_not_granted = 124;
inline constexpr int exit_own_failure = 125;

struct Option {
  std::string_view name;
  std::string_view value;  ///< the value's name in help, or its choices joined by `|`; empty for a switch
  std::string_view help;
  char letter = '\0';
};

struct Subcommand;

/// A parsed command line.
struct Invocation {
  const Subcommand* command = nullptr;
  std::vector<std::pair<std::string_view, std::string>> given{};  ///< each option's long name and value
  std::vector<std::string> operands{};
  std::vector<std::string> job{};  ///< the words of the job's command, for `run`, `submit` and `sweep`

  [[nodiscard]] bool has(std::string_view option) const { return value(option).has_value(); }
  [[nodiscard]] std::optional<std::string> value(std::string_view option) const;
  [[nodiscard]] std::vector<std::string> values(std::string_view option) const;

  /// Parses an option's value, if the option was given. An InputError from `parse` gains the option's name.
  template <class Parse>
  auto parsed(std::string_view option, Parse parse) const -> std::optional<decltype(parse(""))> {
    const std::optional<std::string> text = value(option);
    if (!text) return std::nullopt;
    return with_context("--" + std::string(option), [&] { return parse(*text); });
  }

  [[nodiscard]] Request request() const;
  [[nodiscard]] Options options() const;

  /// How long to wait for GPUs, from --timeout or --no-wait. Absent if there is no limit.
  [[nodiscard]] std::optional<Seconds> timeout() const;

  [[nodiscard]] Terms terms() const;
  [[nodiscard]] Naming naming() const { return has("uuid") ? Naming::uuids : Naming::numbers_where_certain; }

  /// Throws InputError if both of these options were given.
  void refuse_together(std::string_view first, std::string_view second) const;

  /// Throws InputError if any operand was given.
  void refuse_operands() const;
};

/// Says why a program could not be started, and returns the exit code that a shell gives for that.
int cannot_run(const std::string& program, std::error_code error);

int parse_whole_number(std::string_view word);

/// What may follow a command's options.
enum class Takes : std::uint8_t {
  nothing,
  operands,
  job,              ///< a job's command, which begins at the first word that is not an option
  operands_or_job,  ///< operands, and a job's command after `--`
};

/// One command of `gpudibs`. Parsing, help, completions and the manual page all come from these.
struct Subcommand {
  std::string_view name;
  std::string_view synopsis{};
  std::string_view summary{};      ///< the command's line in `gpudibs --help`
  std::string_view description{};  ///< the paragraph in the command's own help; the summary if empty
  std::span<const Option> options{};
  std::string_view most_used{};  ///< the names of the options that help lists first, with blanks between
  bool takes_request = false;
  Takes takes = Takes::nothing;
  int (*run)(const Invocation&) = nullptr;
};

/// The commands that help lists under one heading.
struct Task {
  std::string_view heading;
  std::vector<const Subcommand*> commands;
};

std::vector<Task> tasks();

/// The commands that help and completions list: all but the internal ones, which people never type.
std::vector<const Subcommand*> listed_commands();
std::vector<const Subcommand*> hidden_commands();

std::vector<Option> request_flags();
std::span<const Option> common_options();
std::vector<Option> all_options(const Subcommand& command);

inline constexpr Option json_option{"json", "", "print JSON"};
inline constexpr Option python_option{"python", "PATH",
                                      "the Python whose packages to examine (default: the active one)"};
inline constexpr Option no_import_option{"no-import", "",
                                         "only predict whether packages load; run none of their code"};
inline constexpr Option watch_option{"watch", "", "keep refreshing; with --json, print a line each time",
                                     'w'};
inline constexpr Option timeout_option{"timeout", "T",
                                       "give up if not granted within T: 90, 30s, 10m or 1h30m"};
inline constexpr Option no_wait_option{"no-wait", "", "give up if not granted at once"};
inline constexpr Option label_option{"label", "TEXT", "name the claim, for `status` and for those who wait"};
inline constexpr Option yield_option{"yield", "", "use any free GPU, and be stopped when somebody needs it"};
inline constexpr Option time_limit_option{"time-limit", "T", "stop a job once it has run for so long"};
inline constexpr Option grace_option{
    "grace", "T", "the time from SIGTERM to SIGKILL when gpudibs stops the job (default 30s)"};
inline constexpr Option release_if_idle_option{
    "release-if-idle", "T", "end the claim, and kill nothing, once its GPUs have shown no work for T"};
inline constexpr Option after_option{"after", "ID",
                                     "wait for that job, and be cancelled if it does not succeed"};
inline constexpr Option after_any_option{"after-any", "ID", "wait for that job, however it ends"};
inline constexpr Option retries_option{"retries", "N", "run a failed job up to N more times"};
inline constexpr Option freeze_option{"freeze", "",
                                      "run a copy of the code as it is now, so that you can go on editing"};
inline constexpr Option notify_option{
    "notify", "COMMAND",
    "at the end, run this shell command, with JSON as its input and a line in $GPUDIBS_MESSAGE"};
inline constexpr Option sort_option{"sort", "NAME",
                                    "sort the table by this result, lowest first; -NAME for highest first"};
inline constexpr Option uuid_option{"uuid", "", "name the GPUs to the job by UUID"};
inline constexpr Option interval_option{"interval", "T", "the time between refreshes (default 1s)"};

}  // namespace gpudibs::cli
