#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace fossilstat {

struct Progress {
  uint64_t done = 0;
  uint64_t total = 0;
  uint64_t faults = 0;
  double share = 0;  // of the estimated work that is done
  double seconds = 0;
  std::string status;  // anything more to say
};

// "[=====>    ] 120/2400  310/s  0:07 left", at most `width` wide.
std::string progress_line(const Progress& progress, unsigned width);

// Keeps that line on standard error, if it is a terminal, and takes it away at the end.
class ProgressBar {
 public:
  explicit ProgressBar(bool wanted);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  // Fills in `seconds` and `status`.
  void show(Progress progress, const std::function<std::string()>& status = {});
  void clear();

 private:
  bool enabled_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double shown_at_ = 0;
};

// The latest news of work whose end is unknown: in place on a terminal, and now and then in a log.
class StatusLine {
 public:
  StatusLine();
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine();

  void show(std::string_view line);

 private:
  bool on_terminal_;
  std::chrono::steady_clock::time_point shown_at_ = std::chrono::steady_clock::now();
};

}  // namespace fossilstat
