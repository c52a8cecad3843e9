#include "compiler/builtin/backend/backend.h"
#include "compiler/builtin/backend/liveness.h"
#include "compiler/builtin/mir/text.h"
#include "compiler/builtin/mir/validate.h"
#include "core/error.h"

namespace fossilstat::builtin::backend {
namespace {

// Plays each block through with value numbers in the registers, and knows nothing of how they were chosen.
class AssignmentChecker {
 public:
  explicit AssignmentChecker(const Program& program)
      : program_(program), liveness_(program), numbers_(program, liveness_), homes_(program.temp_count()) {}

  void run() {
    for (const Block& block : program_.blocks)
      for (const Instruction* instruction : block.instructions) check_homes(*instruction);
    for (BlockId block = 0; block < program_.blocks.size(); ++block) play(block);
  }

 private:
  static void require(bool holds, std::string_view rule, uint32_t temp, std::string_view where) {
    if (!holds) throw CompileError("the registers break the rule that {}: %{} at {}", rule, temp, where);
  }

  void check_homes(const Instruction& instruction) {
    const auto require_here = [&](bool holds, std::string_view rule, const Operand& operand) {
      if (!holds) require(false, rule, operand.id(), to_text(instruction));
    };
    const mir::Usage& usage = program_.usage;
    for (const auto list : {instruction.defs, instruction.operands})
      for (const Operand& operand : list) {
        if (!operand.is_temp()) continue;
        Reg& home = homes_[operand.id()];
        if (!home.present()) home = operand.reg;
        require_here(home == operand.reg, "a temp stays in one place", operand);
        const unsigned file =
            operand.is_vgpr() ? (usage.vgprs != 0 ? usage.vgprs : program_.info.target.vgprs) - usage.vgprs_set_aside()
                              : program_.info.target.sgprs;
        const bool in_vcc = home.code >= isa::vcc.code && home.code + operand.dwords() <= isa::vcc.code + 2U;
        require_here(home.is_vgpr() == operand.is_vgpr() && (in_vcc || home.index() + operand.dwords() <= file),
                     "a temp lies inside its file", operand);
      }
    if (const Operand* tied = instruction.tied_operand())
      require_here(tied->reg == instruction.defs[0].reg, "a tied operand is the destination", *tied);
  }

  void write(uint32_t temp) {
    for (unsigned i = 0; i < program_.classes[temp].dwords; ++i)
      file_[homes_[temp].code + i] = numbers_.value(numbers_.contents(temp), i);
  }

  bool is_intact(uint32_t temp) const {
    for (unsigned i = 0; i < program_.classes[temp].dwords; ++i)
      if (file_[homes_[temp].code + i] != numbers_.value(numbers_.contents(temp), i)) return false;
    return true;
  }

  void play(BlockId block) {
    constexpr std::string_view kept = "a live value is not overwritten";
    const std::string name = fmt::format("b{}", block);
    numbers_.enter(block);
    for (const uint32_t temp : liveness_.live_in(block)) {
      require(block != 0, "a temp is written before it is read", temp, name);
      write(temp);
    }
    for (const Instruction* instruction : program_.blocks[block].instructions) {
      for (const Operand& operand : instruction->operands)
        if (operand.is_temp() && !is_intact(operand.id())) require(false, kept, operand.id(), to_text(*instruction));
      numbers_.define(*instruction);
      for (const Operand& def : instruction->defs)
        if (def.is_temp()) write(def.id());
    }
    for (const uint32_t temp : liveness_.live_out(block)) require(is_intact(temp), kept, temp, "the end of " + name);
  }

  const Program& program_;
  const Liveness liveness_;
  ValueNumbers numbers_;
  std::vector<Reg> homes_;
  std::array<uint32_t, 512> file_{};
};

}  // namespace

void validate(const Program& program) {
  mir::validate(program);
  if (program.form == mir::Form::Allocated) AssignmentChecker(program).run();
}

}  // namespace fossilstat::builtin::backend
