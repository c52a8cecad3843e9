#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string_view>
#include <utility>

namespace fossilstat {

// The job cannot be done. The message names the file, pipeline or pass, and what the user can do.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::vformat(format, fmt::make_format_args(args...))) {}
};

// The next three cost one pipeline, and their message is its reason. Summaries count equal reasons, so a reason
// names the cause and leaves out the pipeline's hash.

// The pipeline is valid, but needs something that this compiler or device lacks.
class Unsupported : public Error {
 public:
  using Error::Error;
};

// The capture is unreadable or incomplete.
class Damaged : public Error {
 public:
  using Error::Error;
};

// The compiler rejected the pipeline or found a fault in itself.
class CompileError : public Error {
 public:
  using Error::Error;
};

// Throws Error("<what>: <errno as text>").
[[noreturn]] void throw_system_error(std::string_view what);

}  // namespace fossilstat
