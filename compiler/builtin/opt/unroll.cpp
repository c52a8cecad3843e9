#include <algorithm>
#include <optional>

#include "compiler/builtin/ir/fold.h"
#include "compiler/builtin/opt/live_rewriter.h"
#include "compiler/builtin/opt/opt.h"

// Complete loop unrolling. It saves the counting and the jumps, and lets the scheduler overlap iterations. An array
// that the counter indexes can then live in registers.
//
//   for (i = 0; i < 3; ++i) f(i)     ->     f(0); f(1); f(2)
//
// The count comes from running, on constants, the slice of the loop that its exit depends on.
namespace fossilstat::builtin::opt {
namespace {

struct UnrollLimit {
  uint32_t trips;
  uint64_t size;  // Of all the iterations together.
};

constexpr UnrollLimit ordinary_limit = {32, 1024};
// For a loop with a barrier, a second exit or a loop of its own. Its iterations cannot overlap, so little is gained but
// the counting.
constexpr UnrollLimit serial_limit = {8, 128};
// For a loop that asks for it, or whose counter indexes an array that can then live in registers.
constexpr UnrollLimit generous_limit = {128, 16384};
// The shader as a whole may grow by this, so that unrolling takes linear time.
constexpr uint64_t growth_allowance = 32768, growth_factor = 4;
// Selecting among so few elements costs less than copies of an inner loop.
constexpr uint32_t short_array_leaves = 16;
// Counters, and the arithmetic between them and an exit.
constexpr size_t max_slice_size = 24;

// A loop that ends after `trips` whole iterations, at the if `exit`, unless it is left before.
struct Trips {
  Value exit;
  uint32_t trips;
};

// Whether an instruction is likely to be one of the hardware's.
bool takes_time(const ir::Instr& instr) {
  return instr.op > Op::Phi && instr.op != Op::Else && instr.op != Op::EndIf && instr.op != Op::Arg &&
         instr.op != Op::FNeg && instr.op != Op::FAbs;
}

class Unroller : public LiveRewriter {
 public:
  explicit Unroller(const ir::Shader& shader)
      : LiveRewriter(shader),
        size_before_(shader.size() + 1),
        kept_before_(shader.size() + 1),
        known_(shader.size()),
        allowance_(growth_allowance + growth_factor * shader.size()) {
    // Inner loops end first, so each is counted at the size that it will have.
    for (Value value = 0; value < in.size(); ++value) {
      size_before_[value + 1] = size_before_[value] + (live[value] != 0 && takes_time(in[value]));
      kept_before_[value + 1] = kept_before_[value];
      if (in[value].op != Op::EndLoop || live[in[value].imm] == 0) continue;
      const Value loop = in[value].imm;
      if (const auto plan = plan_unrolling(loop))
        size_before_[value + 1] = size_before_[loop] + unrolled_size(loop, *plan);
      else if (has_open_count(loop))
        ++kept_before_[value + 1];
    }
    is_rewriting_ = true;
  }

  bool changed() const { return changed_; }

 private:
  // While the shader is rewritten, the counter of an outer loop that is being unrolled is a constant too.
  std::optional<uint64_t> constant_outside(Value value) {
    if (in[value].op == Op::Const) return in[value].constant();
    return is_rewriting_ ? b.as_constant(mapped(value)) : std::nullopt;
  }

  bool continues_only_at_end(Value loop) const {
    return structure.count_jumps(loop, Op::Continue) == 1 && in[last_before(in, in[loop].imm)].op == Op::Continue;
  }

  // Collects what `value` is computed from, if in every iteration that is constants alone.
  bool find_slice(Value loop, Value value, std::vector<Value>& slice) {
    const ir::Instr& instr = in[value];
    if (takes_outer_counters_ && value < loop && instr.op == Op::Phi) return in[value - instr.imm - 1].op == Op::Loop;
    if ((value < loop && !takes_outer_counters_) || instr.op == Op::Const) {
      const auto constant = constant_outside(value);
      known_[value] = constant.value_or(0);
      return constant.has_value();
    }
    if (std::ranges::find(slice, value) != slice.end()) return true;
    if (slice.size() == max_slice_size) return false;
    slice.push_back(value);
    if (instr.op == Op::Phi && value - instr.imm - 1 == loop) {
      return find_slice(loop, in.operand(loop, instr.imm), slice) &&
             find_slice(loop, in.operand(last_before(in, in[loop].imm), instr.imm), slice);
    }
    return has_trait(instr.op, ir::trait::arithmetic) &&
           std::ranges::all_of(in.operands(value), [&](Value operand) { return find_slice(loop, operand, slice); });
  }

  // Runs the slice until the exit's condition holds.
  std::optional<uint32_t> count_trips(Value loop, Value exit, std::vector<Value>& slice) {
    std::ranges::sort(slice);
    const auto first_step = std::ranges::find_if(slice, [&](Value value) { return in[value].op != Op::Phi; });
    const ir::Values counters(slice.begin(), first_step);
    std::vector<uint64_t> incoming(counters.size());
    Value edge = loop;
    for (uint32_t trips = 0; trips <= generous_limit.trips; ++trips, edge = last_before(in, in[loop].imm)) {
      for (size_t i = 0; i < counters.size(); ++i) incoming[i] = known_[in.operand(edge, in[counters[i]].imm)];
      for (size_t i = 0; i < counters.size(); ++i) known_[counters[i]] = incoming[i];
      for (const Value step : ir::Values(first_step, slice.end())) {
        std::array<uint64_t, 3> operands{};
        std::ranges::transform(in.operands(step), operands.begin(), [&](Value operand) { return known_[operand]; });
        const auto result =
            ir::fold(in[step].op, in[step].type.bits, in[in.operand(step, 0)].type.bits, operands, in.info.float_mode);
        if (!result) return std::nullopt;
        known_[step] = *result;
      }
      if (known_[in.operand(exit, 0)] != 0) return trips;
    }
    return std::nullopt;
  }

  uint64_t unrolled_size(Value loop, Trips plan) const {
    const auto up_to = [&](Value end) { return size_before_[end] - size_before_[loop]; };
    return plan.trips * up_to(in[loop].imm) + up_to(plan.exit);
  }

  // Whether the counters and constants alone take an access over most of a local array.
  bool counts_through_array(Value loop, uint32_t trips, uint32_t fewest_leaves) {
    for (Value value = loop; value < in[loop].imm; ++value) {
      const unsigned first = in[value].op == Op::StoreLocal ? 1 : 0;
      if ((in[value].op != Op::LoadLocal && in[value].op != Op::StoreLocal) || in[value].operand_count <= first)
        continue;
      const uint32_t leaves = in[in.operand(value, first + 2)].imm - in[in.operand(value, first + 1)].imm;
      if (leaves < fewest_leaves || leaves > 2 * trips * in[value].aux) continue;
      std::vector<Value> slice;
      if (find_slice(loop, in.operand(value, first), slice) && !slice.empty()) return true;
    }
    return false;
  }

  // Whether the loop would stay even if those around it were unrolled, which makes their counters constants.
  bool has_open_count(Value loop) {
    const Value end = in[loop].imm;
    takes_outer_counters_ = true;
    Value exit = find_exit(in, loop + 1, end, Op::Break);
    for (std::vector<Value> slice; exit != end && continues_only_at_end(loop); slice.clear()) {
      if (find_slice(loop, in.operand(exit, 0), slice)) break;
      exit = find_exit(in, in[exit].imm + 2, end, Op::Break);
    }
    takes_outer_counters_ = false;
    return exit == end || !continues_only_at_end(loop);
  }

  bool is_serial(Value loop) const {
    const auto body = std::span(in.instrs).subspan(loop, in[loop].imm - loop);
    return structure.count_jumps(loop, Op::Break) > 1 ||
           std::ranges::find(body, Op::Barrier, &ir::Instr::op) != body.end();
  }

  std::optional<Trips> plan_unrolling(Value loop) {
    const auto hint = static_cast<ir::LoopHint>(in[loop].aux);
    if (hint == ir::LoopHint::DontUnroll || !continues_only_at_end(loop)) return std::nullopt;
    const Value end = in[loop].imm;
    std::optional<Trips> plan;
    for (Value exit = find_exit(in, loop + 1, end, Op::Break); exit != end;
         exit = find_exit(in, in[exit].imm + 2, end, Op::Break)) {
      std::vector<Value> slice;
      const auto trips = find_slice(loop, in.operand(exit, 0), slice) ? count_trips(loop, exit, slice) : std::nullopt;
      if (trips && (!plan || *trips < plan->trips)) plan = {exit, *trips};
    }
    if (!plan) return std::nullopt;
    const auto fits = [&](UnrollLimit limit) {
      return plan->trips <= limit.trips && unrolled_size(loop, *plan) <= limit.size;
    };
    const bool holds_loop = kept_before_[end] != kept_before_[loop];
    const bool is_worth_it =
        plan->trips <= 1 || fits(holds_loop || is_serial(loop) ? serial_limit : ordinary_limit) ||
        (fits(generous_limit) && ((hint == ir::LoopHint::Unroll && !holds_loop) ||
                                  counts_through_array(loop, plan->trips, holds_loop ? short_array_leaves + 1 : 0)));
    return is_worth_it ? plan : std::nullopt;
  }

  void rewrite_live_loop(Value loop) override {
    const std::optional<Trips> plan = plan_unrolling(loop);
    if (!plan || out.size() + unrolled_size(loop, *plan) > allowance_) return LiveRewriter::rewrite_live_loop(loop);
    changed_ = true;
    const Value end = in[loop].imm;
    const Value middle = in[plan->exit].imm;
    const Value last_break = last_before(in, middle);
    const Value next = last_before(in, end);
    const unsigned breaks = structure.count_jumps(loop, Op::Break);
    // Other breaks still need a loop to leave. It runs once, and simplify() makes ifs of it.
    if (breaks > 1) b.begin_loop();
    map_phis(loop, passed(loop, loop));
    for (uint32_t trip = 0; trip < plan->trips; ++trip) {
      rewrite_range(loop + 1, plan->exit);
      rewrite_range(middle + 2, next);
      map_phis(loop, passed(next, loop));
    }
    rewrite_range(loop + 1, plan->exit);
    rewrite_range(plan->exit + 1, last_break);
    if (breaks == 1) return map_phis(end, passed(last_break, end));
    b.break_loop(passed(last_break, end));
    map_phis(end, b.end_loop());
  }

  std::vector<uint64_t> size_before_;
  std::vector<uint32_t> kept_before_;  // How many loops end before each value that no unrolling will remove.
  std::vector<uint64_t> known_;        // The slice's values in the iteration that count_trips() has reached.
  uint64_t allowance_;
  bool is_rewriting_ = false;
  bool takes_outer_counters_ = false;  // As constants, in find_slice().
  bool changed_ = false;
};

}  // namespace

void unroll(ir::Shader& shader) {
  if (!contains(shader, Op::Loop)) return;
  Unroller unroller(shader);
  ir::Shader unrolled = unroller.run();
  const bool changed = unroller.changed();
  shader = std::move(unrolled);
  if (changed) simplify(shader);
}

}  // namespace fossilstat::builtin::opt
