// The commands on GL programs, with the driver that needs no shim.

#include <fmt/core.h>

#include <algorithm>

#include "compiler/gl/tests/gl_fixture.h"
#include "compiler/search_paths.h"

namespace fossilstat::gl {
namespace {

class Softpipe : public WithGl {
 protected:
  void add(const std::string& name, const std::string& text) const {
    const Path path = folder / "corpus" / (name + ".shader_test");
    create_directories(path.parent_path());
    write_file(path, text);
  }
  static std::string fragment(const std::string& body, const std::string& needs = "GLSL >= 1.20") {
    return fmt::format("[require]\n{}\n[fragment shader]\nuniform vec4 a;\nvoid main() {{ {} }}\n", needs, body);
  }

  static Path system_egl() { return find_in_folders(library_folders("/usr"), "libEGL_mesa.so.0").value(); }
  static Path system_driver() {
    for (const Path& file : std::filesystem::directory_iterator(system_egl().parent_path())) {
      if (file.filename().native().starts_with("libgallium-")) return file;
    }
    return system_egl().parent_path() / "dri/swrast_dri.so";
  }

  const std::string plain = fragment("gl_FragColor = a * a;");
  const std::string faulty_egl = build_folder() / "compiler/gl/tests/libfaulty-egl.so";
};

TEST_F(Softpipe, CompilesEveryLanguageAndStageThatItHas) {
  std::multiset<std::string> shaders;
  for (const std::string& line : log_of("all", {samples})) shaders.insert(line.substr(0, line.find(" shader: ")));
  EXPECT_EQ(shaders, (std::multiset<std::string>{
                         "gl/legacy/blur.shader_test - FS", "gl/legacy/fog.shader_test - FS",
                         "gl/legacy/transform.shader_test - VS", "gl/mobile/outlined_text.shader_test - FS",
                         "gl/mobile/outlined_text.shader_test - VS", "gl/mobile/springs.shader_test - CS",
                         "gl/scene/lit_surface.shader_test - FS", "gl/scene/lit_surface.shader_test - VS",
                         "gl/scene/sparks.shader_test - FS", "gl/scene/sparks.shader_test - GS",
                         "gl/scene/sparks.shader_test - VS"}));
  EXPECT_CONTAINS(fossilstat({"failures", "all"}).out, "unsupported: needs");
}

TEST_F(Softpipe, ResultsDoNotDependOnOrderJobsOrShards) {
  const LogLines whole = log_of("one", {samples, "-j", "1"});
  EXPECT_EQ(log_of("three", {samples, "-j", "3", "--no-cache"}), whole);
  for (const std::string shard : {"1", "2"})
    EXPECT_EQ(run("merged", {samples, "--db", shard + ".db", "--shard", shard + "/2"}).status, 0);
  ASSERT_EQ(fossilstat({"merge", "merged", "2.db", "1.db"}).status, 0);
  EXPECT_EQ(lines_of_log(fossilstat({"export", "merged"}).out), whole);
  for (const std::string& line : log_of("alone", {samples + "/scene/sparks.shader_test", "--no-cache"}))
    EXPECT_EQ(whole.count("gl/" + line), 1U) << line;
}

TEST_F(Softpipe, AShaderThatRecursIsLinkedAfreshEachTime) {
  const std::string vertex =
      "[require]\nGLSL >= 1.20\n[vertex shader]\nvarying vec4 x, y;\n"
      "void main() { x = gl_Vertex; y = sin(gl_Color); gl_Position = gl_Vertex; }\n";
  LogLines alone;
  for (int i = 0; const char* used : {"x", "y", "x * y", "vec4(1.0)", "y + y"}) {
    const std::string name = fmt::format("a/{}", i++);
    add(name,
        vertex + fmt::format("[fragment shader]\nvarying vec4 x, y;\nvoid main() {{ gl_FragColor = {}; }}\n", used));
    alone.merge(log_of("alone", {"corpus/" + name + ".shader_test", "--force", "--no-cache"}));
  }
  EXPECT_EQ(log_of("together", {"corpus/a", "-j", "1", "--no-cache"}), alone);
}

TEST_F(Softpipe, GivesEachProgramOneOutcome) {
  add("a/good", plain);
  add("a/extension", fragment("", "GLSL >= 1.20\nGL_MESA_no_such_thing"));
  add("a/version", fragment("", "GLSL >= 9.90"));
  add("a/api", fragment("", "GL >= 9.9\nGLSL >= 1.20"));
  add("a/syntax", fragment("gl_FragColor = b;"));
  add("a/link", plain + "[vertex shader]\nuniform float a;\nvoid main() { gl_Position = vec4(a); }\n");
  add("a/arb", "[require]\nGL_ARB_vertex_program\n[vertex program]\n!!ARBvp1.0\nJUMP;\nEND\n");
  add("a/section", plain + "[pixel shader]\n");
  const CommandResult result = run("x", {"corpus"});
  EXPECT_EQ(result.status, 1) << result.err;
  EXPECT_CONTAINS(result.out, "8 programs, 1 shader: 1 compiled, 3 unsupported, 1 damaged, 3 failed");
  const std::string failures = fossilstat({"failures", "x", "--all"}).out;
  for (const char* words :
       {"unsupported: needs GL_MESA_no_such_thing", "unsupported: needs GLSL 9.90", "unsupported: needs OpenGL 9.9",
        "failed: the fragment shader does not compile: `b' undeclared", "| 0:2(",
        "failed: it does not link: uniform `a'", "failed: the vertex program does not compile",
        "damaged: line 6: unknown section [pixel shader]"})
    EXPECT_CONTAINS(failures, words);
  EXPECT_LACKS(failures, "0000000000000000");
}

TEST_F(Softpipe, NamesAProgramThatGivesNoStatistics) {
  add("a/silent", plain);
  const CommandResult result =
      run("x", {"corpus", "--env", "GALLIUM_DRIVER=llvmpipe", "--env", "RENDERER=softpipe", "--preload", faulty_egl});
  EXPECT_EQ(result.status, 2);
  EXPECT_CONTAINS(result.out, "the driver reports no statistics for it (in corpus/a/silent.shader_test)");
}

TEST_F(Softpipe, ACrashAndAHangCostOneProgramEach) {
  for (int i = 0; i < 20; ++i) add(fmt::format("a/{}", i), fragment(fmt::format("gl_FragColor = a * {}.5;", i)));
  add("a/10a", fragment("/* CRASH */ gl_FragColor = a;"));
  add("a/10b", fragment("/* HANG */ gl_FragColor = a;"));
  LogLines sound = log_of("sound", {"corpus"});
  ASSERT_EQ(std::erase_if(sound,
                          [](const std::string& line) {
                            return line.starts_with("corpus/a/10a") || line.starts_with("corpus/a/10b");
                          }),
            2U);
  const CommandResult result = run("faulty", {"corpus", "--preload", faulty_egl, "--timeout", "5", "-j", "1"});
  EXPECT_EQ(result.status, 1) << result.err;
  EXPECT_CONTAINS(result.out, "20 compiled, 1 crashed, 1 timed out");
  EXPECT_EQ(lines_of_log(fossilstat({"export", "faulty"}).out), sound);
  EXPECT_CONTAINS(fossilstat({"failures", "faulty"}).out, "the driver's last words");
  EXPECT_EQ(fossilstat({"gate", "sound", "faulty"}).status, 1);
}

TEST_F(Softpipe, ReusesByContentAndDriver) {
  add("a/1", plain);
  add("a/2", fragment("gl_FragColor = a;"));
  log_of("first", {"corpus"});
  add("b/renamed", "\xef\xbb\xbf# Saved again\r\n" + plain);
  add("a/2", fragment("gl_FragColor = a + a.wzyx;"));
  EXPECT_CONTAINS(run("edited", {"corpus"}).out, "1 sent to the compiler, 2 reused");
  EXPECT_CONTAINS(run("setting", {"corpus", "--env", "MESA_GLSL_VERSION_OVERRIDE=140"}).out, " 0 reused");

  const Path egl = folder / "mesa/lib/libEGL_mesa.so.0";
  create_directories(egl.parent_path());
  const std::string library = read_file(system_egl());
  write_file(egl, library);
  const CommandResult half = run("half", {"corpus", "--icd", "mesa"});
  EXPECT_EQ(half.status, 2);
  EXPECT_CONTAINS(half.err, "but the system's /usr/lib");
  EXPECT_LACKS(half.err, "It printed");
  EXPECT_CONTAINS(run("system", {"corpus", "--icd", "/usr"}).out, "3 reused");
  EXPECT_CONTAINS(fossilstat({"run", "nameless", "corpus", "--icd", "mesa"}).err, "for a GL driver, add --compiler");
  copy_file(system_driver(), egl.parent_path() / system_driver().filename());
  EXPECT_CONTAINS(run("copied", {"corpus", "--icd", "mesa"}).out, "3 reused");
  write_file(egl, library + "rebuilt");
  EXPECT_CONTAINS(run("rebuilt", {"corpus", "--icd", "mesa/lib"}).out, " 0 reused");
  write_file(egl, "broken");
  EXPECT_CONTAINS(run("broken", {"corpus", "--icd", "mesa"}).err, "cannot use Mesa's EGL");
  EXPECT_CONTAINS(run("absent", {"corpus", "--icd", "corpus"}).err, "leads to no libEGL_mesa.so.0");
}

TEST_F(Softpipe, RefusesToFallBack) {
  const Words llvmpipe = {samples, "--env", "LIBGL_ALWAYS_SOFTWARE=1", "--env", "GALLIUM_DRIVER=llvmpipe"};
  for (const char* compiler : {"gl", "softpipe", "radeonsi"}) {
    const CommandResult result = run("x", llvmpipe, compiler);
    EXPECT_EQ(result.status, 2);
    EXPECT_CONTAINS(result.err, "fell back to llvmpipe");
    EXPECT_LACKS(result.err, "ATTENTION");
  }
  EXPECT_CONTAINS(run("x", {samples, "--env", "LIBGL_ALWAYS_SOFTWARE=1", "--env", "GALLIUM_DRIVER=softpipe"}, "gl").out,
                  "(softpipe, Mesa");
}

TEST_F(Softpipe, EachCompilerTakesItsOwnKind) {
  add("a/1", plain);
  const CommandResult alone = run("x", {"corpus"}, "builtin");
  EXPECT_EQ(alone.status, 2);
  EXPECT_CONTAINS(alone.err, "1 GL program, which builtin does not take; use --compiler with one of radeonsi, iris");
  copy_file(build_folder() / "samples/packed.foz", folder / "corpus/packed.foz");
  EXPECT_CONTAINS(run("vulkan", {"corpus"}, "builtin").out, "Left out 1 GL program");
  EXPECT_CONTAINS(run("gl", {"corpus"}).out, "Left out 1 Vulkan archive");
  const std::string info = fossilstat({"info", "corpus"}).out;
  EXPECT_CONTAINS(info, "packed.foz: 8 pipelines");
  EXPECT_CONTAINS(info, "corpus/a: 1 GL program\n  1 in GLSL 1.20\n\n  1.shader_test  GLSL 1.20, fragment, 54 bytes");
  ASSERT_EQ(fossilstat({"extract", "corpus", "a/1", "-o", "one.shader_test"}).status, 0);
  EXPECT_CONTAINS(run("extracted", {"one.shader_test"}).out, "1 reused");
  for (const char* name : {"a/1/fs", "a/1 FS", "elsewhere/corpus/a/1"})
    EXPECT_CONTAINS(fossilstat({"extract", "corpus", name, "-o", "one.shader_test"}).err, "Wrote the program") << name;
}

TEST_F(Softpipe, ShowsAProgramByAShortName) {
  log_of("x", {samples});
  for (const char* name : {"sparks", "sparks/fs", "scene/sparks", "gl/scene/sparks FS"})
    EXPECT_CONTAINS(fossilstat({"show", "x", name, "--no-asm"}).out, "sparks.shader_test/fs") << name;
  const std::string refusal = fossilstat({"show", "x", "spark"}).err;
  EXPECT_CONTAINS(refusal, "no shader is called");
  EXPECT_LACKS(refusal, "hash");
}

TEST_F(Softpipe, FindsAnErrorAfterManyWarnings) {
  std::string body;
  for (int i = 0; i < 200; ++i) body += fmt::format("vec4 unset{0}; gl_FragColor = unset{0};\n", i);
  add("a/1", fragment(body + "gl_FragColor = b;"));
  EXPECT_CONTAINS(run("x", {"corpus"}).out, "does not compile: `b' undeclared");
}

TEST_F(Softpipe, WhatAShimPrintsIsNotTheCompilers) {
  add("a/1", fragment("/* IOCTL */ gl_FragColor = a;"));
  const CommandResult result = run("x", {"corpus", "--preload", faulty_egl});
  EXPECT_CONTAINS(result.out, "1 compiled");
  EXPECT_LACKS(result.out, "printed");
}

TEST_F(Softpipe, NamesProgramsByTheirFolders) {
  add("x/shaders/game/1", plain);
  add("y/shaders/game/1", plain);
  create_directory_symlink("game", folder / "corpus/x/shaders/again");
  const auto names = [&](const std::string& name, const Words& paths) {
    Words files;
    for (const std::string& line : log_of(name, paths)) files.push_back(line.substr(0, line.find('.')));
    return files;
  };
  EXPECT_EQ(names("nested", {"corpus/x/shaders/game", "corpus/x/shaders/"}), Words{"shaders/game/1"});
  EXPECT_EQ(names("file", {"corpus/x/shaders/game/1.shader_test"}), Words{"game/1"});
  EXPECT_EQ(names("two", {"corpus/y/shaders", "corpus/x/shaders"}), (Words{"x/shaders/game/1", "y/shaders/game/1"}));
}

TEST_F(Softpipe, ComparesWithALogOfTheFolderElsewhere) {
  add("game/1", plain);
  add("game/2", fragment("gl_FragColor = a;"));
  for (const std::string root : {"corpus", "corpus/game"}) {
    std::string log;
    for (const std::string& line : log_of("stored", {root, "--force"})) {
      const std::string below = line.substr(line.find('/'));
      log +=
          "/elsewhere/moved" + below.substr(0, below.find(": ")) + ": 100" + below.substr(below.find(" inst")) + '\n';
    }
    write_file(folder / "moved.log", log);
    const CommandResult report = fossilstat({"report", "moved.log", "stored"});
    EXPECT_CONTAINS(report.out, "total instructions in shared programs: 200 -> ");
    EXPECT_CONTAINS(report.out, "helped: 2\nHURT: 0\n");
    EXPECT_CONTAINS(report.out, "LOST:   0\nGAINED: 0\n");
    EXPECT_EQ(report.err, "");
  }
}

TEST_F(Softpipe, BlocksHistoryAndTheGateFollowASetting) {
  // The setting is seen by a shader alone.
  for (const char* name : {"a/1", "b/1"})
    add(name,
        fragment("gl_FragColor = a;\n#ifndef GL_ARB_shader_texture_lod\ngl_FragColor = sin(a) * a.wzyx;\n#endif\n"));
  const std::string setting = "MESA_EXTENSION_OVERRIDE=-GL_ARB_shader_texture_lod";
  const CommandResult ab = fossilstat({"ab", "--corpus", "corpus", "--compiler", "softpipe", "--after-env", setting});
  EXPECT_CONTAINS(ab.out, "shader-db Softpipe:\ntotal instructions in shared programs: ");
  EXPECT_CONTAINS(ab.out, "helped: 0\nHURT: 2\n");
  EXPECT_EQ(fossilstat({"report", "ab-before", "ab-after", "--format", "commit"}).out, ab.out);

  log_of("monday", {"corpus", "--branch", "main", "--date", "2026-01-05"});
  log_of("tuesday", {"corpus", "--branch", "main", "--date", "2026-01-06", "--env", setting});
  EXPECT_CONTAINS(fossilstat({"history", "--branch", "main"}).out, "Instrs");
  EXPECT_EQ(fossilstat({"gate", "monday", "tuesday"}).status, 1);
  EXPECT_EQ(fossilstat({"gate", "tuesday", "monday"}).status, 0);
}

TEST_F(Softpipe, MeasuresAndBisectsTheCommitsOfABuiltDriver) {
  add("a/1", fragment("gl_FragColor = a;\n//WORSE gl_FragColor = sin(a) * a.wzyx;\n"));
  add("a/2", plain);
  write_file(folder / "build.sh", "mkdir -p $1/lib && cp $2 $4 $1/lib && cat $3 ending > $1/lib/libpatch.so\n");
  write_file(folder / "fossilstat.toml",
             fmt::format("corpus = 'corpus'\ncompiler = 'softpipe'\njobs = 1\n[build]\nrepository = 'mesa'\n"
                         "command = ['sh', '{{config}}/build.sh', '{{build}}', '{}', '{}', '{}']\n"
                         "icd = '{{build}}/lib'\npreload = '{{build}}/lib/libpatch.so'\n",
                         system_egl().native(), faulty_egl, system_driver().native()));
  const Environment environment = {{"GIT_CONFIG_GLOBAL", "/dev/null"},
                                   {"FOSSILSTAT_CONFIG", folder / "fossilstat.toml"}};
  const auto shell = [&](const std::string& script) {
    return run_command({.arguments = {"sh", "-ec", script}, .folder = folder.path(), .environment = environment}).out;
  };
  shell(
      "git init -qb main mesa; cd mesa; git config user.name A; git config user.email a@example.com;"
      "for ending in base WORSE 'still WORSE'; do printf \"$ending\" > ending; git add .; git commit -qm \"$ending\"; "
      "done");
  const auto in_project = [&](const Words& arguments) { return run_fossilstat(folder.path(), arguments, environment); };

  const CommandResult series = in_project({"series", "main~2..main", "--amend"});
  EXPECT_CONTAINS(series.err, "amended 1 message");
  EXPECT_CONTAINS(shell("git -C mesa log -1 --format=%B main~1"),
                  "WORSE\n\nshader-db Softpipe:\ntotal instructions in shared programs: ");
  EXPECT_CONTAINS(in_project({"series", "main~2..main", "--amend"}).err, "every message was up to date");
  EXPECT_CONTAINS(in_project({"ab", "main~2", "main"}).out, "helped: 0\nHURT: 1\n");
  EXPECT_CONTAINS(in_project({"bisect", "main~2", "main"}).out, shell("git -C mesa rev-parse main~1").substr(0, 7));
}

}  // namespace
}  // namespace fossilstat::gl
