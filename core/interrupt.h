#pragma once

#include "core/error.h"

namespace fossilstat {

// The user asked us to stop. main ends the program by the same signal once everything has unwound.
class Interrupted : public Error {
 public:
  using Error::Error;
};

// While one exists, SIGINT, SIGTERM and SIGHUP are only noted, so that work can stop where it loses nothing.
// They may be nested.
class InterruptGuard {
 public:
  InterruptGuard();
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard();

 private:
  void (*previous_[3])(int) = {};
};

// The signal that was noted, or 0.
int pending_interrupt();
// Throws Interrupted if there is one.
void check_interrupt();

}  // namespace fossilstat
