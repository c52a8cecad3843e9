#include <gtest/gtest.h>

#include <random>

#include "core/error.h"
#include "core/tests/support.h"
#include "db/shader_test/program_file.h"
#include "db/shader_test/text.h"

namespace fossilstat {
namespace {

const std::string clean =
    "[require]\nGL >= 3.2\nGLSL >= 1.50\nGL_ARB_gpu_shader5\n\n[vertex shader]\nvoid main() {\n}\n\n"
    "[fragment shader]\nfloat a[2];\n[[unroll]] for (;;) a\n  [0];\n";
const std::string arb = "[require]\nGL_ARB_fragment_program\n\n[fragment program]\n!!ARBfp1.0\nEND\n";

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

TEST(ShaderTest, ReadsRequirementsAndShaders) {
  const GlProgram expected{.language = GlLanguage::Glsl,
                           .language_version = 150,
                           .api_version = 320,
                           .extensions = {"GL_ARB_gpu_shader5"},
                           .shaders = {{GlStage::Vertex, "void main() {\n}\n"},
                                       {GlStage::Fragment, "float a[2];\n[[unroll]] for (;;) a\n  [0];\n"}}};
  EXPECT_EQ(parse_shader_test(clean), expected);
  EXPECT_EQ(format_shader_test(expected), clean);

  const GlProgram es = parse_shader_test("[require]\nGL ES >= 3.1\nGLSL ES >= 3.10\n[compute shader]\nx");
  EXPECT_EQ(es, (GlProgram{GlLanguage::GlslEs, 310, 310, {}, {{GlStage::Compute, "x\n"}}}));
  EXPECT_EQ(
      parse_shader_test(arb),
      (GlProgram{
          GlLanguage::ArbAssembly, 0, 0, {"GL_ARB_fragment_program"}, {{GlStage::Fragment, "!!ARBfp1.0\nEND\n"}}}));
}

TEST(ShaderTest, ReadsAFileAsPeopleSaveIt) {
  for (const std::string& text : {clean, arb}) {
    for (const std::string& saved : {
             replaced(text, "\n", "\r\n"),
             replaced(text, "\n", "\r\r\n"),
             replaced(text, "\n", "\r"),
             "\xef\xbb\xbf" + text,
             "# A title\n[its own]\n\n" + text,
             "\n\n" + replaced(text, "\nGL", "\n\n \nGL") + "\n\n",
             replaced(text, "program]\n", "program]\n\n"),
             replaced(text, "[require]\n", " [Require] \n# why\nSSO ENABLED\nBindAttribLoc a 1\n"),
             replaced(text, " >= ", ">="),
             text.substr(0, text.size() - 1),
             text + "[test]\ndraw rect -1 -1 2 2\n[anything]\n",
             text + "[test]\n" + '\0',
         }) {
      EXPECT_EQ(format_shader_test(parse_shader_test(saved)), text) << saved;
    }
  }
}

TEST(ShaderTest, NamesTheLineOfDamage) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "line 1: there is no [require] section"},
      {"# title\n\n[vertex shader]\nx\n", "line 3: there is no [require] section before [vertex shader]"},
      {"[vertex shader]\nx\n" + clean, "line 1: there is no [require] section before [vertex shader]"},
      {replaced(clean, "[fragment shader]", "[pixel shader]"), "line 10: unknown section [pixel shader]"},
      {replaced(replaced(clean, "[fragment shader]", "[fragment sh"), "\n", "\r\n"),
       "line 10: unknown section [fragment sh"},
      {clean + clean, "line 14: a second [require] section"},
      {replaced(clean, "1.50", "new"), "line 3: 'GLSL >= new' has no version such as 1.30"},
      {replaced(clean, "GL >= 3.2", "GLSL ES >= 1.00"), "line 3: a second GLSL version"},
      {replaced(clean, "GLSL >= 1.50", ""),
       "line 1: [require] has no line such as 'GLSL >= 1.30' or 'GLSL ES >= 3.00'"},
      {"\n[require]\nGLSL >= 1.10\n[test]\n", "line 2: no shader follows [require]"},
      {clean + "[geometry shader]\n\n", "line 14: [geometry shader] is empty"},
      {clean + "[vertex program]\n!!ARBvp1.0\n", "line 14: GLSL shaders and ARB programs cannot share a file"},
      {"[require]\n[vertex program]\n [x\n", "line 3: an ARB program must begin with !!ARB"},
      {clean + '\0', "line 14: a zero byte, so this is no text file"},
      {"\xff\xfe[", "line 1: the file is encoded as UTF-16; save it as UTF-8"},
  };
  for (const auto& [text, damage] : cases) EXPECT_EQ(error_of([&, &text = text] { parse_shader_test(text); }), damage);
}

TEST(ShaderTest, WhateverItReadsItWritesBackTheSame) {
  const std::string pieces[] = {
      "\n", "\r", " ", "\v", "[", "]", "[test]\n", "GL_x", "#", "GL ES >= 2.0\n", "[vertex program]\n"};
  std::mt19937 random(1);
  size_t read = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string text = round % 2 == 0 ? clean : arb;
    for (int edit = 0; edit < 2; ++edit)
      text.replace(random() % text.size(), random() % 3, pieces[random() % std::size(pieces)]);
    GlProgram program;
    try {
      program = parse_shader_test(text);
    } catch (const Damaged&) {
      continue;
    }
    ++read;
    ASSERT_EQ(parse_shader_test(format_shader_test(program)), program) << text;
  }
  EXPECT_GT(read, 500U);
}

TEST(ProgramFile, GoesByItsContent) {
  const TemporaryFolder folder;
  const auto file_of = [&](const char* name, const std::string& text) {
    write_file(folder / name, text);
    return ProgramFile(folder / name);
  };
  ProgramFile file = file_of("a", clean);
  EXPECT_EQ(file.resolve(0).digest, file_of("b", "title\r\n" + replaced(clean, "\n", "\r\n")).resolve(0).digest);
  EXPECT_NE(file.resolve(0).digest, file_of("c", replaced(clean, "a[2]", "a[3]")).resolve(0).digest);
  EXPECT_NE(file.resolve(0).digest, file_of("d", replaced(clean, "1.50", "1.30")).resolve(0).digest);
  EXPECT_EQ(file.bundle(0), clean);
  write_file(folder / "a", arb);
  EXPECT_CONTAINS(error_of([&] { file.bundle(0); }), "changed while it was being read");

  std::filesystem::resize_file(folder / "a", most_shader_test_bytes + 1);
  EXPECT_EQ(ProgramFile(folder / "a").resolve(0).damage, "the file exceeds the limit of 16 MiB");
}

}  // namespace
}  // namespace fossilstat
