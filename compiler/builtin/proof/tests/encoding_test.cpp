#include <map>
#include <set>

#include "compiler/builtin/pipeline_input.h"
#include "compiler/builtin/proof/random_program.h"
#include "compiler/builtin/proof/tests/agreement.h"
#include "compiler/rdna/isa/encoding.h"
#include "compiler/rdna/isa/tests/llvm.h"
#include "core/text.h"
#include "db/fossil/archive.h"
#include "db/fossil/find.h"
#include "db/fossil/load.h"

// LLVM reads the binaries that the compiler emits as we do.
namespace fossilstat::builtin::proof {
namespace {

namespace llvm = rdna::llvm;

// Starting llvm-mc costs more than a shader does, so binaries are joined, each with this after it.
constexpr uint32_t separator_word = 0xbf800021;
constexpr std::string_view separator_text = "s_nop 33";

class Binaries {
 public:
  void add(const std::vector<CompiledShader>& shaders) {
    for (const CompiledShader& shader : shaders) {
      ++total_;
      if (!seen_.emplace(shader.code, statistic_of(shader, "Instructions")).second) continue;
      Batch& batch = batches_[shader.info.target.wave_size];
      batch.code.insert(batch.code.end(), shader.code.begin(), shader.code.end());
      batch.code.push_back(separator_word);
      batch.counts.push_back(statistic_of(shader, "Instructions"));
    }
  }

  void add_archives(const Path& folder) {
    for (const ArchiveLocation& location : find_archives(std::array{folder}).archives) {
      Archive archive(location.path);
      for (size_t i = 0; i < archive.pipelines().size(); ++i) {
        try {
          const Pipeline pipeline = load_pipeline(archive.bundle(i));
          for (const ProgramInput& input : programs_of(pipeline)) add(compile_program(input));
        } catch (const Unsupported&) {
          continue;
        } catch (const Damaged&) {
          continue;
        } catch (const CompileError& error) {
          ADD_FAILURE() << fmt::format("{} {:016x}: {}", location.name, archive.pipelines()[i].hash, error.what());
        }
      }
    }
  }

  void check(size_t at_least) const {
    ASSERT_GE(total_, at_least);
    for (const auto& [wave_size, batch] : batches_) check(batch, wave_size);
  }

 private:
  struct Batch {
    std::vector<uint32_t> code;
    std::vector<uint64_t> counts;
  };

  static void check(const Batch& batch, unsigned wave_size) {
    const llvm::Disassembled listing = llvm::disassemble(batch.code, wave_size);
    ASSERT_EQ(listing.errors, "");
    std::vector<uint64_t> counts(1);
    size_t position = 0;
    for (const std::string& line : listing.lines) {
      const isa::Instruction instruction = isa::decode(batch.code, position, wave_size);
      // LLVM spells a swizzle's pattern out, where we keep the number.
      ASSERT_TRUE(instruction.op == isa::Op::ds_swizzle_b32 || isa::to_text(instruction) == line) << line;
      if (line == separator_text)
        counts.push_back(0);
      else
        ++counts.back();
    }
    counts.pop_back();
    EXPECT_EQ(counts, batch.counts);
    for (const std::string& text : {join(listing.lines, "\n"), isa::disassemble(batch.code, wave_size)}) {
      const llvm::Assembled again = llvm::assemble(text, wave_size);
      EXPECT_EQ(again.errors.substr(0, 1000), "");
      EXPECT_TRUE(again.code == batch.code);
    }
    fmt::print("{} distinct binaries in waves of {}, with {} instructions\n", counts.size(), wave_size,
               listing.lines.size() - counts.size());
  }

  size_t total_ = 0;
  std::set<std::pair<std::vector<uint32_t>, uint64_t>> seen_;
  std::map<unsigned, Batch> batches_;  // by wave size
};

TEST(Llvm, ReadsTheSamples) {
  Binaries binaries;
  binaries.add_archives(build_folder() / "samples");
  binaries.check(60);
}

TEST(Llvm, ReadsTheWrittenShadersAndRandomPrograms) {
  Binaries binaries;
  for (const Path& path : pipelines_in(shader_folder())) {
    Scene scene = make_scene(pipeline_of(path));
    scene.wave_size = 0;  // nothing is run
    for (const uint32_t lanes : {32, 64}) binaries.add(compile_scene(scene, in_waves_of(lanes)));
  }
  for (uint64_t seed = 1; seed <= 40; ++seed)
    binaries.add(
        compile_scene(make_scene(random_program(seed)),
                      in_waves_of(seed % 3 == 0 ? 32 : 64, seed % 2 == 0 ? Variation{} : with_few_registers())));
  binaries.check(60);
}

TEST(Llvm, ReadsTheReferenceCorpus) {
  SKIP_WITHOUT_REFERENCE();
  Binaries binaries;
  for (const char* part : {"apps", "sascha-willems"}) binaries.add_archives(reference_folder() / "fossils" / part);
  binaries.check(1000);
}

}  // namespace
}  // namespace fossilstat::builtin::proof
