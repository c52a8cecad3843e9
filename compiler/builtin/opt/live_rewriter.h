#pragma once

#include "compiler/builtin/ir/rewriter.h"
#include "compiler/builtin/opt/analysis.h"

namespace fossilstat::builtin::opt {

// A Rewriter that leaves out what is dead, so that no pass need be followed by one that cleans up after it.
class LiveRewriter : public ir::Rewriter {
 public:
  explicit LiveRewriter(const ir::Shader& shader, ir::BuilderOptions options = {})
      : Rewriter(shader, options), structure(shader), live(find_live(shader, structure)) {}

 protected:
  virtual Value rewrite_live(Value old) { return copy(old); }
  virtual void rewrite_live_if(Value marker) { Rewriter::rewrite_if(marker); }
  virtual void rewrite_live_loop(Value marker) { Rewriter::rewrite_loop(marker); }
  bool keeps_phi(Value phi) const override { return live[phi] != 0; }

  const Structure structure;
  const std::vector<uint8_t> live;

 private:
  Value rewrite(Value old) final { return live[old] != 0 ? rewrite_live(old) : no_value; }
  void rewrite_if(Value marker) final {
    if (live[marker] != 0) rewrite_live_if(marker);
  }
  void rewrite_loop(Value marker) final {
    if (live[marker] != 0) rewrite_live_loop(marker);
  }
};

}  // namespace fossilstat::builtin::opt
