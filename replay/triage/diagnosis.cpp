#include "replay/triage/diagnosis.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <span>

#include "core/file.h"
#include "core/text.h"
#include "replay/triage/last_words.h"
#include "replay/triage/stack_trap.h"

namespace fossilstat {
namespace {

constexpr std::string_view backtrace_heading = "-- backtrace --\n";
constexpr size_t most_backtrace_lines = 40;

// One function of a stack. An inlined one shares its frame with its caller.
struct Call {
  const StackFrame* frame;
  const SourcePlace* place;
};
using Calls = std::vector<Call>;

std::string file_name_in(const std::string& path) { return Path(path).filename(); }

// A crash in memcpy, abort or std::vector is its caller's.
bool is_runtime(const Call& call) {
  constexpr std::array libraries = {"libc.so",     "libm.so",   "libstdc++.",  "libc++",       "libgcc_s.",
                                    "libpthread.", "ld-linux",  "linux-vdso",  "libjemalloc.", "libasan.",
                                    "libtsan.",    "libubsan.", "libclang_rt."};
  constexpr std::array functions = {"std::",  "__gnu_cxx::", "core::",         "rust_",           "__asan",
                                    "__tsan", "__sanitizer", "__interceptor_", "___interceptor_", "_start"};
  constexpr std::array folders = {"/usr/include/", "/include/c++/", "/compiler-rt/", "/libsanitizer/", "/rustc/"};
  const std::string library = file_name_in(call.frame->file);
  const SourcePlace& place = *call.place;
  return library.empty() || std::ranges::any_of(libraries, [&](auto start) { return library.starts_with(start); }) ||
         std::ranges::any_of(functions, [&](auto start) { return place.function.starts_with(start); }) ||
         std::ranges::any_of(folders, [&](auto part) { return place.file.find(part) != std::string::npos; });
}

Calls calls_in(std::span<const StackFrame> frames, Symbols& symbols) {
  Calls calls;
  for (const StackFrame& frame : frames) {
    for (const SourcePlace& place : symbols.at(frame.file, frame.address)) calls.push_back({&frame, &place});
  }
  return calls;
}

// The innermost of the compiler's own. Where its library has lines, a function without them was linked in.
Calls::const_iterator first_own(const Calls& calls) {
  const auto first = std::ranges::find_if_not(calls, is_runtime);
  const auto with_line = std::find_if(first, calls.end(), [&](const Call& call) {
    return call.frame->file != first->frame->file || (call.place->line != 0 && !is_runtime(call));
  });
  return with_line != calls.end() && with_line->frame->file == first->frame->file ? with_line : first;
}

bool is_in_program(const Call& call) { return file_name_in(call.frame->file).find(".so") == std::string::npos; }

// A copy of the worker's program may have any name.
std::string offset_text(const Call& call, uint64_t address) {
  if (call.frame->file.empty()) return "an unknown address";
  return fmt::format("{}+{:#x}", is_in_program(call) ? "program" : file_name_in(call.frame->file), address);
}

std::string location_of(const Call& call) {
  const SourcePlace& place = *call.place;
  return place.line != 0 ? fmt::format("{}:{}", place.file, place.line) : offset_text(call, call.frame->address);
}

// The function whose frame it is. That does not depend on which of its instructions the stack was taken at.
std::string owner_of(const Call& call, Symbols& symbols) {
  const std::string& name = symbols.at(call.frame->file, call.frame->address).back().function;
  return name.empty() ? offset_text(call, call.frame->function) : name;
}

void add_backtrace(Outcome& outcome, const Calls& calls, Calls::const_iterator blamed) {
  // What calls a driver is the worker and the C library.
  const bool is_drivers = blamed != calls.end() && !is_in_program(*blamed);
  auto end = calls.end();
  while (end != calls.begin() && (is_runtime(end[-1]) || (is_drivers && is_in_program(end[-1])))) --end;
  if (end == calls.begin()) return;

  outcome.detail += fmt::format("{}{}", outcome.detail.empty() ? "" : "\n", backtrace_heading);
  auto call = std::ranges::find_if(calls, [](const Call& each) { return !each.frame->file.empty(); });
  for (size_t count = 0; call < end && count < most_backtrace_lines; ++call, ++count) {
    const BacktraceLine line{call->place->function, location_of(*call)};
    outcome.detail += fmt::format("{} {}\n", call == blamed ? '>' : ' ', printable(line.text()));
  }
  outcome.detail.pop_back();
}

// A stack runs out in any function of a recursion, or in one that they call. The first by name stands for them all.
Calls::const_iterator recursing_call(const Calls& calls, const Stack& stack, Symbols& symbols) {
  constexpr ptrdiff_t fewest_repeats = 8;
  const auto rank = [&](const Call& call) {
    const bool repeats = !is_runtime(call) && std::ranges::count(stack.frames, *call.frame) >= fewest_repeats;
    return std::pair(!repeats, repeats ? owner_of(call, symbols) : "");
  };
  const auto best = std::ranges::min_element(calls, {}, rank);
  return best == calls.end() || rank(*best).first ? first_own(calls) : best;
}

void diagnose_overflow(Outcome& outcome, Calls calls, const Stack& stack, Symbols& symbols) {
  outcome.reason += ": stack overflow";
  calls.erase(calls.begin(), recursing_call(calls, stack, symbols));
  if (!calls.empty()) outcome.reason += " in " + owner_of(calls[0], symbols);
  add_backtrace(outcome, calls, calls.begin());
}

}  // namespace

void diagnose_crash(Outcome& outcome, const Stack& stack, Symbols& symbols) {
  // A sanitizer turns the signal into an exit status.
  if (stack.signal != 0) outcome.reason = describe_signal(stack.signal);
  const Calls calls = calls_in(stack.frames, symbols);
  if (stack.overflowed) return diagnose_overflow(outcome, calls, stack, symbols);

  const bool gave_up = outcome.reason == describe_signal(SIGABRT) || !outcome.reason.starts_with("SIG");
  const LastWords words = gave_up ? last_words_in(outcome.detail) : LastWords();
  if (!words.message.empty()) outcome.reason += ": " + words.message;

  // A compiler may merge the calls that several assertions make, so the line in the message is the surer one.
  const StackFrame in_library{.file = "driver"};
  const SourcePlace named{.file = words.file, .line = words.line};
  const bool says_where = words.line != 0 && !is_runtime({&in_library, &named});
  const auto blamed = first_own(calls);
  if (says_where) {
    outcome.reason += fmt::format(" at {}:{}", file_name_in(words.file), words.line);
  } else if (blamed != calls.end() && (words.message.empty() || words.line != 0)) {
    if (!blamed->place->function.empty()) outcome.reason += " in " + blamed->place->function;
    outcome.reason += " at " + file_name_in(location_of(*blamed));
  }
  add_backtrace(outcome, calls, blamed);
}

void diagnose_hang(Outcome& outcome, const Stack& stack, Symbols& symbols) {
  const Calls calls = calls_in(std::span(stack.frames).subspan(std::min(stack.returned, stack.frames.size())), symbols);
  auto blamed = first_own(calls);
  if (blamed == calls.end()) return;
  if (returns_are_watched) outcome.reason += " in " + owner_of(*blamed, symbols);
  // The loop is seldom in a helper that was inlined from a header.
  const auto is_header = [](const Call& call) { return Path(call.place->file).extension().native().starts_with(".h"); };
  while (blamed + 1 != calls.end() && blamed[1].frame == blamed->frame && is_header(*blamed)) ++blamed;
  add_backtrace(outcome, calls, blamed);
}

std::string BacktraceLine::text() const { return function.empty() ? location : function + " at " + location; }

Evidence evidence_in(std::string_view detail) {
  constexpr std::string_view separator = " at ";
  const size_t heading = detail.rfind(backtrace_heading);
  if (heading == std::string_view::npos) return {detail};
  Evidence evidence{detail.substr(0, std::max<size_t>(heading, 1) - 1)};
  for (const std::string_view line : split(detail.substr(heading + backtrace_heading.size()), '\n')) {
    if (!line.starts_with("  ") && !line.starts_with("> ")) return {detail};
    const std::string text(line.substr(2));
    const size_t at = text.find(separator);
    const bool is_named = at != std::string::npos;
    evidence.backtrace.push_back(
        {is_named ? text.substr(0, at) : "", text.substr(is_named ? at + separator.size() : 0), line[0] == '>'});
  }
  return evidence;
}

}  // namespace fossilstat
