#include <new>

#include "commands.hpp"
#include "gpudibs/version.hpp"
#include "help.hpp"
#include "parse.hpp"
#include "platform/environment.hpp"
#include "platform/process.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

int dispatch(const Subcommand& command, std::vector<std::string> arguments) {
  const Invocation invocation = parse(command, std::move(arguments));
  if (invocation.has("help")) {
    print(help(command));
  } else if (invocation.has("version")) {
    print("gpudibs " + std::string(version));
  } else {
    return command.run(invocation);
  }
  return exit_yes;
}

/// True for `gpudibs run`, which exits with its job's status. The failures of gpudibs itself then use exit
/// codes that jobs seldom use, so that the two can be told apart.
bool exits_as_job = false;

int exit_code(ErrorKind kind) {
  if (exits_as_job) return kind == ErrorKind::timeout ? exit_not_granted : exit_own_failure;
  if (kind == ErrorKind::driver) return exit_broken_driver;
  return kind == ErrorKind::no_device || kind == ErrorKind::timeout ? exit_no : exit_bad_input;
}

/// Reports a failed allocation and exits without throwing, since unwinding can need memory too and would
/// abort.
[[noreturn]] void exit_out_of_memory() {
  static_cast<void>(platform::write_stream(Stream::err, "gpudibs: out of memory\n"));
  platform::exit_at_once(exit_code(ErrorKind::system));
}

int run_command_line(std::vector<std::string> arguments) {
  std::set_new_handler(exit_out_of_memory);
  try {
    const Subcommand& command = take_command(arguments);
    exits_as_job = &command == &run_command;
    return dispatch(command, std::move(arguments));
  } catch (const Error& error) {
    say(error.what());
    return exit_code(error.kind());
  } catch (const std::exception& error) {
    say(error.what());
    return exit_code(ErrorKind::system);
  }
}

}  // namespace
}  // namespace gpudibs::cli

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only from printing an error
  // Skipping the exit handlers loses no output, since all of it is written unbuffered.
  gpudibs::platform::exit_at_once(
      gpudibs::cli::run_command_line(gpudibs::platform::program_arguments(argc, argv)));
}
