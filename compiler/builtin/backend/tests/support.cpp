#include "compiler/builtin/backend/tests/support.h"

#include <algorithm>
#include <cstring>

#include "compiler/builtin/abi/layout.h"
#include "compiler/builtin/mir/text.h"
#include "compiler/rdna/emulator/workgroup.h"
#include "compiler/rdna/isa/encoding.h"
#include "core/text.h"

namespace fossilstat::builtin::backend {
namespace {

namespace emulator = rdna::emulator;

const Pass* find_pass(std::string_view name) {
  const auto found = std::ranges::find(passes(), name, &Pass::name);
  if (found == passes().end()) throw Error("no pass is called {}", name);
  return &*found;
}

}  // namespace

std::string plain(std::string_view text) {
  std::string result;
  for (const std::string_view line : split(text, '\n'))
    if (!trim(line).empty()) result += std::string(trim(line)) + '\n';
  return result;
}

mir::Program run_passes(std::string_view text, std::string_view first, std::string_view last,
                        const TestOptions& options) {
  mir::Program program = mir::parse_program(text);
  program.info.arguments = assign_arguments(program.info.stage, {});
  program.usage.sgpr_limit = options.sgpr_limit;
  program.usage.vgpr_limit = options.vgpr_limit;
  std::ranges::for_each(options.disabled, find_pass);
  validate(program);
  for (const Pass& pass : std::span(find_pass(first), find_pass(last) + 1)) {
    if (std::ranges::count(options.disabled, pass.name) == 0) pass.run(program);
    validate(program);
  }
  return program;
}

std::string after(std::string_view pass, std::string_view text, const TestOptions& options) {
  return to_text(run_passes(text, pass, pass, options));
}

Binary compile(std::string_view text, const TestOptions& options) {
  mir::Program program = run_passes(text, passes().front().name, passes().back().name, options);
  return assemble(program);
}

std::string assembly(std::string_view text, const TestOptions& options) {
  return isa::disassemble(compile(text, options).code);
}

uint64_t statistic(const Binary& binary, std::string_view name) {
  for (const Statistic& each : binary.statistics)
    if (each.name == name) return std::get<uint64_t>(each.value);
  throw Error("no statistic is called {}", name);
}

std::string kernel(std::string_view body, unsigned lanes) {
  return fmt::format(R"(compute {} 1 1
    %1:v1@v0, %2:s1@s3, %3:s4@s[4:7] = p_start
    %4:v1 = v_lshlrev_b32 2, %1
    {}
    buffer_store_dword %3, %4, 0, %99 offen storage=global)",
                     lanes, body);
}

std::vector<uint32_t> execute(const Binary& binary, unsigned lanes) {
  emulator::Program program(binary.code);
  program.vgpr_count = binary.vgpr_count;
  program.scratch_bytes_per_lane = binary.scratch_bytes_per_lane;
  program.step_limit = 50'000;
  emulator::Memory memory(pointer_high_half);
  std::vector<uint32_t> results(wave_size, untouched);
  const uint32_t bytes = 4 * wave_size;
  const uint64_t address = memory.allocate(emulator::bytes_of(results));
  emulator::Workgroup group(program, memory, 1);
  emulator::Wave& wave = group.waves[0];
  const uint64_t exec = emulator::all_lanes >> (wave_size - lanes);
  wave.write(isa::exec, {exec}, 2);
  wave.scratch_address = 0x5000;
  wave.write(isa::sgpr(0), {0x4000}, 2);
  wave.write(isa::sgpr(2), {0x1000});
  wave.write(isa::sgpr(3), {3});
  const auto descriptor = isa::raw_buffer_descriptor(address, bytes);
  for (unsigned i = 0; i < descriptor.size(); ++i) wave.write(isa::sgpr(4 + i), {descriptor[i]});
  emulator::for_lanes(exec, [&](unsigned lane) { wave.write_vector(isa::vgpr(0), exec)[lane] = {lane}; });
  group.run();
  std::memcpy(results.data(), memory.at(address, bytes).data(), bytes);
  return results;
}

void expect_results(std::string_view body, const std::function<uint32_t(uint32_t lane, uint32_t lanes)>& expected) {
  std::vector<TestOptions> variants = {{}, {.sgpr_limit = 8, .vgpr_limit = 4}};
  for (const Pass& pass : passes())
    if (pass.optional) variants.push_back({.disabled = {pass.name}});
  for (const unsigned lanes : {wave_size, 41U}) {
    std::vector<uint32_t> wanted(wave_size, untouched);
    for (unsigned lane = 0; lane < lanes; ++lane) wanted[lane] = expected(lane, lanes);
    for (const TestOptions& options : variants) {
      const Binary binary = compile(kernel(body, lanes), options);
      ASSERT_EQ(execute(binary, lanes), wanted) << isa::disassemble(binary.code);
    }
  }
}

}  // namespace fossilstat::builtin::backend
