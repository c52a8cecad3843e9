#include <fmt/core.h>

#include <algorithm>
#include <boost/program_options.hpp>
#include <iostream>

#include "compiler/builtin/proof/random_program.h"
#include "compiler/builtin/proof/reduce.h"
#include "compiler/builtin/proof/trial.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat::builtin::proof {
namespace {

constexpr const char* usage = R"(Usage: prove [OPTIONS]           check random programs against lavapipe
       prove [OPTIONS] FILE...   check one pipeline: a .comp, or its stages in order
)";

struct Settings {
  uint64_t first = 1, count = 2000;
  double tolerance = 0;
  bool reduces = false, optimised = false;
  std::string save;
  std::vector<uint32_t> wave_sizes = {64, 32};
  std::vector<std::string> dump_after, files;
};

class Prover {
 public:
  Prover(Settings settings, const Lavapipe& lavapipe) : settings_(std::move(settings)), lavapipe_(lavapipe) {
    for (const uint32_t lanes : settings_.wave_sizes) {
      if (lanes != 32 && lanes != 64) throw Error("--wave takes 32 or 64");
      std::ranges::move(variations_in_waves_of(lanes), std::back_inserter(variations_));
    }
  }

  bool run() {
    if (!settings_.files.empty()) return check_files();
    uint64_t agreed = 0;
    for (uint64_t seed = settings_.first; seed - settings_.first < settings_.count; ++seed) {
      fmt::print(stderr, "seed {}\r", seed);  // which stays on the screen after a crash
      agreed += check(fmt::format("seed-{}", seed), random_program(seed));
    }
    fmt::print("{} of {} agree with lavapipe, each in {} variations\n", agreed, counted(settings_.count, "program"),
               variations_.size());
    return agreed == settings_.count;
  }

 private:
  bool check_files() {
    std::vector<Source> sources;
    sources.reserve(settings_.files.size());
    for (const std::string& file : settings_.files) sources.push_back(read_source(file));
    sources.back().lanes = settings_.wave_sizes.front();
    if (settings_.optimised) subject_of(sources).dialect = Dialect::Optimised;
    const bool agrees = check(Path(settings_.files.back()).stem().string() + "-copy", sources);
    if (agrees) fmt::print("agrees with lavapipe in {} variations\n", variations_.size());
    return agrees;
  }

  Trial trial_of(const std::vector<Source>& sources, bool spare_lavapipe_do_loops) const {
    Scene scene = make_scene(sources);
    scene.tolerance = settings_.tolerance;
    for (size_t i = 0; spare_lavapipe_do_loops && i < sources.size(); ++i)
      scene.shaders[i].model = compile_glsl(without_do_loops(sources[i]), true);
    if (spare_lavapipe_do_loops && scene.has(Stage::Mesh))
      scene.compute_model = compile_as_compute(without_do_loops(sources.front()));
    return {lavapipe_, std::move(scene)};
  }

  void save(const std::string& name, const std::vector<Source>& sources) const {
    if (settings_.save.empty()) return;
    std::filesystem::create_directories(settings_.save);
    for (const Source& source : sources)
      write_file(Path(settings_.save) / fmt::format("{}{}", name, extension_of(source.stage)), source.text);
  }

  bool check(const std::string& name, std::vector<Source> sources) {
    if (settings_.count == 1) save(name, sources);
    Trial trial = trial_of(sources, false);
    std::optional<Failure> failure = trial.first_failure(variations_);
    // Our code is the same in both trials, so another verdict means that lavapipe disagrees with itself.
    const bool lavapipe_errs = failure && trial_of(sources, true).check(failure->variation) != failure->message;
    if (lavapipe_errs) {
      fmt::print("{}: lavapipe gets a do loop wrong, so it is given the same loop as a for loop\n", name);
      trial = trial_of(sources, true);
      failure = trial.first_failure(variations_);
    }
    if (failure && settings_.reduces) {
      shrink(sources, *failure, lavapipe_errs);
      trial = trial_of(sources, lavapipe_errs);
      failure->message = trial.check(failure->variation);
    }
    if (failure) {
      save(name, sources);
      fmt::print("{}{} ({}): {}\n", name, subject_of(sources).dialect == Dialect::Optimised ? " --optimised" : "",
                 failure->variation.name, failure->message);
      if (const auto suspects = trial.suspects(*failure); !suspects.empty())
        fmt::print("  agrees without any one of: {}\n", join(suspects, ", "));
      if (settings_.reduces) fmt::print("{}", subject_of(sources).text);
      std::fflush(stdout);
    }
    if (!settings_.dump_after.empty()) dump(trial.scene(), failure ? failure->variation : variations_.front());
    return !failure;
  }

  void dump(const Scene& scene, Variation variation) const {
    variation.options.dump_after = settings_.dump_after;
    variation.options.on_dump = [](Stage stage, std::string_view pass, std::string_view text) {
      fmt::print("{} after {}:\n{}", name_of(stage), pass, text);
    };
    compile_scene(scene, variation);
  }

  void shrink(std::vector<Source>& sources, const Failure& failure, bool lavapipe_errs) const {
    const std::string original = subject_of(sources).text;
    const std::string reduced = reduce(original, [&](const std::string& text) {
      subject_of(sources).text = text;
      try {
        return symptom_of(trial_of(sources, lavapipe_errs).check(failure.variation)) == symptom_of(failure.message);
      } catch (const Error&) {
        return false;  // it is no longer valid GLSL
      }
    });
    subject_of(sources).text = reduced;
  }

  Settings settings_;
  const Lavapipe& lavapipe_;
  std::vector<Variation> variations_;
};

int prove(int argc, char** argv) {
  namespace po = boost::program_options;
  Settings settings;
  po::options_description options("Options");
  options.add_options()                                                                                      //
      ("first", po::value(&settings.first)->default_value(settings.first), "the first seed")                 //
      ("count", po::value(&settings.count)->default_value(settings.count), "how many seeds")                 //
      ("wave", po::value(&settings.wave_sizes), "only in waves of 32, or of 64; both by default")            //
      ("reduce", po::bool_switch(&settings.reduces), "shrink each failure, and print it")                    //
      ("save", po::value(&settings.save), "write failures, or the only seed, to this folder")                //
      ("dump", po::value(&settings.dump_after), "print the IR after this pass, or all")                      //
      ("optimised", po::bool_switch(&settings.optimised), "pass the random or last FILE through spirv-opt")  //
      ("tolerance", po::value(&settings.tolerance), "for floats, in epsilons; none by default")              //
      ("file", po::value(&settings.files), "the same as FILE")                                               //
      ("help", "print this");
  po::variables_map given;
  po::store(po::command_line_parser(argc, argv)
                .options(options)
                .positional(po::positional_options_description().add("file", -1))
                .run(),
            given);
  po::notify(given);
  if (given.count("help") != 0) {
    std::cout << usage << '\n' << options;
    return 0;
  }
  // Never destroyed: once the driver is unloaded, LeakSanitizer takes what its own variables held for leaks.
  static const Lavapipe& lavapipe = *new Lavapipe;
  return Prover(std::move(settings), lavapipe).run() ? 0 : 1;
}

}  // namespace
}  // namespace fossilstat::builtin::proof

int main(int argc, char** argv) {
  try {
    return fossilstat::builtin::proof::prove(argc, argv);
  } catch (const std::exception& error) {
    fmt::print(stderr, "prove: {}\n", error.what());
    return 2;
  }
}
