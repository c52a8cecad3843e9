#include "compiler/builtin/mir/fields.h"

#include <type_traits>

namespace fossilstat::builtin::mir {
namespace {

constexpr std::string_view encoding_words[] = {"native", "vop3", "sdwa", "dpp", "dpp8"};
constexpr std::string_view omod_words[] = {"none", "mul2", "mul4", "div2"};
constexpr std::string_view select_words[] = {"byte0", "byte1", "byte2", "byte3", "word0", "word1", "dword"};
constexpr std::string_view unused_words[] = {"pad", "sign_extend", "preserve"};
constexpr std::string_view dim_words[] = {"1d", "2d", "3d", "cube", "1d_array", "2d_array", "2d_msaa", "2d_msaa_array"};
constexpr std::string_view storage_words[] = {"none", "global", "shared", "global+shared", "scratch",
                                              "5",    "6",      "7",      "spills"};
constexpr std::string_view reduction_words[] = {"iadd", "imul", "imin", "imax", "umin", "umax", "and",
                                                "or",   "xor",  "fadd", "fmul", "fmin", "fmax"};

#define FIELD(name, member, ...)                                                        \
  Field {                                                                               \
    name, [](const Instruction& of) { return static_cast<int64_t>(of.member); },        \
        [](Instruction& of, int64_t value) {                                            \
          of.member = static_cast<std::remove_reference_t<decltype(of.member)>>(value); \
        },                                                                              \
        Words(__VA_ARGS__), std::is_same_v<decltype(Instruction().member), bool>        \
  }
#define OWN(member, ...) FIELD(#member, member, __VA_ARGS__)
#define MODIFIER(member, ...) FIELD(#member, mods.member, __VA_ARGS__)

constexpr Field field_table[] = {
    OWN(encoding, encoding_words),
    MODIFIER(offset),
    MODIFIER(offset1),
    MODIFIER(neg),
    MODIFIER(abs),
    MODIFIER(op_sel),
    MODIFIER(op_sel_hi),
    MODIFIER(omod, omod_words),
    MODIFIER(clamp),
    FIELD("select0", mods.select[0], select_words),
    FIELD("select1", mods.select[1], select_words),
    MODIFIER(dst_select, select_words),
    MODIFIER(dst_unused, unused_words),
    MODIFIER(sign_extend),
    MODIFIER(dpp_control),
    MODIFIER(row_mask),
    MODIFIER(bank_mask),
    MODIFIER(bound_control),
    MODIFIER(fetch_inactive),
    MODIFIER(attribute),
    MODIFIER(channel),
    MODIFIER(format),
    MODIFIER(mask),
    MODIFIER(target),
    MODIFIER(dim, dim_words),
    MODIFIER(glc),
    MODIFIER(slc),
    MODIFIER(dlc),
    MODIFIER(offen),
    MODIFIER(idxen),
    MODIFIER(unnormalized),
    MODIFIER(tfe),
    MODIFIER(d16),
    MODIFIER(done),
    MODIFIER(compressed),
    MODIFIER(valid_mask),
    OWN(storage, storage_words),
    FIELD("volatile", is_volatile),
    OWN(precise),
    OWN(contracts),
    OWN(whole_quads),
    OWN(no_helpers),
    OWN(full_exec),
    OWN(fused),
    OWN(short_mask),
    OWN(padded),
    FIELD("copy", resolves_copy),
    OWN(reduction, reduction_words),
    OWN(reduction_bits),
    OWN(cluster_size),
    FIELD("to", target),
};

#undef MODIFIER
#undef OWN
#undef FIELD

}  // namespace

std::span<const Field> fields() { return field_table; }

}  // namespace fossilstat::builtin::mir
