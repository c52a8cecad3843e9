#include "ci/patches/message.h"

#include <gtest/gtest.h>

#include <random>

namespace fossilstat::ci {
namespace {

using Texts = std::vector<std::string>;

Measured navi21(BlockKind kind = BlockKind::Fossil) {
  return {.kind = kind,
          .gpus = {"navi21", "sienna_cichlid"},
          .driver = "radv",
          .statistics = {"Instrs", "Copies"},
          .is_statistic = [](std::string_view name) { return name == "VOPD" || name == "instructions"; }};
}

const std::string new_totals = "Totals from 2 (1.00% of 200) affected shaders:\nInstrs: 5 -> 4 (-20.00%)\n";
const std::string new_fossil = "Foz-DB Navi21:\n" + new_totals;
const std::string old_heading = "Totals from 9 (4.50% of 200) affected shaders:";
const std::string old_lines = "Copies: 7 -> 8 (+14.29%); split: -1.00%, +15.29%\nVOPD: 3 -> 0 (-inf%)\n";
const std::string old_totals = old_heading + '\n' + old_lines;
const std::string sign_off = "Fixes: 12ab (\"x\")\nSigned-off-by: A <a@b>\n";
const std::string lost_and_gained = "LOST:   3\nGAINED: 0\n";

std::string paragraph_on(const std::string& name) {
  return "total " + name + " in shared programs: 20 -> 10 (-50.00%)\n" + name +
         " in affected programs: 10 -> 0\nhelped: 4\nHURT: 0\n" + name + " are helped.\n";
}

void expect_amended(const std::string& message, const std::string& expected, const std::string& block = new_fossil,
                    const Measured& measured = navi21()) {
  EXPECT_EQ(with_block(message, block, measured), expected) << message;
  EXPECT_EQ(with_block(expected, block, measured), expected) << message;
}

TEST(Message, GetsANewBlockAboveItsTrailers) {
  const std::string scissors = "# ------------------------ >8 ------------------------\n";
  const std::pair<std::string, std::string> around[] = {
      {"aco: subject\n", ""},
      {"\n\naco: subject\n", "\n\n"},
      {"s\n\nBody.  \n", "\n\n" + sign_off},
      {"s\n", "\nCloses: 1\n\n" + sign_off},
      {"s\n", "\n" + sign_off + "[b: rebased]\n"},
      {"s\n", "\nCloses: 1\n  and 2\n(cherry picked from commit 12ab)\n"},
      {"s\n", "\n" + sign_off + "\n# Conflicts:\n#\ta.c\n"},
      {"s\n", "\n" + sign_off + "---\nv1 had\n\nFoz-DB Navi21:\n" + old_totals},
      {"s\n", "\n" + scissors + "Foz-DB Navi21:\n" + old_totals},
      {"s\n\nHeading\n---\n\nNote: this\nis prose.\n", ""},
      {"s\n\n" + paragraph_on("bytes") + '\n' + lost_and_gained, '\n' + sign_off},
      {"s\n\nDG2: No changes.\n", ""}};
  for (const auto& [above, below] : around) expect_amended(above + below, above + '\n' + new_fossil + below);
  expect_amended("s", "s\n\n" + new_fossil);
  expect_amended("s\n\n" + old_totals + sign_off, "s\n\n" + old_totals + '\n' + new_fossil + '\n' + sign_off);
}

TEST(Message, NeverGetsABlockAsItsSubject) {
  for (const std::string message : {"", "\n", " \r\n\n"}) expect_amended(message, message);
  expect_amended("Foz-DB Navi21:\n" + old_totals, "Foz-DB Navi21:\n" + old_totals + '\n' + new_fossil);
}

TEST(Message, KeepsABlockWhoseTitleCouldEndASentence) {
  for (const std::string prose : {"It helps most\non Navi21:\n", "The numbers come from\nfossil-db on Navi21:\n",
                                  "Navi31 and\nNavi21 had similar results. (Navi21 shown)\n", "With LLVM:\nNavi21:\n"})
    expect_amended("s\n\n" + prose + old_totals, "s\n\n" + prose + old_totals + '\n' + new_fossil);
}

TEST(Message, KeepsABlockThatIsEditedQuotedOrOfAnotherCompiler) {
  const std::string titled = "Foz-DB Navi21:\n" + old_heading + "\nInstrs: 9 -> 8 (-11.11%)\n";
  for (const std::string& kept :
       Texts{titled + "Copies: 4 -> 3 (-25.00%)  <- the point\nVOPD: 1 -> 2 (+100.00%)\n",
             titled + "Copies: 4 -> 3 (-25.00%); split: -26.00%,\n+1.00%\n",
             titled + "FPS in Doom: 100 -> 104 (+4.00%)\nVOPD: 1 -> 2 (+100.00%)\n", "Old:\n```\n" + titled + "```\n",
             "It claimed:\n\n    Foz-DB Navi21:\n    " + old_heading + "\n    Instrs: 9 -> 8 (-11.11%)\n",
             "With LLVM (RADV_DEBUG=llvm):\n" + titled, "radeonsi also gains.\n\n" + titled}) {
    expect_amended("s\n\n" + kept, "s\n\n" + kept + '\n' + new_fossil);
  }
  const std::string remark = "Left out of the totals: two shaders that hang.\n";
  expect_amended("s\n\n" + titled + remark, "s\n\n" + new_fossil + remark);
}

TEST(Message, LosesAnOutdatedBlockWhenNothingChanges) {
  expect_amended("s\n\n" + new_fossil + '\n' + sign_off, "s\n\n" + sign_off, "");
  expect_amended("s\n\nAbove.\n" + new_fossil + "\nBelow.\n\n" + new_fossil, "s\n\nAbove.\n\nBelow.\n", "");
  for (const std::string& message :
       Texts{"s\n\n\nodd  spacing", "s\n\nFoz-DB Navi21: No changes.\n", "s\n\n" + old_totals})
    expect_amended(message, message, "");
}

TEST(Message, KnowsSeveralGpusAndTheUsersTitles) {
  Measured measured = navi21();
  measured.gpus.emplace_back("vega10");
  const std::string both = new_fossil + "\nFoz-DB Vega10: No changes.\n";
  expect_amended("s\n\nFoz-DB Vega10 and Navi21 had similar results. (Vega10 shown)\n" + old_totals + "Below.\n",
                 "s\n\n" + both + "Below.\n", both, measured);
  expect_amended("s\n\nVega 10:\n" + old_totals + "\nBetween.\n\nNavi21:\n" + old_totals,
                 "s\n\n" + both + "\nBetween.\n", both, measured);
  measured.titles = {"My RDNA2 card.", "GFX9:"};
  const std::string titled = "My RDNA2 card.\n" + new_totals + "\nGFX9: No changes.\n";
  expect_amended("s\n\nMy RDNA2 card. and GFX9 had similar results. (My RDNA2 card. shown)\n" + old_totals,
                 "s\n\n" + titled, titled, measured);
  expect_amended("s\n\nMy RDNA2 card.\n" + old_totals, "s\n\n" + titled, titled, measured);
  measured.titles = {""};
  expect_amended("s\n", "s\n\n" + new_totals, new_totals, measured);
}

TEST(Message, EndsAShaderDbBlockWhereAnUntitledOneBegins) {
  const std::string block = "shader-db Navi21:\n" + paragraph_on("Instrs");
  const std::string old = "s\n\nshader-db (navi21):\n\n" + paragraph_on("Copies") + '\n' + paragraph_on("Instrs");
  for (const std::string& other :
       {paragraph_on("instructions") + '\n' + lost_and_gained, paragraph_on("Instrs"), "   " + paragraph_on("Copies")})
    expect_amended(old + '\n' + other, "s\n\n" + block + '\n' + other, block, navi21(BlockKind::ShaderDb));
}

// Builds messages from pieces, and knows of each piece whether amending is to keep it.
class MessageMaker {
 public:
  explicit MessageMaker(uint32_t seed) : random_(seed) {}

  const std::string& pick(const Texts& texts) { return texts[random_() % texts.size()]; }
  bool one_in(uint32_t count) { return random_() % count == 0; }

  std::string prose() {
    return pick({"Only compute shaders matter, and the worst is a benchmark:\n", "v2: 3 -> 4 uses\n",
                 "Instrs: 5 -> 6 (+20.00%) in one game is noise.\n", "Most shaders are helped.\n",
                 "helped: mostly Doom\n", "Lost: 3 shaders (all in one game)\n", "No fossil-db changes on Navi21.\n",
                 "Navi21 had similar results.\n", "Compile time: 10 -> 12 (+20.00%)\n", "# a comment\n",
                 "Caf\xe9 au lait \t\n", "fossil-db is unhappy about this (sorry)\n", "Totals: see below\n",
                 "> Foz-DB Navi21:\n> " + old_heading + "\n> Instrs: 1 -> 2 (+100.00%)\n"});
  }

  std::string body(BlockKind kind) {
    const std::string crashes = "Newly crashing: 2 pipelines, not in the totals (a/0000000000000001 and 1 more)\n";
    const std::string shard = "Left out of the totals: all but shard 1/2 of the corpus\n";
    if (kind == BlockKind::Fossil) {
      return pick({old_totals, "Totals:\n" + old_lines + '\n' + old_totals, "Totals:\n\n" + old_totals,
                   old_totals + crashes + shard, old_heading + '\n' + crashes});
    }
    const std::string in_full =
        "total instructions in shared programs: 9 -> 8 (-11.11%)\nhelped: 5 / HURT: 0\n"
        "helped stats (rel) min: <.01% max: 2.00% x\u0304: 1.00% x\u0303: 1.00%\n"
        "95% mean confidence interval for instructions value: -2.00 1.00\n"
        "Inconclusive result (value mean confidence interval includes 0).\n";
    return pick({paragraph_on("Instrs"),
                 paragraph_on("Instrs") + '\n' + paragraph_on("Copies") + '\n' + lost_and_gained, in_full,
                 crashes + '\n' + lost_and_gained, lost_and_gained});
  }

  std::string titled(BlockKind kind, const std::string& gpu) {
    const std::string corpus = kind == BlockKind::Fossil ? pick({"Foz-DB", "fossil-db", "Fossil DB"}) : "shader-db";
    if (one_in(6)) return corpus + ' ' + gpu + ": No changes.\n";
    const std::string title =
        pick({corpus + ' ' + gpu + ":\n", corpus + " (" + gpu + "):\n", corpus + " results (RADV, " + gpu + ")\n\n"});
    if (!one_in(4)) return title + body(kind);
    std::string indented;
    for (const char letter : title + body(kind))
      indented.append((indented.empty() || indented.back() == '\n') && letter != '\n' ? "   " : "").push_back(letter);
    return indented;
  }

  // `alone` when a blank line is above it.
  std::string measured_block(BlockKind kind, bool alone) {
    const std::string gpu = pick({"Navi21", "Navi 21", "navi21", "NAVI21", "Sienna Cichlid"});
    if (kind == BlockKind::Fossil && one_in(8)) return old_heading + " (" + gpu + ")\n" + old_lines;
    if (alone && one_in(3)) return pick({gpu + '\n', gpu + ":\n", "Changes on " + gpu + ":\n\n"}) + body(kind);
    return titled(kind, gpu);
  }

  std::string other_block(BlockKind measured) {
    const BlockKind other = measured == BlockKind::Fossil ? BlockKind::ShaderDb : BlockKind::Fossil;
    const std::string gpu = pick({"Navi31", "Navi 2", "Navi210", "GFX10.3", "Lunar Lake", "a750", "Navi21, wave32",
                                  "Navi21 and Vega10", "Navi21 radeonsi"});
    return pick({titled(measured, gpu), titled(other, gpu), titled(other, "Navi21"), "Navi21:\n" + body(other),
                 gpu + '\n' + body(measured), "Untitled, as here:\n" + body(measured),
                 "Foz-DB Navi21 and Vega10 had similar results. (Navi21 shown)\n" + body(measured),
                 old_heading + " (GFX10.3)\n" + old_lines});
  }

 private:
  std::mt19937 random_;
};

TEST(Message, AmendingChangesOnlyTheMeasuredBlock) {
  for (uint32_t seed = 0; seed < 600; ++seed) {
    MessageMaker make(seed);
    const BlockKind kind = make.one_in(2) ? BlockKind::Fossil : BlockKind::ShaderDb;
    const std::string crash = "Newly crashing: 1 pipeline, not in the totals (b/0000000000000002)\n";
    const std::string block = kind == BlockKind::Fossil
                                  ? new_fossil + make.pick({"", crash})
                                  : "shader-db Navi21:\n" + make.pick({"", paragraph_on("Copies") + '\n'}) + crash +
                                        make.pick({"", "\nLOST:   1\nGAINED: 0\n"});
    const auto pieces = [&] {
      std::string text;
      while (!make.one_in(3))
        text += make.pick({"", "\n", "\n\n"}) + (make.one_in(2) ? make.prose() : make.other_block(kind));
      return text;
    };
    std::string above = "aco: subject\n\nBody.\n" + pieces();
    std::string below = pieces();
    std::string old;
    const std::string trailers = make.pick({"", '\n' + sign_off, "\nCloses: 1\n  and 2\n" + sign_off,
                                            '\n' + sign_off + "(cherry picked from commit 12ab)\n"});
    if (make.one_in(4)) {
      above += below + "\nThat is all.\n";
      below.clear();
    } else {
      const bool alone = make.one_in(2);
      above += alone ? "\n" : "";
      old = make.measured_block(kind, alone);
    }
    Texts texts = {above + old + below + trailers, above + (old.empty() ? "\n" : "") + block + below + trailers};
    if (make.one_in(4)) {
      for (std::string& text : texts) {
        for (size_t at = 0; (at = text.find('\n', at)) != std::string::npos; at += 2) text.insert(at, "\r");
      }
    }
    SCOPED_TRACE(seed);
    expect_amended(texts[0], texts[1], block, navi21(kind));
    if (HasFailure()) return;
  }
}

}  // namespace
}  // namespace fossilstat::ci
