#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace fossilstat::rdna {

// The hardware's stages, which differ in what a wave finds in its registers when it starts.
enum class HardwareStage : uint8_t {
  Compute,  // and task shaders
  Fragment,
  Vertex,     // without NGG: a vertex or evaluation shader, or the copy shader of a geometry shader
  Hull,       // a vertex shader and a tessellation control shader
  Primitive,  // NGG, and a geometry shader with the stage before it
  Mesh,
  Ray,
};

// A register that the driver fills, where the compiler says which. The names "constants" and "patch vertices" mean
// what they say, and any other is only a name.
struct NamedArgument {
  uint16_t reg = 0;  // as isa::Reg numbers it
  std::string name;
  int32_t offset = -1;  // if not negative, it holds the dword that lies so many bytes behind the pointer of that name

  bool operator==(const NamedArgument&) const = default;
};

// A shader's gfx1030 machine code, and what it takes to launch it.
struct Binary {
  HardwareStage stage = HardwareStage::Compute;
  bool evaluates_patches = false;        // its vertices come from the tessellator
  bool attributes_in_registers = false;  // a prolog, which is not part of it, fetches the vertex attributes
  uint8_t wave_size = 64;

  std::vector<uint32_t> words;  // the code, and behind it any padding and constants that it reaches by its own address
  uint32_t code_dwords = 0;

  // From the registers that configure the stage.
  uint8_t float_mode = 0xc0;  // the low byte of MODE
  uint16_t vgpr_count = 256;
  uint8_t user_sgprs = 0;
  uint8_t compute_sgprs = 0;        // bits 0 to 2: the axes of the workgroup's id that follow those; bit 3: its size
  uint16_t pixel_inputs = 0;        // SPI_PS_INPUT_ADDR, which places a fragment shader's VGPRs
  bool spans_compute_units = true;  // WGP mode, in which a workgroup's waves may have different caches
  uint32_t scratch_bytes_per_lane = 0;
  uint32_t shared_bytes = 65536;                       // a driver settles a graphics stage's only when it draws
  std::array<uint32_t, 3> workgroup_size = {1, 1, 1};  // of a compute, task or mesh shader
  uint16_t output_vertices = 0;  // of a control shader's patch, or the most that a geometry invocation emits
  uint8_t input_vertices = 0;    // of the patches that a control shader is given, unless that is dynamic

  // What a driver records of the shader's arguments, inputs and outputs. If two binaries have the same bytes here,
  // they have the same interface.
  std::string interface;
  // Where the compiler says so, inputs and outputs are matched by these and not by their places.
  std::vector<NamedArgument> arguments;
  std::vector<uint16_t> varyings;  // what each dword of each parameter carries; 0xffff for nothing
  std::vector<uint8_t> constants;  // which the argument named "constants" points at

  bool operator==(const Binary&) const = default;
};

std::string pack(const Binary& binary);
// Throws Error for what is not a packed binary.
Binary unpack_binary(std::string_view bytes);

}  // namespace fossilstat::rdna
