// Any words must be refused by the front end, or else pass every validator on their way to machine code.
#include <cstring>
#include <string_view>

#include "compiler/builtin/program.h"
#include "compiler/builtin/tests/any_pipeline.h"
#include "core/error.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace fossilstat;
  using builtin::Stage;
  if (size < sizeof(uint32_t)) return 0;
  std::vector<uint32_t> words(size / sizeof(uint32_t));
  std::memcpy(words.data(), data, words.size() * sizeof(uint32_t));
  for (const Stage stage : {Stage::Vertex, Stage::Fragment, Stage::Compute}) {
    bool is_translated = false;
    const builtin::CompileOptions options{.validate = true, .on_time = [&](auto, auto) { is_translated = true; }};
    try {
      compile_program(any_pipeline(stage, words), options);
    } catch (const Unsupported&) {
      continue;
    } catch (const CompileError& error) {
      if (is_translated && std::string_view(error.what()).find("too large") == std::string_view::npos) throw;
    }
  }
  return 0;
}
