#pragma once

#include <csignal>

// The worker's half of a backtrace. It sends bare addresses, which costs microseconds, and the parent names them.
namespace fossilstat {

// Sent to a thread, it asks for that thread's stack. Mesa's threads block all signals but this and SIGSEGV.
inline constexpr int stack_request_signal = SIGSYS;

// Whether a worker also tells which frames of a requested stack return afterwards.
#ifdef __x86_64__
inline constexpr bool returns_are_watched = true;
#else
inline constexpr bool returns_are_watched = false;
#endif

// Catches crashes, exit() and stack requests, in this thread and in all that start later. A crash then goes on to
// whoever handled it before, such as a sanitizer. A process may call this once.
void install_stack_trap();

// From now on, stacks go to this socket as the messages of replay/triage/stack.h. -1 stops them.
void send_stacks_to(int socket);

}  // namespace fossilstat
