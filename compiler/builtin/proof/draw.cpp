#include <algorithm>
#include <cmath>

#include "compiler/builtin/proof/launch.h"

namespace fossilstat::builtin::proof {
namespace {

using emulator::as_float;
using emulator::Fault;
using emulator::float_bits;
using emulator::Value;

struct Vertex {
  double x = 0, y = 0, z = 0, w = 1;  // in the framebuffer
  std::map<uint8_t, Value> varyings;
};

// Barycentric weights on the screen, which are negative outside.
using Weights = std::array<double, 3>;

struct Pixel {
  unsigned x, y;
  Weights weights;
  bool covered;
};

const emulator::Export& export_to(const emulator::Wave& wave, unsigned target, uint64_t lanes) {
  const auto found = wave.exports.find(target);
  if (found == wave.exports.end()) throw Fault("nothing was exported to target {}", target);
  if ((lanes & ~found->second.lanes) != 0) throw Fault("the export to target {} leaves out live lanes", target);
  return found->second;
}

// What the colour block makes of an export.
emulator::Texel colour_of(const emulator::Export& output, unsigned lane, ColourExport kind, unsigned channels) {
  using enum isa::Numeric;
  const bool compressed = kind >= ColourExport::Float16;
  if (compressed != output.compressed) throw Fault("a colour is not exported in the form that the shader declares");
  emulator::Texel texel{};
  for (unsigned i = 0; i < 4; ++i) {
    if ((channels >> i & 1) == 0) continue;
    if ((kind == ColourExport::R32 && i > 0) || (kind == ColourExport::Rg32 && i > 1))
      throw Fault("a colour's export lacks a channel");
    const Value dword = output.channels[compressed ? i / 2 : i][lane];
    if (!compressed) {
      texel[i] = dword.defined("a colour");
      continue;
    }
    const unsigned at = 16 * (i % 2);
    const std::array half = {uint16_t(Value{dword.bits >> at, dword.undefined >> at & 0xffff}.defined("a colour"))};
    const std::array numerics = {Float, Unorm, Snorm, Uint, Sint};
    const isa::BufferFormat format{{16}, numerics[size_t(kind) - size_t(ColourExport::Float16)]};
    texel[i] = emulator::unpack_texel(format, emulator::bytes_of(half))[0];
  }
  return texel;
}

class Draw {
 public:
  Draw(Launcher& launcher, std::span<const CompiledShader> shaders)
      : launcher_(launcher), scene_(launcher.scene), shaders_(shaders), targets_(scene_.targets()) {}

  Results run() {
    shade_vertices();
    if (!scene_.has_pixels()) return {};
    const emulator::Program program = Launcher::load(shaders_.back());
    const uint32_t wave_size = shaders_.back().info.target.wave_size;
    for (size_t first = 0; first < vertices_.size(); first += 3) {
      triangle_ = std::span(vertices_).subspan(first, 3);
      primitive_ = first % scene_.vertices / 3;
      const std::vector<Pixel> pixels = rasterise();
      for (size_t at = 0; at < pixels.size(); at += wave_size)
        shade_pixels(program, std::span(pixels).subspan(at, std::min<size_t>(wave_size, pixels.size() - at)));
    }
    Results results;
    for (Resource& target : targets_) results.push_back(std::move(target.bytes));
    return results;
  }

 private:
  // What the prologue leaves for a shader whose vertex input is open.
  uint32_t fetch(unsigned index, uint32_t vertex, uint32_t instance) const {
    const auto attribute = std::ranges::find(scene_.attributes, index / 4, &VertexAttribute::location);
    if (attribute == scene_.attributes.end()) return 0;
    const uint32_t element = !attribute->per_instance  ? first_vertex + vertex
                             : attribute->divisor == 0 ? first_instance
                                                       : first_instance + instance / attribute->divisor;
    const auto& [stride, bytes] = scene_.vertex_buffers[attribute->binding];
    return texel_format(attribute->format)
        .read(std::span(bytes).subspan(element * stride + attribute->offset))[index % 4];
  }

  void shade_vertices() {
    const CompiledShader& shader = shaders_.front();
    const emulator::Program program = Launcher::load(shader);
    const uint32_t count = scene_.vertices * scene_.instances, wave_size = shader.info.target.wave_size;
    for (uint32_t first = 0; first < count; first += wave_size) {
      emulator::Workgroup group(program, launcher_.memory, 1);
      emulator::Wave& wave = group.waves.front();
      const uint64_t lanes = emulator::low_bits(std::min(count - first, wave_size));
      launcher_.start(wave, shader.info, lanes, lanes, [&](Argument argument, unsigned lane) {
        const uint32_t vertex = (first + lane) % scene_.vertices, instance = (first + lane) / scene_.vertices;
        switch (argument.kind) {
          case ArgumentKind::VertexId: return vertex;
          case ArgumentKind::InstanceId: return instance;
          case ArgumentKind::StreamConfig: return static_cast<uint32_t>(std::popcount(lanes) << 16);
          case ArgumentKind::StreamIndex: return first;
          case ArgumentKind::StreamOffset: return stream_offset_dwords;
          case ArgumentKind::VertexAttribute: return fetch(argument.index, vertex, instance);
          default: throw Fault("a vertex shader has no {}", name_of(argument.kind));
        }
      });
      group.run();
      if (!wave.exported_done) throw Fault("the vertex shader ends with no export that says `done`");
      if (export_to(wave, isa::export_target::pos0, lanes).lanes != lanes) throw Fault("idle lanes export a position");
      if (scene_.has_pixels())
        emulator::for_lanes(lanes, [&](unsigned lane) { vertices_.push_back(read_vertex(wave, lane)); });
    }
  }

  Vertex read_vertex(const emulator::Wave& wave, unsigned lane) const {
    const auto position = [&](unsigned axis) -> double {
      return as_float(wave.exports.at(isa::export_target::pos0).channels[axis][lane].defined("the position"));
    };
    const double w = position(3);
    const auto snapped = [&](unsigned axis, unsigned size) {
      return std::round((position(axis) / w + 1) * size * 128) / 256;
    };
    Vertex vertex{snapped(0, target_width), snapped(1, target_height), position(2) / w, w};
    unsigned target = isa::export_target::param0;
    for (const Parameter& parameter : shaders_.front().info.parameters) {
      const emulator::Export& output = export_to(wave, target++, uint64_t{1} << lane);
      for (unsigned i = 0; i < 4; ++i)
        if (parameter.varyings[i] != no_varying) vertex.varyings[parameter.varyings[i]] = output.channels[i][lane];
    }
    return vertex;
  }

  // Twice the signed area between the edge opposite that corner and the point.
  double edge(unsigned corner, double x, double y) const {
    const Vertex &a = triangle_[(corner + 1) % 3], &b = triangle_[(corner + 2) % 3];
    return (b.x - a.x) * (y - a.y) - (b.y - a.y) * (x - a.x);
  }
  double area() const { return edge(0, triangle_[0].x, triangle_[0].y); }

  // Whole quads, of which the triangle covers at least one pixel.
  std::vector<Pixel> rasterise() const {
    std::vector<Pixel> pixels;
    for (unsigned quad = 0; quad < target_width * target_height / 4; ++quad) {
      for (unsigned corner = 0; corner < 4; ++corner) {
        Pixel& pixel =
            pixels.emplace_back(Pixel{2 * quad % target_width + corner % 2, 2 * quad / target_width * 2 + corner / 2});
        for (unsigned i = 0; i < 3; ++i) pixel.weights[i] = edge(i, pixel.x + 0.5, pixel.y + 0.5) / area();
        pixel.covered = std::ranges::all_of(pixel.weights, [](double weight) { return weight > 0; });
      }
      if (std::ranges::none_of(std::span(pixels).last(4), &Pixel::covered)) pixels.resize(pixels.size() - 4);
    }
    return pixels;
  }

  double depth_at(const Pixel& pixel) const {
    return pixel.weights[0] * triangle_[0].z + pixel.weights[1] * triangle_[1].z + pixel.weights[2] * triangle_[2].z;
  }

  uint32_t pixel_argument(Argument argument, const Pixel& pixel) const {
    using enum ArgumentKind;
    const auto over_w = [&](unsigned corner) { return pixel.weights[corner] / triangle_[corner].w; };
    const double w = 1 / (over_w(0) + over_w(1) + over_w(2));
    switch (argument.kind) {
      case PrimitiveMask: return primitive_mask;
      case PerspectiveSample:
      case PerspectiveCenter:
      case PerspectiveCentroid: return float_bits(over_w(1 + argument.index) * w);
      case LinearSample:
      case LinearCenter:
      case LinearCentroid: return float_bits(pixel.weights[1 + argument.index]);
      case FragCoord: return float_bits(std::array{pixel.x + 0.5, pixel.y + 0.5, depth_at(pixel), w}[argument.index]);
      case FrontFace: return area() < 0 ? float_bits(1) : 0;
      case Ancillary: return 0;
      case SampleCoverage: return pixel.covered;
      default: throw Fault("a fragment shader has no {}", name_of(argument.kind));
    }
  }

  Value varying_at(const Vertex& vertex, uint8_t varying) const {
    if (const auto found = vertex.varyings.find(varying); found != vertex.varyings.end()) return found->second;
    if (varying == 4 * location_primitive_id) return {primitive_};
    return varying == 4 * location_layer || varying == 4 * location_viewport ? Value{} : emulator::undefined_dword;
  }

  void shade_pixels(const emulator::Program& program, std::span<const Pixel> pixels) {
    const ShaderInfo& info = shaders_.back().info;
    emulator::Workgroup group(program, launcher_.memory, 1);
    emulator::Wave& wave = group.waves.front();
    wave.primitive_mask = primitive_mask;
    for (const Parameter& parameter : info.parameters) {
      auto& channels = wave.attributes.emplace_back();
      for (unsigned i = 0; i < 4; ++i)
        for (unsigned corner = 0; corner < 3; ++corner)
          channels[i][corner] = varying_at(triangle_[parameter.flat ? 0 : corner], parameter.varyings[i]);
    }
    uint64_t live = 0;
    for (size_t lane = 0; lane < pixels.size(); ++lane) live |= uint64_t{pixels[lane].covered} << lane;
    launcher_.start(wave, info, live, emulator::low_bits(pixels.size()),
                    [&](Argument argument, unsigned lane) { return pixel_argument(argument, pixels[lane]); });
    group.run();
    if (wave.exports.empty() && !wave.exported_done)
      wave.valid_pixels = live;
    else if (!wave.exported_done)
      throw Fault("the fragment shader ends with no export that says `done`");
    // The hardware knows which pixels were covered, so helper lanes may export.
    emulator::for_lanes(wave.valid_pixels & live, [&](unsigned lane) { write_pixel(wave, lane, pixels[lane]); });
  }

  void write_pixel(const emulator::Wave& wave, unsigned lane, const Pixel& pixel) {
    const auto bytes_in = [&](Resource& target) {
      return std::span(target.bytes).subspan((pixel.y * target_width + pixel.x) * size_t{target.format.bytes()});
    };
    double depth = depth_at(pixel);
    if (const auto found = wave.exports.find(isa::export_target::mrtz); found != wave.exports.end()) {
      const emulator::Export& output = found->second;
      if ((output.mask & 4) != 0 && (output.channels[2][lane].defined("the sample mask") & 1) == 0) return;
      if ((output.mask & 1) != 0) depth = as_float(output.channels[0][lane].defined("the depth"));
    }
    targets_.back().format.write({float_bits(depth)}, bytes_in(targets_.back()));
    for (unsigned i = 0; i < scene_.attachments.size(); ++i) {
      const TexelFormat& format = targets_[i].format;
      const unsigned channels = scene_.attachments[i].write_mask & emulator::low_bits(format.layout.channels());
      if (channels == 0) continue;
      const emulator::Export& output = export_to(wave, isa::export_target::mrt0 + i, uint64_t{1} << lane);
      format.write(colour_of(output, lane, shaders_.back().info.colour_exports[i], channels), bytes_in(targets_[i]));
    }
  }

  static constexpr uint32_t primitive_mask = 0x5a5a0040;

  Launcher& launcher_;
  const Scene& scene_;
  std::span<const CompiledShader> shaders_;
  std::vector<Resource> targets_;
  std::vector<Vertex> vertices_;
  std::span<const Vertex> triangle_;
  uint32_t primitive_ = 0;
};

}  // namespace

Results draw(Launcher& launcher, std::span<const CompiledShader> shaders) { return Draw(launcher, shaders).run(); }

}  // namespace fossilstat::builtin::proof
