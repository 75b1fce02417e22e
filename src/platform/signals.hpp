#pragma once

namespace gpudibs::platform {

/// A signal of this system. It converts to and from the number that shells and `Sweep::stop_signal` use.
enum class Signal : int {};  // NOLINT(readability-enum-initial-value)

extern const Signal terminate_signal;
extern const Signal kill_signal;

void send_signal(int pid, Signal signal);

/// For the command alone, since the library installs no handler. From now on the first Ctrl-C or
/// request to terminate is only noted, and a second one ends the process. A closed pipe or a limit on file
/// sizes makes a write fail, and no longer kills.
void catch_stop_signals();

/// The number of the signal that was noted, or 0.
int caught_stop_signal();

/// Makes this process outlive all the signals that `catch_stop_signals` deals with, and a hang-up.
void ignore_stop_signals();
void ignore_broken_pipes();

}  // namespace gpudibs::platform
