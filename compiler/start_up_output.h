#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <exception>

namespace fossilstat {

// A worker's output counts as its present pipeline's. What is printed while one of these exists is taken back, so that
// a driver's greeting for a new device is not charged to whichever pipeline needed it first. A crash or an exception
// leaves it in place, as it may say why.
class StartUpOutput {
 public:
  StartUpOutput() {
    std::fflush(stdout);
    start_ = lseek(STDERR_FILENO, 0, SEEK_CUR);
  }
  StartUpOutput(const StartUpOutput&) = delete;
  StartUpOutput& operator=(const StartUpOutput&) = delete;
  ~StartUpOutput() {
    std::fflush(stdout);
    struct stat status {};
    // A file that has a name is somebody's log.
    const bool is_in_memory = fstat(STDERR_FILENO, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 0;
    if (is_in_memory && std::uncaught_exceptions() == 0 && ftruncate(STDERR_FILENO, start_) == 0)
      lseek(STDERR_FILENO, start_, SEEK_SET);
  }

 private:
  off_t start_ = 0;
};

}  // namespace fossilstat
