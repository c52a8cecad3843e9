#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/file.h"
#include "core/process.h"

namespace fossilstat {

Path source_folder();
Path build_folder();

// $FOSSILSTAT_REFERENCE, or `shared` beside the checkout: captures and what other tools print for them.
Path reference_folder();

#define SKIP_WITHOUT_REFERENCE()                                  \
  if (!std::filesystem::exists(::fossilstat::reference_folder())) \
  GTEST_SKIP() << "no reference material; set FOSSILSTAT_REFERENCE to run this test"

// The message of the exception that `action` throws, or "no error".
std::string error_of(const std::function<void()>& action);

#define EXPECT_CONTAINS(text, part) EXPECT_PRED_FORMAT2(::testing::IsSubstring, std::string(part), std::string(text))
#define EXPECT_LACKS(text, part) EXPECT_PRED_FORMAT2(::testing::IsNotSubstring, std::string(part), std::string(text))

// Runs the built program in `folder`, where its default database then lies.
CommandResult run_fossilstat(const Path& folder, std::vector<std::string> arguments, Environment environment = {});

}  // namespace fossilstat
