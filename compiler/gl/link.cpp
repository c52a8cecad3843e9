#include "compiler/gl/link.h"

#include "core/error.h"
#include "core/text.h"

namespace fossilstat::gl {
namespace {

// By GlStage.
constexpr std::array<GLenum, 6> shader_types = {GL_VERTEX_SHADER,   GL_TESS_CONTROL_SHADER, GL_TESS_EVALUATION_SHADER,
                                                GL_GEOMETRY_SHADER, GL_FRAGMENT_SHADER,     GL_COMPUTE_SHADER};

Profile profile_for(const GlProgram& program) {
  constexpr uint32_t last_without_profiles = 130;
  if (program.language == GlLanguage::GlslEs) return Profile::Es;
  return program.language_version > last_without_profiles ? Profile::Core : Profile::Compatibility;
}

// The reason has the log's first error without its place, so that programs with one cause are counted together.
Outcome rejected(std::string what, std::string_view log) {
  constexpr std::string_view mark = "error: ";
  if (const size_t at = log.find(mark); at != std::string_view::npos) {
    const std::string_view rest = log.substr(at + mark.size());
    what.append(": ").append(trim(rest.substr(0, rest.find('\n'))));
  }
  return {Status::Failed, std::move(what), std::string(trim(log)) + '\n'};
}

// The log of a shader or program whose `status` is false.
std::optional<std::string> complaint(GLuint object, GLenum status, PFNGLGETSHADERIVPROC get,
                                     PFNGLGETSHADERINFOLOGPROC get_log) {
  GLint succeeded = GL_FALSE;
  get(object, status, &succeeded);
  if (succeeded != GL_FALSE) return std::nullopt;
  GLsizei length = 4096;
  std::string log(length, '\0');
  get_log(object, length, &length, log.data());
  log.resize(length);
  return log;
}

Outcome link_glsl(const Functions& call, const GlProgram& program, GLuint linked) {
  // A lone shader would lose its inputs and outputs, and most of its code with them.
  if (program.shaders.size() == 1) call.glProgramParameteri(linked, GL_PROGRAM_SEPARABLE, GL_TRUE);
  for (const GlShader& shader : program.shaders) {
    const GLuint object = call.glCreateShader(shader_types[static_cast<size_t>(shader.stage)]);
    if (object == 0) return {Status::Unsupported, fmt::format("needs {} shaders", name_of(shader.stage))};
    const char* source = shader.source.c_str();
    call.glShaderSource(object, 1, &source, nullptr);
    call.glCompileShader(object);
    const auto log = complaint(object, GL_COMPILE_STATUS, call.glGetShaderiv, call.glGetShaderInfoLog);
    call.glAttachShader(linked, object);
    call.glDeleteShader(object);
    if (log) return rejected(fmt::format("the {} shader does not compile", name_of(shader.stage)), *log);
  }
  call.glLinkProgram(linked);
  const auto log = complaint(linked, GL_LINK_STATUS, call.glGetProgramiv, call.glGetProgramInfoLog);
  return log ? rejected("it does not link", *log) : Outcome();
}

Outcome load_arb(const Functions& call, const GlProgram& program) {
  for (const GlShader& shader : program.shaders) {
    const GLenum target = shader.stage == GlStage::Vertex ? GL_VERTEX_PROGRAM_ARB : GL_FRAGMENT_PROGRAM_ARB;
    GLuint object = 0;
    call.glGetError();  // which an earlier program may have left
    call.glGenProgramsARB(1, &object);
    call.glBindProgramARB(target, object);
    call.glProgramStringARB(target, GL_PROGRAM_FORMAT_ASCII_ARB, static_cast<GLsizei>(shader.source.size()),
                            shader.source.data());
    const bool failed = call.glGetError() != GL_NO_ERROR;
    const auto* log = reinterpret_cast<const char*>(call.glGetString(GL_PROGRAM_ERROR_STRING_ARB));
    call.glDeleteProgramsARB(1, &object);
    if (failed)
      return rejected(fmt::format("the {} program does not compile", name_of(shader.stage)), log != nullptr ? log : "");
  }
  return {};
}

}  // namespace

void use_context_for(Display& display, const GlProgram& program) {
  const Profile profile = profile_for(program);
  const Context* context = display.use(profile);
  const std::string_view api = profile == Profile::Es ? "OpenGL ES" : "OpenGL";
  if (context == nullptr) throw Unsupported("needs {}{}", api, profile == Profile::Core ? " 3.1" : "");
  if (program.language_version > context->language_version)
    throw Unsupported("needs {} {}", name_of(program.language), gl_version_text(program.language_version));
  if (program.api_version > context->api_version)
    throw Unsupported("needs {} {}.{}", api, program.api_version / 100, program.api_version / 10 % 10);
  for (std::string_view extension : program.extensions) {
    // Mesa's captures of separable programs name the desktop's extension whatever their language.
    if (profile == Profile::Es && extension == "GL_ARB_separate_shader_objects")
      extension = "GL_EXT_separate_shader_objects";
    if (!context->extensions.contains(extension)) throw Unsupported("needs {}", extension);
  }
}

Outcome link_program(const Functions& call, const GlProgram& program) {
  if (program.language == GlLanguage::ArbAssembly) return load_arb(call, program);
  const GLuint linked = call.glCreateProgram();
  Outcome outcome = link_glsl(call, program, linked);
  call.glDeleteProgram(linked);
  return outcome;
}

}  // namespace fossilstat::gl
