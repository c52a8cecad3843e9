#include "compiler/gl/gl.h"

#include <chrono>
#include <cstdio>

#include "compiler/gl/environment.h"
#include "compiler/gl/identity.h"
#include "compiler/gl/link.h"
#include "compiler/gl/listings.h"
#include "compiler/printed.h"
#include "compiler/shim.h"
#include "compiler/start_up_output.h"
#include "compiler/vulkan/identity.h"
#include "core/catalogue/log_line.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat::gl {
namespace {

class GlCompiler : public Compiler {
 public:
  explicit GlCompiler(const CompilerSettings& settings) : manifest_(set_driver_variables(compiler_for(settings))) {
    const Context* context = display_.use(Profile::Compatibility);
    if (context == nullptr) context = display_.use(Profile::Es);
    if (context == nullptr) throw Error("EGL's driver has neither OpenGL nor OpenGL ES 2");
    const Environment environment = current_environment();
    if (!settings.icd.empty()) expect_driver_of_icd(environment);
    info_ = identify({context->renderer, context->version, display_.driver_name()}, settings, environment);
    info_.facts = vulkan::configuration_facts(vulkan::configuration_paths(environment));
  }

  CompilerInfo describe() override { return info_; }

  Outcome link(const GlProgram& program, Detail detail) override {
    {
      const StartUpOutput not_this_programs;
      use_context_for(display_, program);
    }
    if (!wants_listings(detail)) return measure(program);
    Outcome outcome;
    display_.echo_messages(message_mark);
    const std::string output = printed_by([&] { outcome = measure(program); });
    display_.echo_messages(nullptr);
    add_listings(output, compiler_of_family(info_.family).gl, detail, outcome.shaders);
    return outcome;
  }

 private:
  Outcome measure(const GlProgram& program) {
    display_.take_messages();
    const auto start = std::chrono::steady_clock::now();
    Outcome outcome = linker_.link(program);
    outcome.wall_ns = outcome.duration_ns = std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
    std::vector<ShaderStats> shaders;
    std::string remarks;
    for (const std::string& message : display_.take_messages()) {
      if (std::optional<ShaderStats> shader = read_driver_message(message)) {
        shaders.push_back(std::move(*shader));
      } else {
        remarks.append(trim(message)) += '\n';
      }
    }
    // For --verbose, and the log of a program that failed.
    if (!display_.is_echoing()) std::fputs(remarks.c_str(), stderr);
    if (outcome.status != Status::Compiled) return outcome;
    if (shaders.empty()) return {Status::Unsupported, "it links, but the driver reports no statistics for it"};
    outcome.shaders = std::move(shaders);
    return outcome;
  }

  FileDescriptor manifest_;
  Display display_;
  Linker linker_{display_.functions()};
  CompilerInfo info_;
};

}  // namespace
}  // namespace fossilstat::gl

namespace fossilstat {

std::unique_ptr<Compiler> make_gl_compiler(const CompilerSettings& settings) {
  for (const std::string& library : settings.preloads) expect_preloaded(library);
  return std::make_unique<gl::GlCompiler>(settings);
}

}  // namespace fossilstat
