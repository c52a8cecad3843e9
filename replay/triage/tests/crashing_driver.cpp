// Stands for a driver with bugs. It is built optimised, once with debug information and once stripped. Tests find the
// lines of the faults by their comments.
#undef NDEBUG
#include <unistd.h>

#include <cassert>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <thread>
#include <vector>

namespace planted {
namespace {

volatile unsigned sink;
volatile bool forever = true;
unsigned* volatile nowhere;
void (*volatile no_function)();

[[gnu::noinline]] void check(unsigned number) {
  assert(number % 2 == 0);  // odd
  assert(number > 1000);    // even
}

[[gnu::always_inline]] inline void store_in(unsigned* place, unsigned number) {
  *place = number;  // store
}

[[gnu::noinline]] void misbehave(std::string_view fault, unsigned number);

[[gnu::noinline]] unsigned descend(unsigned depth);
[[gnu::noinline]] unsigned sink_further(unsigned depth) {
  volatile char room[200] = {};
  return forever ? descend(depth + 1) + room[depth % 200] : 0;
}
unsigned descend(unsigned depth) {
  char text[32];
  std::snprintf(text, sizeof text, "%u", depth);
  return forever ? sink_further(depth + 1) + text[0] : 0;
}

template <unsigned Step>
[[gnu::noinline]] void run_pass() {
  for (unsigned i = 0; i < 100'000; ++i) sink = sink + Step;
}

// Hardly any of its time is spent in the loop itself.
[[gnu::noinline]] void optimise(unsigned number) {
  while (forever) number % 2 == 0 ? run_pass<1>() : run_pass<2>();  // loop
}

[[gnu::noinline]] void validate(unsigned number) {
  std::fprintf(stderr, "NIR validation failed after pass_%u in ../src/nir.c:%u\n", number % 2, number);
  for (unsigned line = 0; line < number * 20'000; ++line) std::printf("\tinstruction %u\n", line);
  std::printf("the end\n");
  std::abort();
}

// As Mesa's threads, it starts with every signal blocked.
void on_thread(std::string_view fault, unsigned number) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &all);
  std::thread thread(misbehave, fault, number);
  pthread_sigmask(SIG_SETMASK, &all, nullptr);
  thread.join();
}

void misbehave(std::string_view fault, unsigned number) {
  if (fault.starts_with("thread-")) on_thread(fault.substr(7), number);
  if (fault == "assert") check(number);
  if (fault == "store") store_in(nowhere, number);
  if (fault == "copy") std::memcpy(nowhere, fault.data(), number + sink);  // copy
  if (fault == "call") no_function();                                      // call
  if (fault == "throw") sink = std::vector<unsigned>(sink).at(number);     // throw
  if (fault == "exit") std::exit(3);                                       // exit
  if (fault == "recurse") sink = descend(number);
  if (fault == "loop") optimise(number);
  if (fault == "sleep") sleep(1000);  // sleep
  if (fault == "validate") validate(number);
  while (fault == "flood") std::printf("%s %1000u\n", std::getenv("TEST_TOKEN"), number);
  if (fault == "complain")
    std::fprintf(stderr, "ACO ERROR:\n    In file /%u/aco.cpp:%u\n\tbad v%u\n", getpid(), number, number);
  sink = 0;
}

}  // namespace
}  // namespace planted

extern "C" void compile_badly(const char* fault, unsigned number) {
  planted::misbehave(fault, number);
  planted::sink = 0;
}
