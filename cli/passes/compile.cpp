#include <algorithm>
#include <map>

#include "cli/command.h"
#include "compiler/builtin/passes.h"
#include "compiler/builtin/pipeline_input.h"
#include "compiler/builtin/program.h"
#include "core/error.h"
#include "core/terminal.h"
#include "core/text.h"
#include "db/fossil/find.h"
#include "db/fossil/load.h"
#include "db/fossil/pack/pack.h"

namespace fossilstat::cli {
namespace {

bool is_shader_source(const Path& path) {
  const std::string extension = to_lower(path.extension().string());
  return !is_directory(path) && extension != ".foz" && extension != ".zst" && extension != ".zip";
}

// Compiles in this process, one pipeline after another, so that a debugger or a profiler sees the passes.
class CompileSession {
 public:
  explicit CompileSession(const Arguments& arguments)
      : wanted_hash_(to_lower(trim(arguments.text("pipeline").value_or("")))) {
    if (wanted_hash_.starts_with("0x")) wanted_hash_.erase(0, 2);
    options_.disabled_passes = arguments.texts("disable");
    options_.dump_after = arguments.texts("dump");
    options_.validate = arguments.has("validate");
    options_.keep_assembly = !arguments.has("quiet") && !arguments.has("dump") && !arguments.has("time");
    options_.on_dump = [this](builtin::Stage stage, std::string_view pass, std::string_view text) {
      print_result(fmt::format("; {} {}, after {}\n{}\n", title_, name_of(stage), pass, text));
    };
    if (arguments.has("time"))
      options_.on_time = [this](std::string_view pass, uint64_t cpu_ns) { times_[pass] += cpu_ns; };
    builtin::check_options(options_);
  }

  void compile_archive(const ArchiveLocation& location) {
    Archive archive(location);
    for (const std::string& problem : archive.problems()) print_warning(problem);
    for (size_t index = 0; index < archive.pipelines().size(); ++index) {
      const std::string hash = fmt::format("{:016x}", archive.pipelines()[index].hash);
      if (!hash.starts_with(wanted_hash_)) continue;
      title_ = printable(location.name) + " " + hash;
      try {
        const Pipeline pipeline = load_pipeline(archive.bundle(index));
        if (!pipeline.label.empty()) title_ = printable(pipeline.label);
        for (const builtin::ProgramInput& program : builtin::programs_of(pipeline)) {
          for (const builtin::CompiledShader& shader : compile_program(program, options_)) print_shader(shader.stats);
        }
        ++counts_[Status::Compiled];
      } catch (const Unsupported& error) {
        note(Status::Unsupported, error);
      } catch (const Damaged& error) {
        note(Status::Damaged, error);
      } catch (const CompileError& error) {
        note(Status::Failed, error);
      }
    }
  }

  int finish() {
    if (counts_.empty())
      throw Error("there is no pipeline{}", wanted_hash_.empty() ? "" : " " + printable(wanted_hash_));
    if (!times_.empty()) print_times();
    std::vector<std::string> parts;
    parts.reserve(counts_.size());
    for (const auto& [status, count] : counts_) parts.push_back(fmt::format("{} {}", count, name_of(status)));
    print_note(join(parts, ", "));
    if (counts_.contains(Status::Failed)) return exit_bad_news;
    return counts_.contains(Status::Compiled) ? exit_done : exit_could_not;
  }

 private:
  void note(Status status, const Error& error) {
    ++counts_[status];
    print_note(fmt::format("{}: {}: {}", title_, name_of(status), error.what()));
  }

  void print_shader(const ShaderStats& shader) const {
    if (!options_.keep_assembly) return;
    std::string text = fmt::format("; {} {}\n{}", title_, shader.executable, shader.assembly());
    for (const Statistic& statistic : shader.statistics) {
      text += fmt::format("; {}: {}\n", statistic.name, std::get<uint64_t>(statistic.value));
    }
    print_result(text + "\n");
  }

  void print_times() {
    double total = 0;
    for (const auto& [pass, cpu_ns] : times_) total += cpu_ns;
    const auto row = [&](std::string_view name, double cpu_ns) {
      return fmt::format("{:20} {:10.3f} ms {:6.1f}%\n", name, cpu_ns / 1e6, 100 * cpu_ns / total);
    };
    std::string text;
    for (const builtin::Pass& pass : builtin::all_passes()) {
      if (const auto time = times_.extract(pass.name)) text += row(pass.name, time.mapped());
    }
    print_result(text + row("total", total));
  }

  std::string wanted_hash_;
  builtin::CompileOptions options_;
  std::string title_;
  std::map<Status, uint64_t> counts_;
  std::map<std::string_view, uint64_t> times_;
};

int compile_main(const Arguments& arguments) {
  CompileSession session(arguments);
  std::vector<Path> sources;
  std::vector<Path> archives;
  for (const std::string& path : arguments.operands()) (is_shader_source(path) ? sources : archives).emplace_back(path);
  const FoundArchives found = find_archives(archives);
  if (!found.all_readable) throw Error("{}", join(found.problems, "\n"));
  for (const std::string& problem : found.problems) print_warning(problem);
  if (!sources.empty()) {
    const TemporaryFolder folder;
    write_file(folder / "shaders.foz", pack_shaders(sources, {.completes_pipelines = true}).bytes);
    session.compile_archive({.path = folder / "shaders.foz"});
  }
  for (const ArchiveLocation& archive : found.archives) session.compile_archive(archive);
  return session.finish();
}

}  // namespace

Subcommand compile_command() {
  std::vector<std::string> names = builtin::pass_names();
  names.insert(names.begin(), "all");
  return {.name = "compile",
          .operands = "PATH...",
          .least_operands = 1,
          .most_operands = any_number,
          .summary = "Watch the builtin compiler at work: its code, its IR and its time",
          .description =
              "A PATH is an archive, a folder of archives, or a GLSL or SPIR-V file as `pack` takes them. A stage that "
              "such a file's pipeline lacks is made up. With neither "
              "--dump nor --time, it prints each shader's assembly and statistics. Nothing is stored, and the compiler "
              "runs in this process, where a debugger can reach it.",
          .options = {{"pipeline", Takes::One, "HASH", "only the pipelines whose hashes start with these digits"},
                      {"dump", Takes::Repeated, "PASS", "print the IR after this pass, or after all", names},
                      {"disable", Takes::Repeated, "PASS", "switch off a pass", builtin::pass_names(true)},
                      {"validate", Takes::Nothing, "", "check the IR and the register assignment after every pass"},
                      {"time", Takes::Nothing, "", "print the CPU time of each pass"},
                      {"quiet,q", Takes::Nothing, "", "print no assembly"}},
          .examples = {"fossilstat compile blur.comp", "fossilstat compile game.foz --pipeline 4f2a --dump select",
                       "fossilstat compile fossils --validate --quiet", "fossilstat compile fossils --time"},
          .run = compile_main};
}

}  // namespace fossilstat::cli
