// Which places of shared memory move to registers. proof/shaders/shared_scalars.comp checks the results.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "compiler/builtin/ir/tests/support.h"
#include "compiler/builtin/opt/opt.h"

namespace fossilstat::builtin::opt {
namespace {

// A shader that does that and then reads the dword at 8.
std::string after_promotion(std::string_view body, std::string_view header = "shader compute 64x1x1") {
  return ir::after_pass(promote_shared_scalars, fmt::format(R"({}
    %id:32 = lane_index
    %u:32 = load_constant 0:64, 0
    %first:1 = ieq %id, 0
    {}
    %x:32 = load_shared 0 imm=8
    store_output %x)",
                                                            header, body));
}

bool is_promoted(std::string_view body, std::string_view header = "shader compute 64x1x1") {
  return after_promotion(body, header).find("load_shared") == std::string::npos;
}

TEST(SharedScalars, NeedAWorkgroupOfOneWave) {
  EXPECT_TRUE(is_promoted("store_shared 8, %u"));
  EXPECT_FALSE(is_promoted("store_shared 8, %u", "shader compute 65x1x1"));
  EXPECT_FALSE(is_promoted("store_shared 8, %u", "shader compute 64x1x1 wave32"));
}

TEST(SharedScalars, StayWhereAnythingElseMayReach) {
  EXPECT_TRUE(is_promoted("store_shared %u, 1 imm=12"));
  EXPECT_TRUE(is_promoted("store_shared 10, 1:16"));
  EXPECT_FALSE(is_promoted("store_shared %u, 1 imm=4"));
  EXPECT_FALSE(is_promoted("%old:32 = atomic_shared 8, 1"));
  EXPECT_FALSE(is_promoted("store_shared 8, 1 coherent"));
}

TEST(SharedScalars, AreBroadcastOnlyAfterADivergentIf) {
  const auto broadcasts = [](std::string_view condition) {
    const std::string body = fmt::format("%c:1 = ieq {}, 3\nif %c\nstore_shared 8, %u\nelse\nendif", condition);
    return after_promotion(body).find("read_lane") != std::string::npos;
  };
  EXPECT_TRUE(broadcasts("%id"));
  EXPECT_FALSE(broadcasts("%u"));
}

TEST(SharedScalars, StayIfStoredInALoopThatLanesLeaveApart) {
  const auto loop = [](std::string_view bound) {
    return fmt::format(R"(
      loop 0
        %i:32 = phi
        %done:1 = uge %i, {}
        if %done
          break
        else
        endif
        store_shared 8, %i
        %next:32 = iadd %i, 1
        continue %next
      endloop)",
                       bound);
  };
  EXPECT_TRUE(is_promoted(loop("%u")));
  EXPECT_FALSE(is_promoted(loop("%id")));
}

}  // namespace
}  // namespace fossilstat::builtin::opt
