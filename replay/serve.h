#pragma once

#include <functional>
#include <memory>

#include "compiler/compiler.h"

namespace fossilstat {

using CompilerFactory = std::function<std::unique_ptr<Compiler>(const CompilerSettings&)>;

// Answers a message that is not for the compiler. Nothing for one that is.
using OtherWork = std::optional<Outcome> (*)(std::string_view message);

// The whole life of a worker process: makes the compiler that the parent asks for, with `more_disabled` passes off
// too, and compiles what the parent sends until it hangs up.
void serve_parent(const CompilerFactory& make_compiler, const std::vector<std::string>& more_disabled = {},
                  OtherWork other_work = nullptr);

}  // namespace fossilstat
