#pragma once

#include "core/outcome.h"
#include "core/pipeline.h"
#include "core/run_info.h"

namespace fossilstat {

// Turns pipelines into statistics. One lives in each worker process, across pipelines and archives, and what it
// returns for a pipeline must not depend on what it compiled before.
class Compiler {
 public:
  virtual ~Compiler() = default;

  // The worker adds to it the libraries, variables and files that it sees the compiler use.
  virtual CompilerInfo describe() = 0;

  // Throws Unsupported, Damaged or CompileError for a pipeline that it does not compile. Any other Error means that
  // the compiler cannot go on.
  virtual Outcome compile(Pipeline& pipeline, Detail detail) = 0;
};

}  // namespace fossilstat
