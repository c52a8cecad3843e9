// Our statistics of RADV's own code must be the ones that RADV reports for it.
#include "compiler/builtin/backend/statistics.h"
#include "compiler/builtin/backend/tests/support.h"
#include "compiler/builtin/mir/builder.h"
#include "compiler/rdna/isa/encoding.h"
#include "compiler/vulkan/tests/replay_fixture.h"

namespace fossilstat::builtin::backend {
namespace {

// The words in the comments of a listing.
std::vector<uint32_t> words_of(std::string_view listing) {
  std::vector<uint32_t> code;
  for (const std::string_view line : split(listing, '\n'))
    if (const size_t comment = line.find("; "); line.starts_with('\t') && comment != std::string_view::npos)
      for (const std::string_view word : split(trim(line.substr(comment + 2)), ' '))
        code.push_back(parse_number<uint32_t>(word, 16).value());
  return code;
}

void append_hardware(mir::Builder& builder, const isa::Instruction& hardware) {
  const isa::OpInfo& opcode = isa::info(hardware.op);
  std::vector<mir::Operand> defs, operands;
  if (isa::result_dwords(hardware) != 0) defs.push_back(mir::physical(hardware.dst, isa::result_dwords(hardware)));
  if (hardware.carry.present()) defs.push_back(mir::physical(hardware.carry, 2));
  if (opcode.has(isa::flag::writes_scc)) defs.push_back(mir::physical(isa::scc));
  for (unsigned i = 0; i < opcode.source_count; ++i) {
    const isa::Reg reg = hardware.src[i];
    const bool is_register = reg.present() && !reg.is_inline() && reg != isa::literal;
    operands.push_back(is_register ? mir::physical(reg, isa::source_dwords(hardware, i)) : mir::absent);
  }
  for (unsigned i = 0; i < hardware.address_count; ++i)
    operands.push_back(mir::physical(isa::vgpr(hardware.address[i])));
  if (opcode.has(isa::flag::tied)) operands.push_back(defs[0]);
  if (opcode.has(isa::flag::reads_scc)) operands.push_back(mir::physical(isa::scc));
  if (opcode.has(isa::flag::reads_m0)) operands.push_back(mir::physical(isa::m0));
  builder.emit(hardware.op, defs, operands).mods = hardware.mods;
}

using RadvsCode = vulkan::WithRadv;

// A listing does not say how often its blocks run, so only shaders of one block can be compared.
TEST_F(RadvsCode, GetsRadvsStatistics) {
  const CommandResult result = run("radv", {sample("post"), sample("lighting"), sample("geometry"), "--keep-asm"});
  ASSERT_EQ(result.status, 0) << result.err;
  ASSERT_TRUE(result.out.find("Mesa ") != std::string::npos) << result.out;
  unsigned compared = 0;
  for (const auto& [key, row] : vulkan::rows_of(fossilstat({"export", "radv"}).out)) {
    const auto parts = split(key, ',');
    const bool is_fragment = parts[3] == "Fragment Shader" || parts[3] == "fragment";  // Mesa 22 and 26
    if (!is_fragment || row.find("Branches=0\n") == std::string::npos) continue;
    const std::string shown = fossilstat({"show", "radv", std::string(parts[2])}).out;
    const std::string_view listing = std::string_view(shown).substr(0, shown.find("/vs\n"));
    if (listing.find("\nBB1:") != std::string::npos || listing.find("then repeated") != std::string::npos) continue;

    Binary binary{words_of(listing),
                  parse_number<uint32_t>(split(row.substr(row.find("\nVGPRs=") + 7), '\n')[0]).value()};
    mir::Program program;
    program.info.stage = Stage::Fragment;
    mir::Builder builder(program);
    for (size_t position = 0; position < binary.code.size();)
      append_hardware(builder, isa::decode(binary.code, position));
    binary.statistics = count_statistics(program, binary);
    for (const char* name : {"Instructions", "Code size", "Latency", "Inverse Throughput", "VMEM Clause", "SMEM Clause",
                             "Subgroups per SIMD"})
      EXPECT_CONTAINS(row, fmt::format("\n{}={}\n", name, statistic(binary, name)));
    ++compared;
  }
  EXPECT_GE(compared, 3U);
}

}  // namespace
}  // namespace fossilstat::builtin::backend
