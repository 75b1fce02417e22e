#include <unistd.h>

#include <new>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "commands.hpp"
#include "gpudibs/version.hpp"
#include "help.hpp"
#include "parse.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

int dispatch(const Command& command, std::vector<std::string> arguments) {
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

int answer(std::vector<std::string> arguments) {
  bool becomes_job = false;
  // A command that exits as its job does keeps clear of the codes that jobs use.
  const auto fail = [&](const char* message, int code) {
    say(message);
    return becomes_job ? exit_own_failure : code;
  };
  try {
    const Command& command = take_command(arguments);
    becomes_job = command.takes == Takes::job;
    return dispatch(command, std::move(arguments));
  } catch (const WaitTimeout& error) {
    say(error.what());
    return becomes_job ? exit_not_granted : exit_no;
  } catch (const NoDeviceError& error) {
    return fail(error.what(), exit_no);
  } catch (const DriverError& error) {
    return fail(error.what(), exit_broken_driver);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", exit_bad_input);
  } catch (const std::exception& error) {
    return fail(error.what(), exit_bad_input);
  }
}

}  // namespace
}  // namespace gpudibs::cli

int main(int argc, char** argv) {
#ifdef __GLIBC__
  ::mallopt(M_ARENA_MAX, 1);  // a heap of its own for the driver's thread costs more than that thread's work
#endif
  // Output is flushed as it is written. Exit handlers are skipped, since those of a hung driver hang too.
  ::_exit(gpudibs::cli::answer({argv + (argc > 0 ? 1 : 0), argv + argc}));
}
