#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// What a worker says of its stack as it dies, or when it is asked. The messages are text, and no Answer starts as
// they do:
//
//   stack SIGNAL OVERFLOWED           and then, from the innermost frame, a line "ADDRESS FUNCTION FILE" for each
//   returned COUNT                    that many frames of the stack have returned since
namespace fossilstat {

inline constexpr std::string_view stack_message_start = "stack";
inline constexpr std::string_view return_message_start = "returned";

struct StackFrame {
  std::string file;       // the library or program; empty for code that is in neither
  uint64_t address = 0;   // as that file numbers it
  uint64_t function = 0;  // likewise, the start of the function

  bool operator==(const StackFrame&) const = default;
};

struct Stack {
  int signal = 0;  // 0 for a call of exit(), and for a stack that was asked for
  bool overflowed = false;
  std::vector<StackFrame> frames;
  size_t returned = 0;

  // False for a message of another kind.
  bool take(std::string_view message);
};

// "SIGSEGV (Segmentation fault)"
std::string describe_signal(int signal);

}  // namespace fossilstat
