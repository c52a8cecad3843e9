// All but install_stack_trap and the start of a thread runs in signal handlers, so it allocates nothing and keeps its
// state in globals.
#include "replay/triage/stack_trap.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

#include <array>
#include <atomic>
#include <charconv>
#include <climits>
#include <csetjmp>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <utility>

#include "replay/protocol.h"
#include "replay/triage/stack.h"

// A sanitizer that is linked in must see each thread start, and our pthread_create hides its own.
extern "C" [[gnu::weak]] decltype(pthread_create) __interceptor_pthread_create;

namespace fossilstat {
namespace {

constexpr std::array trapped_signals = {SIGSEGV, SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGTRAP, stack_request_signal};
constexpr size_t most_frames = 256;

struct LiveFrame {
  uintptr_t address;   // within the instruction that it is at
  uintptr_t function;  // where its function starts
  uintptr_t stack;     // its stack pointer
};

struct Trap {
  std::atomic<pid_t> worker = 0;  // a child that the driver forks has another id
  std::atomic<int> socket = -1;
  std::array<char, PATH_MAX> program{};
  uintptr_t exit_function = 0;
  std::array<struct sigaction, NSIG> earlier_actions{};

  std::atomic<pid_t> reporter = 0;  // the first thread to report; the rest of this is its own
  std::array<LiveFrame, most_frames> frames{};
  size_t frame_count = 0;
  bool past_handler = false;
  bool unwinding = false;
  sigjmp_buf bad_stack{};
  std::array<char, 64 << 10> message{};
  size_t message_size = sizeof(protocol::Length);
  std::array<char, most_frames> decoys{};  // see watch_returns
};
constinit Trap trap;

void add_word(std::string_view word, char end = ' ') {
  if (trap.message_size + word.size() >= trap.message.size()) return;
  trap.message_size += word.copy(&trap.message[trap.message_size], word.size());
  trap.message[trap.message_size++] = end;
}

void add_number(uint64_t number, int base, char end = ' ') {
  std::array<char, 20> digits{};
  add_word({digits.data(), std::to_chars(digits.begin(), digits.end(), number, base).ptr}, end);
}

void send_lines() {
  const size_t size = std::exchange(trap.message_size, sizeof(protocol::Length));
  const auto length = static_cast<protocol::Length>(size - sizeof(protocol::Length));
  std::memcpy(trap.message.data(), &length, sizeof length);
  send(trap.socket, trap.message.data(), size, MSG_NOSIGNAL);
}

_Unwind_Reason_Code note_frame(_Unwind_Context* context, void* /*unused*/) {
  int was_interrupted = 0;
  const uintptr_t next = _Unwind_GetIPInfo(context, &was_interrupted);
  trap.past_handler |= was_interrupted != 0 || _Unwind_GetRegionStart(context) == trap.exit_function;
  if (trap.past_handler && next != 0) {
    trap.frames[trap.frame_count++] = {next - (was_interrupted != 0 ? 0 : 1), _Unwind_GetRegionStart(context),
                                       _Unwind_GetCFA(context)};
  }
  return trap.frame_count == most_frames ? _URC_END_OF_STACK : _URC_NO_REASON;
}

// Starts where the signal came, or at exit(). Keeps the frames before the first that is too damaged to read.
void unwind() {
  trap.unwinding = true;
  if (sigsetjmp(trap.bad_stack, 1) == 0) _Unwind_Backtrace(note_frame, nullptr);
  trap.unwinding = false;
}

void send_stack(int signal, bool overflowed) {
  add_word(stack_message_start);
  add_number(signal, 10);
  add_word(overflowed ? "1" : "0", '\n');
  for (size_t i = 0; i < trap.frame_count; ++i) {
    const LiveFrame& frame = trap.frames[i];
    dl_find_object found{};
    if (_dl_find_object(reinterpret_cast<void*>(frame.address), &found) != 0) {
      add_word("0 0 ", '\n');
      continue;
    }
    const link_map& file = *found.dlfo_link_map;
    add_number(frame.address - file.l_addr, 16);
    add_number(frame.function - file.l_addr, 16);
    add_word(file.l_name[0] != '\0' ? file.l_name : trap.program.data(), '\n');
  }
  send_lines();
}

bool become_reporter() {
  pid_t nobody = 0;
  return trap.socket >= 0 && trap.worker == getpid() && trap.reporter.compare_exchange_strong(nobody, gettid());
}

#ifdef __x86_64__

greg_t* registers_in(void* context) { return static_cast<ucontext_t*>(context)->uc_mcontext.gregs; }

// A hang is in the innermost function that never returns, and no number of samples is sure to catch a loop outside
// its callees. So each return address is replaced with that of a byte of data, as a kernel's return probes do. To
// return there is a fault, which note_return reports and mends. The worker is about to be killed anyway.
[[gnu::no_sanitize_address]] void watch_returns() {
  for (size_t i = 1; i < trap.frame_count; ++i) {
    uintptr_t& slot = reinterpret_cast<uintptr_t*>(trap.frames[i].stack)[-1];
    if (slot == trap.frames[i].address + 1) slot = reinterpret_cast<uintptr_t>(&trap.decoys[i]);
  }
}

bool note_return(void* context) {
  greg_t& next = registers_in(context)[REG_RIP];
  const uintptr_t returned = next - reinterpret_cast<uintptr_t>(trap.decoys.data());
  if (returned >= trap.frame_count) return false;
  next = static_cast<greg_t>(trap.frames[returned].address + 1);
  add_word(return_message_start);
  add_number(returned, 10, '\n');
  send_lines();
  return true;
}

// After a call through a bad pointer there is no code to unwind from, but the caller's address tops the stack.
[[gnu::no_sanitize_address]] void unwind_from_fault(const siginfo_t& info, void* context) {
  greg_t* registers = registers_in(context);
  const greg_t next = registers[REG_RIP], stack = registers[REG_RSP];
  if (info.si_signo == SIGSEGV && info.si_code > 0 && reinterpret_cast<greg_t>(info.si_addr) == next) {
    registers[REG_RIP] = *reinterpret_cast<const greg_t*>(stack) - 1;
    registers[REG_RSP] += sizeof(greg_t);
  }
  unwind();
  registers[REG_RIP] = next;
  registers[REG_RSP] = stack;
}

#else

void watch_returns() {}
bool note_return(void* /*context*/) { return false; }
void unwind_from_fault(const siginfo_t& /*info*/, void* /*context*/) { unwind(); }

#endif

bool is_overflow(const siginfo_t& info) {
  constexpr uintptr_t nearby = 64 << 10;
  const auto address = reinterpret_cast<uintptr_t>(info.si_addr);
  return info.si_signo == SIGSEGV && info.si_code > 0 && trap.frame_count > 1 &&
         address + nearby > trap.frames[0].stack && address < trap.frames[1].stack;
}

void on_signal(int signal, siginfo_t* info, void* context) {
  const bool is_reporter = trap.reporter == gettid();
  if (is_reporter && trap.unwinding) siglongjmp(trap.bad_stack, 1);
  if (is_reporter && signal == SIGSEGV && note_return(context)) return;
  if (signal == stack_request_signal && info->si_code == SI_TKILL) {
    if (!become_reporter()) return;
    unwind();
    send_stack(0, false);
    return watch_returns();
  }

  if (become_reporter()) {
    unwind_from_fault(*info, context);
    send_stack(signal, is_overflow(*info));
  } else if (!is_reporter && trap.reporter != 0) {
    sleep(2);  // lets the thread that crashed first finish, and end the process
  }
  sigaction(signal, &trap.earlier_actions[signal], nullptr);
  // A faulting instruction runs again by itself.
  if (info->si_code <= 0 || signal == SIGTRAP || signal == SIGSYS) raise(signal);
}

void on_exit_call() {
  if (!become_reporter()) return;
  unwind();
  send_stack(0, false);
}

// Room for the handler when its thread's stack is full.
class SpareStack {
 public:
  SpareStack() {
    stack_t present{};
    if (sigaltstack(nullptr, &present) != 0 || (present.ss_flags & SS_DISABLE) == 0) return;
    memory_ = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    const stack_t spare{.ss_sp = memory_, .ss_size = size};
    if (memory_ != MAP_FAILED) sigaltstack(&spare, nullptr);
  }
  SpareStack(const SpareStack&) = delete;
  SpareStack& operator=(const SpareStack&) = delete;
  ~SpareStack() {
    const stack_t none{.ss_flags = SS_DISABLE};
    if (memory_ != MAP_FAILED && sigaltstack(&none, nullptr) == 0) munmap(memory_, size);
  }

 private:
  static constexpr size_t size = 256 << 10;
  void* memory_ = MAP_FAILED;
};

void prepare_thread() {
  thread_local const SpareStack spare;
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : trapped_signals) sigaddset(&signals, signal);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}

struct ThreadStart {
  void* (*function)(void*);
  void* argument;
};

void* run_thread(void* given) {
  const ThreadStart start = *std::unique_ptr<ThreadStart>(static_cast<ThreadStart*>(given));
  prepare_thread();
  return start.function(start.argument);
}

}  // namespace

void install_stack_trap() {
  if (readlink("/proc/self/exe", trap.program.data(), trap.program.size() - 1) < 0) trap.program[0] = '\0';
  trap.exit_function = reinterpret_cast<uintptr_t>(dlsym(RTLD_NEXT, "exit"));
  prepare_thread();
  struct sigaction action {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
  for (const int signal : trapped_signals) sigaction(signal, &action, &trap.earlier_actions[signal]);
  std::atexit(on_exit_call);
  trap.worker = getpid();
}

void send_stacks_to(int socket) { trap.socket = socket; }

}  // namespace fossilstat

extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*function)(void*),
                              void* argument) noexcept {
  using namespace fossilstat;
  auto* create = &__interceptor_pthread_create;
  if (create == nullptr) create = reinterpret_cast<decltype(create)>(dlsym(RTLD_NEXT, "pthread_create"));
  auto* start = trap.worker != 0 ? new (std::nothrow) ThreadStart{function, argument} : nullptr;
  if (start == nullptr) return create(thread, attributes, function, argument);
  const int error = create(thread, attributes, run_thread, start);
  if (error != 0) delete start;
  return error;
}
