#include <gtest/gtest.h>

#include "compiler/builtin/mir/fields.h"
#include "compiler/builtin/mir/text.h"
#include "compiler/builtin/mir/validate.h"
#include "core/tests/support.h"

namespace fossilstat::builtin::mir {
namespace {

constexpr std::string_view structured = R"(compute 64 2 1
%1:v1@v0, %2:s1@s2 = p_start
%3:v1 = v_add_f32 %1, 0x40400000 neg=1 omod=mul2 clamp
p_loop
  %4:v1 = p_phi %3, undef:v1
  %5:s1@scc = s_cmp_eq_u32 %2, -1
  p_if %5
    p_break
  p_else
  p_end_if
p_end_loop
%6:s2 = p_mask_phi -1L
exp %3, _, _, _ mask=1
)";

TEST(MachineText, PrintsWhatItParsed) {
  const std::string_view graph = R"(fragment hardware
b0:
  s[2:3], scc = s_and_b64 vcc, exec
b1: linear=0,1 logical=0 loops=1 uniform=2 divergent=3 leaves_iteration
  s_cbranch_execnz to=1
)";
  for (const std::string_view text : {structured, graph}) {
    const Program program = parse_program(text);
    validate(program);
    EXPECT_EQ(to_text(program), text);
  }
}

TEST(MachineText, EveryFieldSurvives) {
  for (const Field& field : fields()) {
    Program program = parse_program("s_nop");
    const int64_t value = field.get(Instruction()) ^ 1;
    field.set(*program.body()[0], value);
    EXPECT_EQ(field.get(*parse_program(to_text(program)).body()[0]), value) << field.name;
  }
}

TEST(MachineText, TakesOtherLineEndsTabsCapitalsAndComments) {
  EXPECT_EQ(to_text(parse_program("Vertex\r\n\r\n\t%1:V1 = V_MOV_B32\t0.5 ; a half\r\n")),
            "vertex\n%1:v1 = v_mov_b32 0x3f000000\n");
}

TEST(MachineText, AnErrorNamesTheLineAndTheCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"\nv_nothing", "line 2: 'v_nothing' is not an opcode"},
      {"%1 = v_mov_b32 0", "needs a class"},
      {"%1:v1 =", "an opcode must follow"},
      {"%1:v1 = v_mov_b32 %2", "%2 is never defined"},
      {"%1:v1 = v_mov_b32 0 neg=300", "does not fit"},
      {"%99999999999:v1 = v_mov_b32 0", "is not between"},
      {"v[3:1] = v_mov_b32 0", "is not between"},
      {"b1:", "the next block is b0"},
  };
  for (const auto& [text, message] : cases) EXPECT_CONTAINS(error_of([text = text] { parse_program(text); }), message);
}

TEST(MachineValidator, NamesTheRuleThatIsBroken) {
  const std::pair<const char*, const char*> cases[] = {
      {"%3:s1 = p_copy %1", "never copied into an SGPR"},
      {"%3:v2 = p_create_vector %1", "as many dwords as it reads"},
      {"%3:v1 = p_extract_vector %1, 1", "inside its tuple"},
      {"%3:v1 = v_fma_f32 %2, 3.0, 5.0", "at most one literal"},
      {"%3:v2 = v_not_b32 %1", "size of the result"},
      {"%3:s1 = s_not_b32 %1", "cannot read a VGPR"},
      {"%1:v1 = v_not_b32 %1", "one definition"},
      {"ds_write_b32 %1, %1", "names its storage"},
      {"exec = s_mov_b64 0L", "writes only temps"},
      {"p_if %1\np_else\np_end_if", "a condition is"},
      {"p_if %2\np_end_if", "markers nest"},
      {"p_break", "inside a loop"},
      {"p_loop\np_break\ns_nop\np_end_loop", "nothing follows a jump"},
      {"p_if %2\np_else\np_end_if\n%3:v1 = p_phi %1", "an operand for each edge"},
      {"p_if %2\n%3:v1 = v_not_b32 %1\np_else\np_end_if\n%4:v1 = v_not_b32 %3", "visible"},
      {"p_if %2\n%3:v1 = v_not_b32 %1\np_else\np_end_if\n%4:v1 = p_phi %1, %3", "visible"},
  };
  for (const auto& [text, rule] : cases) {
    const Program program = parse_program(std::string("%1:v1@v0, %2:s1@s0 = p_start\n") + text);
    EXPECT_CONTAINS(error_of([&] { validate(program); }), rule);
  }
}

TEST(MachineValidator, AGraphListsItsEdges) {
  const Program program = parse_program("compute graph\nb0:\ns_cbranch_execz to=2\nb1: linear=0\nb2: linear=1");
  EXPECT_CONTAINS(error_of([&] { validate(program); }), "b0 to b2");
}

}  // namespace
}  // namespace fossilstat::builtin::mir
