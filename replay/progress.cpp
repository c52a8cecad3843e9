#include "replay/progress.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/terminal.h"
#include "core/text.h"

namespace fossilstat {
namespace {

// A line that fills the last column would wrap.
unsigned usable_columns() {
  const unsigned columns = terminal_width(stderr);
  return columns > 1 ? columns - 1 : 79;
}

void redraw_line(std::string_view line) { fmt::print(stderr, "\r{}\x1b[K", line); }

}  // namespace

std::string progress_line(const Progress& progress, unsigned width) {
  std::string figures = fmt::format(" {}/{}", progress.done, progress.total);
  if (progress.share > 0 && progress.seconds > 0) {
    const auto left = std::llround(progress.seconds * std::max(0.0, 1 / progress.share - 1));
    figures += fmt::format("  {:.0f}/s  {}:{:02} left", static_cast<double>(progress.done) / progress.seconds,
                           left / 60, left % 60);
  }
  if (progress.faults != 0) figures += fmt::format("  {} failed", progress.faults);
  if (!progress.status.empty()) figures += "  " + progress.status;

  const size_t room = width > figures.size() + 2 ? std::min<size_t>(width - figures.size() - 2, 40) : 0;
  const auto filled = static_cast<size_t>(std::clamp(progress.share, 0.0, 1.0) * static_cast<double>(room));
  return ("[" + std::string(filled, '=') + std::string(room - filled, ' ') + "]" + figures).substr(0, width);
}

ProgressBar::ProgressBar(bool wanted) : enabled_(wanted && is_terminal(stderr)) {}

void ProgressBar::show(Progress progress, const std::function<std::string()>& status) {
  progress.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  if (!enabled_ || progress.seconds - shown_at_ < 0.1) return;
  if (status) progress.status = status();
  redraw_line(progress_line(progress, usable_columns()));
  shown_ = true;
  shown_at_ = progress.seconds;
}

void ProgressBar::clear() {
  if (shown_) std::fputs("\r\x1b[K", stderr);
  shown_ = false;
}

StatusLine::StatusLine() : on_terminal_(is_terminal(stderr)) {}

StatusLine::~StatusLine() {
  if (on_terminal_) std::fputs("\r\x1b[K", stderr);
}

void StatusLine::show(std::string_view line) {
  const auto now = std::chrono::steady_clock::now();
  if (now - shown_at_ < std::chrono::milliseconds(on_terminal_ ? 100 : 15'000) || line.empty()) return;
  shown_at_ = now;
  on_terminal_ ? redraw_line(printable(line).substr(0, usable_columns())) : print_note(fmt::format("  {}", line));
}

}  // namespace fossilstat
