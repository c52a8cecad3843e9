#pragma once

#include "core/error.h"
#include "core/item.h"
#include "core/outcome.h"
#include "core/run_info.h"

namespace fossilstat {

// Turns items into statistics. One lives in each worker process, across items and archives, and what it
// returns for an item must not depend on what it compiled before.
class Compiler {
 public:
  virtual ~Compiler() = default;

  // The worker adds to it the libraries, variables and files that it sees the compiler use.
  virtual CompilerInfo describe() = 0;

  // Throws Unsupported, Damaged or CompileError for an item that it does not compile. Any other Error means that
  // the compiler cannot go on.
  Outcome compile(Item& item, Detail detail) {
    auto* pipeline = std::get_if<Pipeline>(&item);
    return pipeline != nullptr ? compile(*pipeline, detail) : link(std::get<GlProgram>(item), detail);
  }

  // A compiler has the one for its kind of item.
  virtual Outcome compile(Pipeline& /*pipeline*/, Detail /*detail*/) { throw Unsupported("it is a Vulkan pipeline"); }
  virtual Outcome link(const GlProgram& /*program*/, Detail /*detail*/) { throw Unsupported("it is a GL program"); }
};

}  // namespace fossilstat
