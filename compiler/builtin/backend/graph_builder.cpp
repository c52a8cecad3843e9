#include "compiler/builtin/backend/graph_builder.h"

#include <algorithm>
#include <utility>

namespace fossilstat::builtin::backend {
namespace {

void add_predecessors(mir::BlockList& predecessors, const std::vector<BlockId>& more) {
  predecessors.insert(predecessors.end(), more.begin(), more.end());
  std::ranges::sort(predecessors);
  predecessors.erase(std::unique(predecessors.begin(), predecessors.end()), predecessors.end());
}

uint8_t saturated(unsigned depth) { return std::min<unsigned>(depth, UINT8_MAX); }

}  // namespace

void GraphBuilder::jump(Op op, Label& label, mir::Operands condition) {
  if (!wave_arrives_) return;
  label.jumps.push_back(&emit(op, {}, condition));
  label.linear.push_back(current());
  wave_arrives_ = op != Op::s_branch;
}

void GraphBuilder::jump_back(Op op, BlockId header, mir::Operands condition) {
  Block& block = header == current() ? open_ : blocks_[header];
  if (std::exchange(lanes_arrive_, false)) block.logical_predecessors.push_back(current());
  if (!wave_arrives_) return;
  emit(op, {}, condition).target = header;
  block.linear_predecessors.push_back(current());
  wave_arrives_ = op != Op::s_branch;
}

void GraphBuilder::send_lanes(Label& label, bool all) {
  if (lanes_arrive_) label.logical.push_back(current());
  if (all) lanes_arrive_ = false;
}

BlockId GraphBuilder::start_block() {
  const BlockId previous = current();
  const bool ended = !open_.instructions.empty() && last().op == Op::s_endpgm;
  wave_arrives_ &= !ended;
  lanes_arrive_ &= !ended;
  blocks_.push_back(std::exchange(open_, {.loop_depth = saturated(depths.loops),
                                          .uniform_depth = saturated(depths.uniform),
                                          .divergent_depth = saturated(depths.divergent)}));
  if (wave_arrives_) open_.linear_predecessors.push_back(previous);
  if (lanes_arrive_) open_.logical_predecessors.push_back(previous);
  return current();
}

void GraphBuilder::bind(Label& label) {
  start_block();
  for (Instruction* jump : label.jumps) jump->target = current();
  add_predecessors(open_.linear_predecessors, label.linear);
  add_predecessors(open_.logical_predecessors, label.logical);
  wave_arrives_ = !open_.linear_predecessors.empty();
  lanes_arrive_ = !open_.logical_predecessors.empty();
}

void GraphBuilder::finish() {
  start_block();
  program().blocks = std::move(blocks_);
  program().form = mir::Form::Graph;
}

}  // namespace fossilstat::builtin::backend
