#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "compiler/builtin/backend/backend.h"
#include "core/tests/support.h"

namespace fossilstat::builtin::backend {

inline constexpr unsigned wave_size = wave64.wave_size;  // of the kernels below

struct TestOptions {
  std::vector<std::string_view> disabled;
  uint16_t sgpr_limit = 0, vgpr_limit = 0;
};

// Without indentation or empty lines, so that a test can lay its text out freely.
std::string plain(std::string_view text);

// Parses the program and runs the passes from `first` to `last`, with the validator after each.
mir::Program run_passes(std::string_view text, std::string_view first, std::string_view last,
                        const TestOptions& options = {});
std::string after(std::string_view pass, std::string_view text, const TestOptions& options = {});

// Both start from structured code.
Binary compile(std::string_view text, const TestOptions& options = {});
std::string assembly(std::string_view text, const TestOptions& options = {});

uint64_t statistic(const Binary& binary, std::string_view name);

// A compute shader around `body`, which makes %99 of its lane's number in %1 and of the number 3 in %2. %3 describes
// the buffer that gets the results, and %4 is the lane's offset there.
std::string kernel(std::string_view body, unsigned lanes = wave_size);

// What each of the wave's lanes stores, in the emulator. Those that store nothing give `untouched`.
inline constexpr uint32_t untouched = 0xabababab;
std::vector<uint32_t> execute(const Binary& binary, unsigned lanes = wave_size);

// Executes the kernel with a full wave and a partial one, with each optional pass off, and with tiny register files.
void expect_results(std::string_view body, const std::function<uint32_t(uint32_t lane, uint32_t lanes)>& expected);

#define EXPECT_TEXT(actual, expected) EXPECT_EQ(plain(actual), plain(expected))
#define EXPECT_UNCHANGED(pass, text) EXPECT_TEXT(after(pass, text), after(pass, text, {.disabled = {pass}}))

}  // namespace fossilstat::builtin::backend
