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
  virtual ir::Value rewrite_live(ir::Value old) { return copy(old); }
  virtual void rewrite_live_if(ir::Value marker) { Rewriter::rewrite_if(marker); }
  virtual void rewrite_live_loop(ir::Value marker) { Rewriter::rewrite_loop(marker); }
  bool keeps_phi(ir::Value phi) const override { return live[phi] != 0; }

  const Structure structure;
  const std::vector<uint8_t> live;

 private:
  ir::Value rewrite(ir::Value old) final { return live[old] != 0 ? rewrite_live(old) : ir::no_value; }
  void rewrite_if(ir::Value marker) final {
    if (live[marker] != 0) rewrite_live_if(marker);
  }
  void rewrite_loop(ir::Value marker) final {
    if (live[marker] != 0) rewrite_live_loop(marker);
  }
};

}  // namespace fossilstat::builtin::opt
