#include "compiler/builtin/combine/combine.h"

namespace fossilstat::builtin::combine {

std::span<const Pass> passes() {
  static constexpr Pass table[] = {
      {"input-modifiers", "read through copies, negations and absolute values", true, propagate_inputs},
      {"omod-copy-prop", "read through them in output modifiers too, rather than fold into them", true,
       propagate_into_output_modifiers},
      {"contract", "join multiplications and additions as fma", true, contract},
      {"fold-addends", "start a chain of fma with the term that would end it", true, fold_addends},
      {"pack-halves", "join f16 operations on the two halves of a register", true, pack_halves},
      {"extract-use-limit", "leave a byte or word extract alone if it has more than four uses", true,
       limit_extract_uses},
      {"fold-extracts", "turn byte and word extracts into SDWA selects", true, fold_extracts},
      {"fuse", "form the other instructions that do the work of two", true, fuse},
      {"output-modifiers", "fold scaling, clamps, f16 conversions and inserts into their source", true, fold_outputs},
      {"settle-signs", "move negations into constants and subtractions", true, settle_signs},
      {"share-constants", "let neighbouring uses of a constant read the same registers", true, share_constants},
      {"join-descriptors", "load neighbouring descriptors with one instruction", true, join_descriptor_loads},
      {"pair-lds", "join accesses to shared memory as ds_read2 and ds_write2", true, pair_shared_accesses},
  };
  return table;
}

}  // namespace fossilstat::builtin::combine
