#include "db/shader_test/program_file.h"

#include <sys/stat.h>

#include "core/error.h"
#include "core/text.h"
#include "db/shader_test/text.h"

namespace fossilstat {

bool has_shader_test_name(const Path& path) {
  constexpr std::string_view extension = ".shader_test";
  const std::string_view name = path.native();
  return name.size() >= extension.size() && to_lower(name.substr(name.size() - extension.size())) == extension;
}

GlProgram read_shader_test(const Path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) throw_system_error(path.native());
  // It is read again when it is compiled, which a pipe does not allow.
  if (!S_ISREG(status.st_mode)) throw Error("{} is not a regular file", path.native());
  if (static_cast<uint64_t>(status.st_size) > most_shader_test_bytes)
    throw Damaged("the file exceeds the limit of {} MiB", most_shader_test_bytes >> 20);
  std::string text(status.st_size, '\0');
  text.resize(read_up_to(open_for_reading(path).get(), text.data(), text.size(), path.native()));
  return parse_shader_test(text);
}

ProgramFile::ProgramFile(Path path) : path_(std::move(path)) {
  try {
    const GlProgram program = read_shader_test(path_);
    if (program.shaders.front().stage == GlStage::Compute) items_.front().type = PipelineType::Compute;
    const std::string text = format_shader_test(program);
    resolution_.digest = digest_of(text);
    resolution_.size = text.size();
  } catch (const Damaged& damage) {
    resolution_.damage = damage.what();
  }
}

std::string ProgramFile::bundle(size_t /*index*/) {
  if (!resolution_.damage.empty()) throw Damaged("{}", resolution_.damage);
  try {
    std::string text = format_shader_test(read_shader_test(path_));
    if (digest_of(text) == resolution_.digest) return text;
  } catch (const Damaged& damage) {
    throw Error("{} changed while it was being read, and is damaged now: {}", path_.native(), damage.what());
  }
  throw Error("{} changed while it was being read; start again", path_.native());
}

}  // namespace fossilstat
