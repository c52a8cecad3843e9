#include "replay/meter.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <fstream>

#include "core/error.h"

namespace fossilstat {
namespace {

// Outside the kernel, which is all that an ordinary user may count.
FileDescriptor open_instruction_counter(pid_t thread) {
  perf_event_attr event{};
  event.size = sizeof event;
  event.type = PERF_TYPE_HARDWARE;
  event.config = PERF_COUNT_HW_INSTRUCTIONS;
  event.inherit = 1;
  event.pinned = 1;  // or it might take turns with other counters
  event.exclude_kernel = 1;
  event.exclude_hv = 1;
  return FileDescriptor(static_cast<int>(syscall(SYS_perf_event_open, &event, thread, -1, -1, PERF_FLAG_FD_CLOEXEC)));
}

uint64_t read_counter(const FileDescriptor& counter) {
  uint64_t count = 0;
  return read(counter.get(), &count, sizeof count) == sizeof count ? count : 0;
}

}  // namespace

Effort best_effort_to_count() {
  // A virtual machine may offer a counter that never moves, and a hybrid processor one that is for its other cores.
  const FileDescriptor counter = open_instruction_counter(0);
  const uint64_t first = read_counter(counter);
  return read_counter(counter) > first ? Effort::Instructions : Effort::CpuNanoseconds;
}

Meter::Meter(pid_t process, Effort effort) : process_(process) {
  if (clock_getcpuclockid(process, &clock_) != 0) throw Error("cannot read a worker's CPU time");
  if (effort != Effort::Instructions) return;
  for (const Path& thread : std::filesystem::directory_iterator(fmt::format("/proc/{}/task", process))) {
    if (counters_.emplace_back(open_instruction_counter(std::stoi(thread.filename()))).get() < 0)
      throw_system_error("cannot count a worker's instructions");
  }
}

uint64_t Meter::count() const {
  uint64_t sum = 0;
  for (const FileDescriptor& counter : counters_) sum += read_counter(counter);
  if (!counters_.empty()) return sum;
  timespec time{};
  if (clock_gettime(clock_, &time) != 0) throw_system_error("cannot read a worker's CPU time");
  return time.tv_sec * uint64_t{1'000'000'000} + time.tv_nsec;
}

uint64_t Meter::peak_memory_bytes() const {
  std::ifstream status(fmt::format("/proc/{}/status", process_));
  uint64_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  return kibibytes << 10;
}

OneCore::OneCore() {
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  if (sched_getaffinity(0, sizeof before_, &before_) != 0 || sched_setaffinity(0, sizeof one, &one) != 0)
    throw_system_error("cannot keep to one core");
}

}  // namespace fossilstat
