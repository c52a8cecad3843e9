#pragma once

#include <sched.h>
#include <sys/types.h>

#include <cstdint>
#include <ctime>
#include <vector>

#include "core/file.h"

// What another process spends.
namespace fossilstat {

enum class Effort : uint8_t { Instructions, CpuNanoseconds };

// Instructions, where the processor's counters are open to us.
Effort best_effort_to_count();

// Counts for all the threads of a process.
class Meter {
 public:
  Meter(pid_t process, Effort effort);

  // So far, from any start.
  uint64_t count() const;
  uint64_t peak_memory_bytes() const;

 private:
  pid_t process_;
  clockid_t clock_{};
  std::vector<FileDescriptor> counters_;  // one for each thread that it had, which its new threads inherit
};

// While one exists, this thread and the processes that it starts stay on one core.
class OneCore {
 public:
  OneCore();
  OneCore(const OneCore&) = delete;
  OneCore& operator=(const OneCore&) = delete;
  ~OneCore() { sched_setaffinity(0, sizeof before_, &before_); }

 private:
  cpu_set_t before_{};
};

}  // namespace fossilstat
