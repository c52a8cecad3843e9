#include "core/interrupt.h"

#include <array>
#include <atomic>
#include <csignal>

namespace fossilstat {
namespace {

constexpr std::array stop_signals = {SIGINT, SIGTERM, SIGHUP};

// A signal handler has nowhere else to write.
std::atomic<int> noted_signal = 0;

void note_signal(int number) { noted_signal = number; }

}  // namespace

InterruptGuard::InterruptGuard() {
  for (size_t i = 0; i < stop_signals.size(); ++i) {
    previous_[i] = std::signal(stop_signals[i], note_signal);
    if (previous_[i] == SIG_IGN) std::signal(stop_signals[i], SIG_IGN);  // as under nohup
  }
}

InterruptGuard::~InterruptGuard() {
  for (size_t i = 0; i < stop_signals.size(); ++i) std::signal(stop_signals[i], previous_[i]);
}

int pending_interrupt() { return noted_signal; }

void check_interrupt() {
  if (pending_interrupt() != 0) throw Interrupted("interrupted");
}

}  // namespace fossilstat
