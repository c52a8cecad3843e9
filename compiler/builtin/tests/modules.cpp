#include "compiler/builtin/tests/modules.h"

#include <map>
#include <spirv-tools/libspirv.hpp>

#include "compiler/builtin/proof/glsl.h"
#include "compiler/builtin/tests/any_pipeline.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat::builtin::tests {

Spirv glsl(Stage stage, const std::string& text) { return proof::compile_glsl({stage, text}); }

namespace {

// The assembler may be older than these. A line that has one becomes plain words, after an OpNop so that the
// instruction before cannot take them for its own. Its operands must be ids and numbers.
std::string with_newer_opcodes_spelt_out(std::string_view text) {
  static const std::map<std::string_view, uint32_t> newer = {{"OpTypeUntypedPointerKHR", 4417},
                                                             {"OpUntypedVariableKHR", 4418},
                                                             {"OpUntypedAccessChainKHR", 4419},
                                                             {"OpUntypedInBoundsAccessChainKHR", 4420},
                                                             {"OpUntypedPtrAccessChainKHR", 4423},
                                                             {"OpUntypedArrayLengthKHR", 4425},
                                                             {"OpFmaKHR", 4427},
                                                             {"OpTypeBufferEXT", 5115},
                                                             {"OpBufferPointerEXT", 5119},
                                                             {"OpUntypedImageTexelPointerEXT", 5126},
                                                             {"OpMemberDecorateIdEXT", 5127},
                                                             {"OpConstantSizeOfEXT", 5129}};
  std::string result;
  for (const std::string_view line : split(text, '\n')) {
    const std::vector<std::string_view> parts = split(trim(line), ' ');
    const size_t at = parts.size() > 2 && parts[1] == "=" ? 2 : 0;
    const auto known = parts.empty() ? newer.end() : newer.find(parts[at]);
    if (known == newer.end()) {
      result += std::string(line) + '\n';
      continue;
    }
    std::vector<std::string> words(parts.begin() + at + 1, parts.end());
    if (at != 0) words.emplace(words.begin() + (known->first.starts_with("OpType") ? 0 : 1), parts[0]);
    result += fmt::format("OpNop !{} {}\n", (words.size() + 1) << 16 | known->second, join(words, " "));
  }
  return result;
}

}  // namespace

Spirv assemble(const std::string& text) {
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_3);
  std::string messages;
  tools.SetMessageConsumer(
      [&](spv_message_level_t, const char*, const spv_position_t&, const char* message) { messages += message; });
  Spirv words;
  if (!tools.Assemble(with_newer_opcodes_spelt_out(text), &words)) throw Error("cannot assemble: {}", messages);
  return words;
}

Spirv kernel(const std::string& body, const KernelParts& parts) {
  std::string constants;
  for (int i = 0; i < 10; ++i) constants += fmt::format("%u{0} = OpConstant %uint {0}\n", i);
  return assemble(fmt::format(R"(
    OpCapability Shader
    {}
    %std = OpExtInstImport "GLSL.std.450"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %invocation
    OpExecutionMode %main LocalSize 64 1 1
    {}
    OpDecorate %invocation BuiltIn LocalInvocationIndex
    OpDecorate %words ArrayStride 4
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %block Block
    OpDecorate %buffer DescriptorSet 0
    OpDecorate %buffer Binding 0
    {}
    %void = OpTypeVoid
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %action = OpTypeFunction %void
    {}
    %words = OpTypeRuntimeArray %uint
    %block = OpTypeStruct %words
    %to_block = OpTypePointer StorageBuffer %block
    %to_word = OpTypePointer StorageBuffer %uint
    %to_input = OpTypePointer Input %uint
    %buffer = OpVariable %to_block StorageBuffer
    %invocation = OpVariable %to_input Input
    {}
    %main = OpFunction %void None %action
    %entry = OpLabel
    %index = OpLoad %uint %invocation
    %own = OpAccessChain %to_word %buffer %u0 %index
    %x = OpLoad %uint %own
    {}
    OpStore %own %y
    OpReturn
    OpFunctionEnd
    {})",
                              parts.capabilities, parts.modes, parts.decorations, constants, parts.globals, body,
                              parts.functions));
}

std::string kernel_model(const std::string& body) {
  return R"(#version 450
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer Block { uint words[]; };
    void main() { uint i = gl_LocalInvocationIndex, x = words[i], y;
)" + body +
         "\nwords[i] = y; }";
}

CompiledShader compiled(Stage stage, const Spirv& spirv) {
  return compile_program(any_pipeline(stage, spirv), {.validate = true, .keep_assembly = true}).front();
}

std::string verdict(Stage stage, const Spirv& spirv) {
  try {
    compile_program(any_pipeline(stage, spirv), {.validate = true});
  } catch (const Unsupported& error) {
    return std::string("unsupported: ") + error.what();
  } catch (const CompileError& error) {
    return std::string("failed: ") + error.what();
  }
  return "compiled";
}

std::string ir_after(const ProgramInput& program, const std::string& pass, std::vector<std::string> disabled) {
  std::string last;
  compile_program(program, {.disabled_passes = std::move(disabled),
                            .validate = true,
                            .dump_after = {pass},
                            .on_dump = [&](Stage, std::string_view, std::string_view text) { last = text; }});
  return last;
}

size_t occurrences(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace fossilstat::builtin::tests
