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
extern const Signal child_signal;  ///< SIGCHLD
extern const Signal wake_signal;   ///< tells a supervisor to read its job's state file again
/// gpudibs sends these two signals to a supervisor, to have it send its job SIGINT or SIGTERM.
extern const Signal relayed_interrupt_signal;
extern const Signal relayed_terminate_signal;

void send_signal(int pid, Signal signal);

/// A signal's name, such as `SIGSEGV`. Nothing unless it is a standard signal that ends a process.
std::optional<std::string> signal_name(Signal signal);

/// The words in which a shell reports a death by this signal, such as `Segmentation fault`.
std::string signal_description(Signal signal);

/// Makes the first SIGINT or SIGTERM only set `caught_stop_signal()`; a second one ends the process. It also
/// calls `ignore_write_signals`. Only the command calls this, since the library installs no handler.
void catch_stop_signals();

/// The number of the signal that `catch_stop_signals` has caught, or 0.
int caught_stop_signal();

/// Ignores SIGPIPE and SIGXFSZ, so a closed pipe or a limit on file size only makes a write fail.
void ignore_write_signals();

/// Blocks these signals, and returns a file that becomes readable when one arrives. For helper processes.
File watch_signals(std::initializer_list<Signal> signals);

bool is_pending(Signal signal);

/// Discards the signals that a file from `watch_signals` has seen, so that it waits for the next.
void clear_signals(const File& watch);

}  // namespace gpudibs::platform
