#include "compiler/builtin/ir/validate.h"

#include "core/error.h"

namespace fossilstat::builtin::ir {
namespace {

class Validator {
 public:
  Validator(const Shader& shader, bool in_ssa)
      : shader_(shader), in_ssa_(in_ssa), scope_ends_(find_scope_ends(shader)) {}

  void run() {
    for (at_ = 0; at_ < shader_.size(); ++at_) {
      const Instr& instr = shader_[at_];
      if (instr.is_leaf()) continue;
      check_operands(instr);
      check_flow(instr);
      if (has_trait(instr.op, trait::arithmetic)) check_arithmetic(instr);
      check_tuples(instr);
    }
  }

 private:
  void require(bool holds, std::string_view rule) const {
    if (!holds) throw CompileError("invalid IR: {} (instruction {}): {}", info(shader_[at_].op).name, at_, rule);
  }

  Type operand_type(unsigned index) const { return shader_[shader_.operand(at_, index)].type; }

  void check_operands(const Instr& instr) const {
    const int expected = info(instr.op).operands;
    require(expected == OpInfo::any || instr.operand_count == static_cast<uint32_t>(expected), "wrong operand count");
    require((instr.type == no_type) == (info(instr.op).result == ResultRule::None), "wrong kind of result");
    require(!in_ssa_ || (instr.op != Op::Get && instr.op != Op::Set), "a variable remains");
    for (const Value operand : shader_.operands(at_)) {
      require(operand < shader_.size() && shader_[operand].type != no_type, "an operand is not a value");
      require(operand < at_ || shader_[operand].is_leaf(), "an operand is defined later");
      require(!in_ssa_ || at_ <= scope_ends_[operand], "an operand is out of scope");
    }
  }

  void check_passed(Value merge) const {
    require(shader_[at_].operand_count == shader_.phi_count(merge), "values and phis differ in number");
    for (uint32_t i = 0; i < shader_[at_].operand_count; ++i) {
      require(operand_type(i) == shader_[merge + 1 + i].type, "a value and its phi differ in type");
      require(!operand_type(i).is_tuple(), "a phi takes a tuple");
    }
  }

  void check_flow(const Instr& instr) {
    if (instr.op == Op::Else || instr.op == Op::EndIf) {
      require(shader_.arm_jumps(at_) == has_jumped_, "the marker is wrong about whether its arm jumps");
      if (!has_jumped_) check_passed(instr.op == Op::Else ? instr.imm : at_);
      has_jumped_ = instr.op == Op::EndIf && has_jumped_ && shader_.arm_jumps(shader_[instr.imm].imm);
      return;
    }
    if (instr.op == Op::EndLoop) {
      require(has_jumped_, "a loop's body does not end in a jump");
      has_jumped_ = instr.aux != 0;
      return;
    }
    require(!has_jumped_, "it follows a jump");
    if (instr.op == Op::If || instr.op == Op::Terminate || instr.op == Op::Demote) {
      require(operand_type(0) == b1, "the condition is not a boolean");
    }
    if (instr.op == Op::Loop) check_passed(at_);
    if (instr.is_jump()) check_passed(instr.op == Op::Break ? shader_[instr.imm].imm : instr.imm);
    if (instr.op == Op::Phi) {
      const Op marker = instr.imm < at_ ? shader_[at_ - instr.imm - 1].op : Op::Phi;
      require(marker == Op::Loop || marker == Op::EndIf || marker == Op::EndLoop, "a phi is not at a merge");
    }
    has_jumped_ = instr.is_jump();
  }

  void check_arithmetic(const Instr& instr) const {
    const bool is_select = instr.op == Op::Select;
    const bool takes_count =
        instr.op == Op::Shl || instr.op == Op::IShr || instr.op == Op::UShr || instr.op == Op::Ldexp;
    const Type data = operand_type(is_select ? 1 : 0);
    for (uint32_t i = 0; i < instr.operand_count; ++i) {
      const Type wanted = is_select && i == 0 ? b1 : takes_count && i == 1 ? b32 : data;
      require(operand_type(i) == wanted && !wanted.is_tuple(), "an operand has the wrong width");
    }
    const ResultRule rule = info(instr.op).result;
    const Type result = rule == ResultRule::Bool   ? b1
                        : rule == ResultRule::Word ? b32
                        : rule == ResultRule::Long ? b64
                                                   : data;
    require(rule == ResultRule::Given || instr.type == result, "the result has the wrong width");
    const bool is_logic = instr.op == Op::And || instr.op == Op::Or || instr.op == Op::Xor || instr.op == Op::Not;
    require(data != b1 || is_logic || is_select || instr.op == Op::IEq || instr.op == Op::INe, "it takes no boolean");
    require(data == b32 || (instr.op != Op::UBfe && instr.op != Op::IBfe && instr.op != Op::Pack64 &&
                            instr.op != Op::SDot4 && instr.op != Op::UDot4),
            "it takes dwords");
    require(data == b64 || (instr.op != Op::Low && instr.op != Op::High), "it takes 64 bits");
  }

  void check_tuples(const Instr& instr) const {
    switch (instr.op) {
      case Op::Vec:
        require(instr.type == dwords(instr.operand_count), "the result has the wrong size");
        for (uint32_t i = 0; i < instr.operand_count; ++i) require(operand_type(i) == b32, "an element is not a dword");
        break;
      case Op::Extract: require(instr.imm < operand_type(0).count, "there is no such element"); break;
      case Op::LoadConstant:
      case Op::LoadGlobal:
      case Op::StoreGlobal:
      case Op::AtomicGlobal: require(operand_type(0) == b64, "the address does not have 64 bits"); break;
      case Op::LoadBuffer:
      case Op::StoreBuffer:
      case Op::AtomicBuffer:
      case Op::LoadTyped:
      case Op::LoadTexel:
      case Op::StoreTexel:
      case Op::AtomicTexel:
        require(operand_type(0) == dwords(4) && operand_type(1) == b32, "it needs a descriptor and a 32-bit offset");
        break;
      case Op::ImageSample:
      case Op::ImageGather:
      case Op::ImageQueryLod:
        require(operand_type(1) == dwords(4), "the sampler does not have 4 dwords");
        [[fallthrough]];
      case Op::ImageLoad:
      case Op::ImageSize:
      case Op::ImageStore:
      case Op::ImageAtomic: require(operand_type(0) == dwords(8), "the resource does not have 8 dwords"); break;
      default: break;
    }
  }

  const Shader& shader_;
  bool in_ssa_;
  std::vector<Value> scope_ends_;
  Value at_ = 0;
  bool has_jumped_ = false;
};

}  // namespace

void validate(const Shader& shader, bool in_ssa) { Validator(shader, in_ssa).run(); }

}  // namespace fossilstat::builtin::ir
