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
  GLint length = 0;
  get(object, GL_INFO_LOG_LENGTH, &length);
  std::string log(length, '\0');
  get_log(object, length, &length, log.data());
  log.resize(length);
  return log;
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

Outcome Linker::attach(const GlShader& shader, Profile profile, GLuint linked) {
  const Digest key = Digester()
                         .add(static_cast<uint64_t>(profile))
                         .add(static_cast<uint64_t>(shader.stage))
                         .add(shader.source)
                         .finish();
  if (const auto kept = recurring_.find(key); kept != recurring_.end()) {
    call_.glGetError();
    call_.glAttachShader(linked, kept->second);
    // GL refuses an object that is attached already, so a file that repeats a shader gets another.
    if (call_.glGetError() == GL_NO_ERROR) return {};
  }
  const GLuint object = call_.glCreateShader(shader_types[static_cast<size_t>(shader.stage)]);
  if (object == 0) return {Status::Unsupported, fmt::format("needs {} shaders", name_of(shader.stage))};
  const char* source = shader.source.c_str();
  call_.glShaderSource(object, 1, &source, nullptr);
  call_.glCompileShader(object);
  const auto log = complaint(object, GL_COMPILE_STATUS, call_.glGetShaderiv, call_.glGetShaderInfoLog);
  call_.glAttachShader(linked, object);
  constexpr size_t most_kept = 512;
  const bool is_worth_keeping = !log && !seen_.insert(key).second && recurring_.size() < most_kept;
  if (!is_worth_keeping || !recurring_.emplace(key, object).second) call_.glDeleteShader(object);
  return log ? rejected(fmt::format("the {} shader does not compile", name_of(shader.stage)), *log) : Outcome();
}

Outcome Linker::link_glsl(const GlProgram& program, GLuint linked) {
  // A lone shader would lose its inputs and outputs, and most of its code with them.
  if (program.shaders.size() == 1) call_.glProgramParameteri(linked, GL_PROGRAM_SEPARABLE, GL_TRUE);
  for (const GlShader& shader : program.shaders) {
    if (Outcome outcome = attach(shader, profile_for(program), linked); outcome.status != Status::Compiled)
      return outcome;
  }
  call_.glLinkProgram(linked);
  const auto log = complaint(linked, GL_LINK_STATUS, call_.glGetProgramiv, call_.glGetProgramInfoLog);
  return log ? rejected("it does not link", *log) : Outcome();
}

Outcome Linker::link(const GlProgram& program) {
  if (program.language == GlLanguage::ArbAssembly) return load_arb(call_, program);
  const GLuint linked = call_.glCreateProgram();
  Outcome outcome = link_glsl(program, linked);
  call_.glDeleteProgram(linked);
  return outcome;
}

}  // namespace fossilstat::gl
