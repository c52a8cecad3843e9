#pragma once

#include "compiler/builtin/lower/records.h"
#include "compiler/builtin/opt/live_rewriter.h"

namespace fossilstat::builtin::lower {

// Two stages' instructions in one shader, which has the second one's description.
struct JoinedStages {
  JoinedStages(const ir::Shader& first, const ir::Shader& second);

  ir::Shader shader;
  Value boundary;             // where the second begins
  uint32_t constants_offset;  // of the second one's tables
};

// The frame of the passes that write a hull or an NGG shader. Every lane of such a wave starts active, and the code
// chooses those that run each part. They use variables freely, and finish() turns those into phis.
class GroupRewriter : public opt::LiveRewriter {
 protected:
  explicit GroupRewriter(const ir::Shader& shader) : LiveRewriter(shader) {}

  void set_lanes(uint32_t lanes);
  uint32_t waves() const { return out.info.target.waves_for(out.info.workgroup_invocations()); }
  uint32_t reserve_lds(uint32_t bytes);
  ir::Shader finish();

  Value add(Value x, Value y) { return b.alu(Op::IAdd, x, y); }
  Value times(Value x, uint32_t factor) { return b.alu(Op::IMul, x, b.u32(factor)); }
  Value equals(Value x, uint32_t number) { return b.alu(Op::IEq, x, b.u32(number)); }
  Value below(Value x, Value limit) { return b.alu(Op::ULt, x, limit); }
  Value read_first(Value x) { return b.emit(Op::ReadFirst, ir::b32, {x}); }
  Value offset_of(const VaryingAccess& access) { return access.offset == no_value ? no_value : mapped(access.offset); }

  Value lane() { return b.emit(Op::LaneIndex, ir::b32, {}); }
  Value wave_number();  // these two are for NGG
  Value thread();
  // Whether the lane has an invocation of the first stage, or of the second.
  Value has_work(bool of_second);

  Value load_lds(Value address, uint32_t offset, ir::Type type = ir::b32);
  void store_lds(Value address, uint32_t offset, Value data);
  void barrier(uint32_t bits = ir::BarrierExecution | ir::BarrierShared);
  // Tells the hardware how much the workgroup will export.
  void allocate_exports(Value vertices, Value primitives);
  // `corners` are lanes of the workgroup. `extra` holds a layer and a viewport, or is absent.
  void export_primitive(std::span<const Value> corners, Value is_dropped, Value extra = no_value);

  // What `make` gives in the lanes where the condition holds, and `otherwise` in the rest.
  template <class Make>
  Value only_if(Value condition, Make make, Value otherwise) {
    b.begin_if(condition);
    b.begin_else(std::array{make()});
    return b.end_if(std::array{otherwise}).at(0);
  }
};

// Also copies the two stages, each inside whatever the subclass has begun.
class MergingRewriter : public GroupRewriter {
 protected:
  explicit MergingRewriter(const JoinedStages& joined) : GroupRewriter(joined.shader), joined_(joined) {}

  void rewrite_first() { rewrite_range(0, joined_.boundary); }
  void rewrite_second() { rewrite_range(joined_.boundary, in.size()); }
  virtual void store_first_output(uint32_t slot, Value data) = 0;
  virtual Value rewrite_in_second(Value old) = 0;
  Value boundary() const { return joined_.boundary; }

 private:
  Value rewrite_live(Value old) final;

  const JoinedStages& joined_;
};

}  // namespace fossilstat::builtin::lower
