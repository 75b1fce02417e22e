#pragma once

#include <initializer_list>
#include <optional>
#include <string>

#include "platform/file.hpp"

namespace gpudibs::platform {

/// A signal of this system. It converts to and from the number that shells and `Sweep::stop_signal` use.
enum class Signal : int {};  // NOLINT(readability-enum-initial-value)

extern const Signal hang_up_signal;
extern const Signal interrupt_signal;
extern const Signal terminate_signal;
extern const Signal kill_signal;
extern const Signal broken_pipe_signal;
extern const Signal child_signal;  ///< a child has ended
extern const Signal wake_signal;   ///< tells a supervisor to look at its job's record
/// By these our own processes ask a supervisor to send its job SIGINT or SIGTERM.
extern const Signal relayed_interrupt_signal;
extern const Signal relayed_terminate_signal;

void send_signal(int pid, Signal signal);

/// Such as `SIGSEGV`. Nothing for a number that is not one of the standard signals that end a process.
std::optional<std::string> signal_name(Signal signal);

/// As a shell reports a death by it, such as `Segmentation fault`.
std::string signal_description(Signal signal);

/// For the command alone, since the library installs no handler. From now on the first Ctrl-C or
/// request to terminate is only noted, and a second one ends the process. It also calls
/// `ignore_write_signals`.
void catch_stop_signals();

/// The number of the signal that was noted, or 0.
int caught_stop_signal();

/// From now on a closed pipe or a limit on file sizes makes a write fail, and no longer kills.
void ignore_write_signals();

/// For a helper: from now on these signals only become pending, and make the returned file ready.
File watch_signals(std::initializer_list<Signal> signals);

bool is_pending(Signal signal);

/// Makes a file from `watch_signals` wait for the next signal.
void clear_signals(const File& watch);

}  // namespace gpudibs::platform
