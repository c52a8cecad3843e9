#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "compiler/rdna/execute/binary.h"
#include "core/error.h"
#include "core/file.h"
#include "core/text.h"
#include "db/fossil/tests/synthetic.h"
#include "replay/serve.h"

namespace fossilstat {
namespace {

// Whether the variable holds `number` or more.
bool reaches(const char* variable, uint32_t number) {
  const char* value = std::getenv(variable);
  return value != nullptr && number <= std::strtoul(value, nullptr, 10);
}

// Each lane stores a loaded number, with bits flipped by the pipeline's.
std::string toy_code(uint32_t number) {
  rdna::Binary binary{.vgpr_count = 8, .user_sgprs = 4, .workgroup_size = {64, 1, 1}, .interface = "toy"};
  const auto emit = [&](std::initializer_list<uint32_t> words) { binary.words.insert(binary.words.end(), words); };
  emit({0xf4000100, 0xfa000000});                                                    // s_load_dword s4, s[0:1], 0
  emit({0x34000082});                                                                // v_lshlrev_b32 v0, 2, v0
  if (reaches("TOY_HURT", number)) emit({0x7e040300});                               // v_mov_b32 v2, v0
  if (!reaches("TOY_HASTY", number)) emit({0xbf8cc07f});                             // s_waitcnt lgkmcnt(0)
  emit({0x7e020204});                                                                // v_mov_b32 v1, s4
  if (!reaches("TOY_WRONG", number)) emit({0x3a0202ff, 0x40000000 | number << 16});  // v_xor_b32 v1, LITERAL, v1
  emit({0xdc708000, 0x00020100});  // global_store_dword v0, v1, s[2:3]
  emit({0xbf810000});              // s_endpgm
  binary.code_dwords = binary.words.size();
  return rdna::pack(binary);
}

// A pipeline takes 100 instructions. The first $TOY_HURT take 50 more, the first $TOY_HELP take 10 fewer, the
// first $TOY_CRASH crash, and the first $TOY_INTERRUPT stand for a Ctrl-C. The first $TOY_SLOW take long. Each removes
// the file $TOY_SPOIL. The first $TOY_WRONG lack an instruction, and the first $TOY_HASTY a wait. Asked for their code,
// the first $TOY_MUTE have none, the first $TOY_SHY crash, and the first $TOY_FICKLE take one more instruction.
class ToyCompiler : public Compiler {
 public:
  explicit ToyCompiler(std::string gpu) : gpu_(std::move(gpu)) {}

  CompilerInfo describe() override { return {.family = "radv", .version = "toy", .device = "toy", .gpu = gpu_}; }

  Outcome compile(Pipeline& pipeline, Detail detail) override {
    const uint32_t number = synthetic_number(pipeline);
    if (const char* file = std::getenv("TOY_SPOIL")) unlink(file);
    const bool wants_code = detail == Detail::Code;
    if (reaches("TOY_CRASH", number) || (wants_code && reaches("TOY_SHY", number))) std::_Exit(3);
    if (reaches("TOY_INTERRUPT", number)) {
      kill(getppid(), SIGINT);
      pause();
    }
    for (volatile uint32_t spin = reaches("TOY_SLOW", number) ? 10'000'000 : 0; spin > 0;) spin = spin - 1;
    const uint64_t instrs = (gpu_ == "navi21" ? 100 : 200) + (reaches("TOY_HURT", number) ? 50 : 0) -
                            (reaches("TOY_HELP", number) ? 10 : 0) - reaches("TOY_WRONG", number) -
                            reaches("TOY_HASTY", number) + (wants_code && reaches("TOY_FICKLE", number));
    Listings listings;
    if (wants_listings(detail)) listings = {{assembly_listing, fmt::format("s_nop {}\n", instrs)}};
    ShaderStats shader{"compute", 64, {{"Instructions", instrs}, {"Copies", uint64_t{number}}}, listings};
    if (wants_code && !reaches("TOY_MUTE", number)) shader.code = toy_code(number);
    return {.shaders = {shader}};
  }

 private:
  std::string gpu_;
};

// A build may append its variables to a copy of this program, after a line "#toy".
void set_appended_variables() {
  const std::string program = read_file("/proc/self/exe");
  constexpr size_t longest = 4096;
  const size_t start = program.find("\n#toy\n", program.size() - longest);
  if (start == std::string::npos) return;
  for (const std::string_view line : split(std::string_view(program).substr(start), '\n')) {
    const size_t equals = line.find('=');
    if (equals != std::string_view::npos)
      setenv(std::string(line.substr(0, equals)).c_str(), std::string(line.substr(equals + 1)).c_str(), 1);
  }
}

}  // namespace
}  // namespace fossilstat

int main() {
  fossilstat::set_appended_variables();
  fossilstat::serve_parent([](const fossilstat::CompilerSettings& settings) {
    return std::make_unique<fossilstat::ToyCompiler>(settings.gpu.empty() ? "navi21" : settings.gpu);
  });
}
