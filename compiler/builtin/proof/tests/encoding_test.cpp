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
      code_.insert(code_.end(), shader.code.begin(), shader.code.end());
      code_.push_back(separator_word);
      counts_.push_back(statistic_of(shader, "Instructions"));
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
    const llvm::Disassembled listing = llvm::disassemble(code_);
    ASSERT_EQ(listing.errors, "");
    std::vector<uint64_t> counts(1);
    size_t position = 0;
    for (const std::string& line : listing.lines) {
      const isa::Instruction instruction = isa::decode(code_, position);
      // LLVM spells a swizzle's pattern out, where we keep the number.
      ASSERT_TRUE(instruction.op == isa::Op::ds_swizzle_b32 || isa::to_text(instruction) == line) << line;
      if (line == separator_text)
        counts.push_back(0);
      else
        ++counts.back();
    }
    counts.pop_back();
    EXPECT_EQ(counts, counts_);
    for (const std::string& text : {join(listing.lines, "\n"), isa::disassemble(code_)}) {
      const llvm::Assembled again = llvm::assemble(text);
      EXPECT_EQ(again.errors.substr(0, 1000), "");
      EXPECT_TRUE(again.code == code_);
    }
    fmt::print("{} binaries, {} of them distinct, with {} instructions\n", total_, counts_.size(),
               listing.lines.size() - counts_.size());
  }

 private:
  size_t total_ = 0;
  std::set<std::pair<std::vector<uint32_t>, uint64_t>> seen_;
  std::vector<uint32_t> code_;
  std::vector<uint64_t> counts_;
};

TEST(Llvm, ReadsTheSamples) {
  Binaries binaries;
  binaries.add_archives(build_folder() / "samples");
  binaries.check(60);
}

TEST(Llvm, ReadsTheWrittenShadersAndRandomPrograms) {
  Binaries binaries;
  for (const Path& path : pipelines_in(shader_folder())) binaries.add(compile_scene(make_scene(pipeline_of(path))));
  for (uint64_t seed = 1; seed <= 40; ++seed)
    binaries.add(compile_scene(make_scene(random_program(seed)), seed % 2 == 0 ? Variation{} : with_few_registers()));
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
