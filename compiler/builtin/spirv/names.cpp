#include "compiler/builtin/spirv/names.h"

namespace fossilstat::builtin::spirv {
namespace {

struct GrammarName {
  Named kind;
  uint32_t value;
  const char* name;
};

constexpr GrammarName grammar_names[] = {
#include "spirv_names.inc"
};

}  // namespace

std::string name_of(Named kind, uint32_t value) {
  for (const GrammarName& entry : grammar_names) {
    if (entry.kind == kind && entry.value == value) return entry.name;
  }
  return std::to_string(value);
}

}  // namespace fossilstat::builtin::spirv
