#pragma once

#include <string>
#include <string_view>

namespace fossilstat {

// What a compiler said about why it gave up.
struct LastWords {
  std::string message;  // one line, with no folder in it; empty when it said nothing that we know
  std::string file;     // where it said that it was, if it did
  int line = 0;
};

// Knows the C library's assertions, Rust's panics, sanitizers' summaries, and lines such as "NIR validation failed
// after nir_opt_algebraic" and "LLVM ERROR: ...".
LastWords last_words_in(std::string_view output);

}  // namespace fossilstat
