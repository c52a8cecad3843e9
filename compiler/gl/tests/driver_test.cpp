// What differs between drivers, from their words alone.

#include <gtest/gtest.h>

#include <algorithm>

#include "compiler/gl/identity.h"
#include "compiler/gl/listings.h"
#include "core/catalogue/log_line.h"
#include "core/tests/support.h"

namespace fossilstat::gl {
namespace {

CompilerInfo identified(const std::string& compiler, const std::string& renderer, const std::string& gpu = "",
                        const Environment& environment = {}) {
  return identify({renderer, "4.6 (Core Profile) Mesa 26.2.6", "loaded"}, {.compiler = compiler, .gpu = gpu},
                  environment);
}

const std::string zink = "zink Vulkan 1.4(AMD Radeon RX 6800 (RADV NAVI21) (MESA_RADV))";

TEST(GlIdentity, TellsTheDriverAndItsGpu) {
  const std::array<std::string, 3> cases[] = {
      {"AMD Radeon RX 6800 (radeonsi, navi21, ACO, DRM 3.54, 6.1.0-9-amd64)", "radeonsi", "navi21"},
      {"AMD Radeon RX 580 Series (polaris10, LLVM 15.0.6, DRM 3.49, 6.1.0)", "radeonsi", "polaris10"},
      {"AMD CAYMAN (DRM 2.50.0 / 6.1.0, LLVM 15.0.6)", "r600", "cayman"},
      {"Mesa Intel(R) Arc(tm) A770 Graphics (DG2)", "iris", "dg2"},
      {"Mesa Intel(R) Xe Graphics (TGL GT2)", "iris", "tgl"},
      {"Apple M1 (G13G B1)", "asahi", "g13g"},
      {"FD630", "freedreno", "a630"},
      {"NV124", "nouveau", "124"},
      {"softpipe", "softpipe", ""},
  };
  for (const auto& [renderer, driver, gpu] : cases) {
    for (const CompilerInfo& info : {identified(driver, renderer, gpu), identified("gl", renderer)}) {
      EXPECT_EQ(info.family, driver);
      EXPECT_EQ(info.gpu, gpu);
      EXPECT_EQ(info.version, "Mesa 26.2.6");
    }
  }
  EXPECT_EQ(identified("gl", "Mali-G52 r1 (Panfrost)").family, "loaded");
  EXPECT_EQ(identified("gl", "Mesa Intel(R) HD Graphics 4600 (HSW GT2)").family, "loaded");
  EXPECT_EQ(identified("zink", zink).gpu, "navi21");
  EXPECT_EQ(identified("gl", zink, "", {{"MESA_LOADER_DRIVER_OVERRIDE", "zink"}}).family, "zink");
}

TEST(GlIdentity, LeavesOutTheKernel) {
  EXPECT_EQ(identified("gl", "X (radeonsi, navi21, ACO, DRM 3.54, 6.1.0-9-amd64)").device,
            "X (radeonsi, navi21, ACO, DRM 3.54)");
  EXPECT_EQ(identified("gl", "AMD CAYMAN (DRM 2.50.0 / 6.1.0, LLVM 15.0.6)").device,
            "AMD CAYMAN (DRM 2.50.0, LLVM 15.0.6)");
}

TEST(GlIdentity, RefusesWhatWasNotAskedFor) {
  const std::string llvmpipe = "llvmpipe (LLVM 15.0.6, 256 bits)";
  EXPECT_CONTAINS(error_of([&] { identified("gl", llvmpipe); }), "fell back to llvmpipe");
  EXPECT_CONTAINS(error_of([&] { identified("gl", zink); }), "fell back to zink");
  for (const char* driver : {"radeonsi", "iris", "asahi", "freedreno", "nouveau", "r600", "softpipe"}) {
    for (const std::string& other :
         {llvmpipe, zink, std::string("zink Vulkan 1.4(Apple M1 (G13G B1) (MESA_HONEYKRISP))")})
      EXPECT_CONTAINS(error_of([&] { identified(driver, other); }), "fell back to " + other);
  }
  EXPECT_CONTAINS(error_of([] { identified("freedreno", "FD630", "a750"); }), "no device for a750, only FD630");
}

TEST(GlMessage, IsWrittenAsItWasRead) {
  const std::pair<std::string, LogStyle> cases[] = {
      {"FS shader: 26 instrs, 154 code size, 0.187500 fma, 1:2 spills:fills, 4 (ss), top-down scheduler mode",
       LogStyle::Counts},
      {"FS SIMD8 shader: 21 inst, scheduled with mode lifo, Promoted 2 constants, compacted to 240 bytes.",
       LogStyle::Counts},
      {"Shader Stats: SGPRS: 24 Code Size: 412 (PS, W64)", LogStyle::Labelled},
      {"type: 4, local: 0, gpr: 12, inst: 33", LogStyle::Numbered},
  };
  for (const auto& [message, style] : cases)
    EXPECT_EQ(format_driver_message(read_driver_message(message + '\n').value(), style), message);
  EXPECT_FALSE(read_driver_message("VERT shader: recompiling at draw time"));
  EXPECT_CONTAINS(error_of([] { read_driver_message("FS shader: 1 inst, 2 inst"); }), "cannot be read");
}

std::vector<std::string> assembly_from(const char* driver, std::string output, size_t count = 2) {
  std::ranges::replace(output, '$', *message_mark);
  std::vector<ShaderStats> shaders(count);
  add_listings(output, compiler_of_family(driver).gl, Detail::Assembly, shaders);
  std::vector<std::string> texts(count);
  std::ranges::transform(shaders, texts.begin(), [](const ShaderStats& shader) { return shader.assembly(); });
  return texts;
}

TEST(GlListings, GoToTheShadersWhoseStatisticsFollow) {
  using Texts = std::vector<std::string>;
  EXPECT_EQ(
      assembly_from("radeonsi",
                    "$Shader Disassembly Begin\n$s_nop\n$Shader Disassembly End\n$a remark\n"
                    "$Shader Disassembly Begin\n$s_endpgm\n$Shader Disassembly End\n$Shader Stats: A: 1 (VS, W32)\n"
                    "$Shader Disassembly Begin\n$BB0:\n$Shader Disassembly End\n$Shader Stats: A: 1 (PS, W64)\n"),
      (Texts{"s_nop\ns_endpgm\n", "BB0:\n"}));
  EXPECT_EQ(
      assembly_from("asahi",
                    "shader: MESA_SHADER_VERTEX\nblock0 {\n}\n   0: 3800   wait a\nblock0 {\n}\n  1a: 8800   stop\n"
                    "$VS shader: 2 instrs\n   0: 8800   stop\n$FS shader: 1 instrs\n"),
      (Texts{"3800   wait a\n8800   stop\n", "8800   stop\n"}));
  EXPECT_EQ(assembly_from("iris",
                          "NIR (final form)\nNative code for GLSL3 (sha1 a)\nSIMD8 shader: 1 instructions. 0 loops.\n"
                          "   START B0 (9 cycles)\nmov(8) g1 g2\n\n$FS SIMD8 shader: 1 inst\n"
                          "Native code for GLSL3 (sha1 b)\nmov(16) g1 g2\n\n$FS SIMD16 shader: 1 inst\n"),
            (Texts{"   START B0 (9 cycles)\nmov(8) g1 g2\n", "mov(16) g1 g2\n"}));
  // Its counters of programs would make the text depend on what the worker compiled before.
  const std::string variant =
      "MESA: info: Native code for unnamed VERT shader GLSL7:\nMESA: info: ; VERT prog 7/1: 1 instr\n";
  const std::string both = variant + "MESA: info: nop\nMESA: info: \nMESA: info: NIR\n" + variant + "MESA: info: end\n";
  const std::string statistics = "$VERT shader: 1 inst\n$BVERT shader: 1 inst\n";
  EXPECT_EQ(assembly_from("freedreno", both + statistics), (Texts{"nop\n", "end\n"}));
  EXPECT_EQ(assembly_from("freedreno", variant + both + statistics), (Texts{"", ""}));
  EXPECT_EQ(assembly_from("freedreno", variant + both + statistics + both + statistics, 4),
            (Texts{"", "", "nop\n", "end\n"}));
  EXPECT_EQ(assembly_from("asahi",
                          "   0: 8800   stop\n$GS shader: 1 instrs\n$CS shader: 9 instrs\n"
                          "   0: 3800   wait a\n$VS shader: 1 instrs\n",
                          3),
            (Texts{"8800   stop\n", "", "3800   wait a\n"}));
  EXPECT_EQ(assembly_from("softpipe", "words\n\n" + statistics), (Texts{"", ""}));
}

}  // namespace
}  // namespace fossilstat::gl
