#pragma once

#include <functional>
#include <map>

#include "compiler/builtin/program.h"
#include "compiler/builtin/proof/scene.h"
#include "compiler/builtin/proof/tessellator.h"
#include "compiler/rdna/emulator/workgroup.h"

// The driver and the fixed-function hardware that the embedded compiler's ABI assumes.
namespace fossilstat::builtin::proof {

// The scene as a linked pipeline. It points into the scene.
ProgramInput input_of(const Scene& scene);

// Runs the scene's compiled shaders. Throws emulator::Fault.
Results emulate(const Scene& scene, std::span<const CompiledShader> shaders, const Tessellator& tessellator = {});

// A scene's resources in the emulator's memory.
class Launcher {
 public:
  explicit Launcher(const Scene& launched);

  static emulator::Program load(const CompiledShader& shader);

  // Fills the registers of a new wave. `supply` gives the arguments that differ between waves or lanes; it is asked
  // for VGPRs in `filled` lanes, which are the live ones and their helpers.
  using Supply = std::function<uint32_t(Argument argument, unsigned lane)>;
  void start(emulator::Wave& wave, const ShaderInfo& info, uint64_t live, uint64_t filled, const Supply& supply);

  // Returns where its bytes lie from then on.
  std::span<uint8_t> make_ring(Ring ring, std::span<const uint8_t> contents);

  Results read_back();

  // For Scene::fill_heaps. A heap starts full of bytes that are no descriptor's.
  static constexpr uint32_t heap_bytes = 4096;
  uint64_t pointer(ArgumentKind kind);  // to a heap, the embedded samplers or the push data
  uint64_t address_of(std::string_view name, uint32_t element = 0) const;
  Bytes descriptor(std::string_view name, uint32_t element = 0) const;  // an image's, then its sampler's
  void write(uint64_t address, std::span<const uint8_t> bytes);

  const Scene& scene;
  emulator::Memory memory{pointer_high_half};

 private:
  void write_descriptors();
  size_t find(std::string_view name, uint32_t element) const;
  std::optional<uint32_t> common_argument(Argument argument, const ShaderInfo& info);

  std::vector<uint64_t> addresses_;  // of the resources
  uint64_t heap_ = 0, push_constants_ = 0, set_table_ = 0, vertex_buffers_ = 0, stream_buffers_ = 0, rings_ = 0;
  std::vector<uint32_t> sets_;
  std::map<ArgumentKind, uint64_t> descriptor_heaps_;
};

// Of a compute or a task shader.
void dispatch(Launcher& launcher, const CompiledShader& shader, uint32_t task_entry = 0);
// Returns the targets.
Results draw(Launcher& launcher, std::span<const CompiledShader> shaders, const Tessellator& tessellator);

}  // namespace fossilstat::builtin::proof
