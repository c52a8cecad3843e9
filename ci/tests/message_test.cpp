#include "ci/message.h"

#include <gtest/gtest.h>

namespace fossilstat::ci {
namespace {

TEST(Message, GetsItsBlockAboveTheTrailersAndLosesOnlyOlderBlocks) {
  const std::string block =
      "Foz-DB Navi21:\nTotals from 2 (1.00% of 200) affected shaders:\nInstrs: 5 -> 4 (-20.00%)\n";
  const std::string old =
      "Totals from 9 (4.50% of 200) affected shaders: (GFX10.3)\nCopies: 7 -> 8 (+14.29%); split: -1.00%, +15.29%\n";
  const std::string signed_off = "Fixes: 12ab (\"x\")\nSigned-off-by: A <a@b>\n";
  const std::string shader_db = "total bytes in shared programs: 2 -> 1 (-50.00%)\nhelped: 1\nHURT: 0\n";
  const std::pair<std::string, std::string> cases[] = {
      {"aco: subject\n", "aco: subject\n\n" + block},
      {"aco: subject", "aco: subject\n\n" + block},
      {"", "\n\n" + block},
      {"s\n\nBody.\n\n" + signed_off, "s\n\nBody.\n\n" + block + "\n" + signed_off},
      {"s\n\nCloses: 1\n\n" + signed_off, "s\n\n" + block + "\nCloses: 1\n\n" + signed_off},
      {"s\n\n" + signed_off + "[b: rebased]\n", "s\n\n" + block + "\n" + signed_off + "[b: rebased]\n"},
      {"s\n\nNote: this\nis prose.\n", "s\n\nNote: this\nis prose.\n\n" + block},
      {"s\n\n" + old + "\n" + signed_off, "s\n\n" + block + "\n" + signed_off},
      {"s\n\nFossil DB changes on Sienna Cichlid:\n\n" + old, "s\n\n" + block},
      {"s\n\nGFX9:\n" + old + "\nGFX10:\n" + old + "\nMore.\n", "s\n\nMore.\n\n" + block},
      {"s\n\nIt helps, as\nthese show:\n" + old + "v2: 3 -> 4 uses\n",
       "s\n\nIt helps, as\nthese show:\nv2: 3 -> 4 uses\n\n" + block},
      {"s\n\nFoz-DB Navi21: No changes.\n\nFoz-DB A and B had similar results. (A shown)\n" + old, "s\n\n" + block},
      {"s\n\nFoz-DB Vega10: No shader compiled in both runs.\n", "s\n\n" + block},
      {"s\n\n" + shader_db, "s\n\n" + shader_db + "\n" + block},
  };
  for (const auto& [message, expected] : cases) {
    EXPECT_EQ(with_block(message, block, BlockKind::Fossil), expected);
    EXPECT_EQ(with_block(expected, block, BlockKind::Fossil), expected);
  }
  EXPECT_EQ(with_block("s\n\n" + block + "\n" + signed_off, "", BlockKind::Fossil), "s\n\n" + signed_off);
  EXPECT_EQ(with_block("s\n\n\nodd  spacing", "", BlockKind::Fossil), "s\n\n\nodd  spacing");
  EXPECT_EQ(with_block("s\n\n" + shader_db + "\n" + shader_db + "\n" + block, shader_db, BlockKind::ShaderDb),
            "s\n\n" + block + "\n" + shader_db);
}

}  // namespace
}  // namespace fossilstat::ci
