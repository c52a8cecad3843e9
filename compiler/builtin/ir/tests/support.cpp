#include "compiler/builtin/ir/tests/support.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "compiler/builtin/ir/fold.h"
#include "compiler/builtin/ir/text.h"
#include "compiler/builtin/ir/validate.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat::builtin::ir {

std::vector<uint64_t> evaluate(const Shader& shader, std::span<const uint64_t> inputs) {
  constexpr unsigned max_steps = 1'000'000;
  std::vector<uint64_t> values(shader.size());
  std::vector<uint64_t> variables(shader.variables.size());
  std::vector<std::vector<uint64_t>> tuples(shader.size());
  std::map<uint32_t, uint64_t> shared;
  std::vector<uint64_t> outputs;
  std::vector<uint64_t> operands;
  Value at = 0;
  const auto merge_at = [&](Value marker) {
    std::ranges::copy(operands, values.begin() + marker + 1);
    at = marker;
  };
  for (unsigned steps = 0; at < shader.size(); ++at) {
    if (++steps == max_steps) throw Error("the shader does not end");
    const Instr& instr = shader[at];
    operands.clear();
    for (const Value operand : shader.operands(at)) {
      operands.push_back(shader[operand].op == Op::Const ? shader[operand].constant() : values[operand]);
    }
    switch (instr.op) {
      case Op::Const:
      case Op::Undef:
      case Op::Phi: break;
      case Op::If: at = operands[0] != 0 ? at : instr.imm; break;
      case Op::Loop:
      case Op::EndIf: merge_at(at); break;
      case Op::Else:
      case Op::Continue: merge_at(instr.imm); break;
      case Op::Break: merge_at(shader[instr.imm].imm); break;
      case Op::Get: values[at] = variables[instr.imm]; break;
      case Op::Set: variables[instr.imm] = operands[0]; break;
      case Op::Vec: tuples[at] = operands; break;
      case Op::Extract: values[at] = tuples[shader.operand(at, 0)].at(instr.imm); break;
      case Op::LoadShared:
        tuples[at].clear();
        for (uint32_t i = 0; i < instr.type.count; ++i) tuples[at].push_back(shared[operands[0] + instr.imm + 4 * i]);
        values[at] = tuples[at][0];
        break;
      case Op::StoreShared: {
        const Value data = shader.operand(at, 1);
        uint32_t address = operands[0] + instr.imm - 4;
        for (const uint64_t dword : shader[data].type.is_tuple() ? tuples[data] : std::vector{operands[1]})
          shared[address += 4] = dword;
        break;
      }
      case Op::Ballot:
      case Op::ReadFirst:
      case Op::ReadLane: values[at] = operands[0]; break;
      case Op::LoadInput: values[at] = inputs[instr.imm] & width_mask(instr.type.bits); break;
      case Op::StoreOutput: outputs.push_back(operands[0]); break;
      default:
        values[at] = fold(instr.op, instr.type.bits, shader[shader.operand(at, 0)].type.bits, operands, true).value();
    }
  }
  return outputs;
}

uint64_t awkward_bits(std::mt19937_64& random, unsigned width) {
  constexpr std::array<double, 10> reals = {0, 1, 0.5, 2, 3, 0.1, 7.25, 100, INFINITY, NAN};
  const uint64_t power = uint64_t{1} << random() % width;
  const uint64_t sign = random() % 2 << (width - 1);
  const std::array<uint64_t, 8> choices = {
      random(),      random() >> random() % 64,
      random() % 34, 0 - random() % 3,
      power,         power - 1,
      0 - power,     width < 16 ? sign : encode_float(reals[random() % reals.size()], width) | sign};
  return choices[random() % choices.size()] & width_mask(width);
}

std::string trimmed_lines(std::string_view text) {
  std::string lines;
  for (const std::string_view line : split(text, '\n')) {
    if (!trim(line).empty()) (lines += trim(line)) += '\n';
  }
  return lines;
}

std::string after_pass(void (*pass)(Shader&), std::string_view text) {
  Shader shader = parse(text);
  validate(shader, false);
  if (pass != nullptr) pass(shader);
  validate(shader);
  const std::string printed = print(shader);
  return trimmed_lines(std::string_view(printed).substr(printed.find('\n')));
}

}  // namespace fossilstat::builtin::ir
