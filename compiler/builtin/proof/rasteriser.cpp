#include <algorithm>
#include <cmath>

#include "compiler/builtin/proof/draw.h"

namespace fossilstat::builtin::proof {
namespace {

using emulator::as_float;
using emulator::Fault;
using emulator::float_bits;
using emulator::Value;

struct Corner {
  double x = 0, y = 0, z = 0, w = 1;  // in the framebuffer
};

// Barycentric weights on the screen, which are negative outside.
using Weights = std::array<double, 3>;

struct Pixel {
  unsigned x, y;
  Weights weights;
  bool covered;
};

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

class Rasteriser {
 public:
  Rasteriser(Launcher& launcher, const CompiledShader& shader)
      : launcher_(launcher),
        scene_(launcher.scene),
        info_(shader.info),
        program_(Launcher::load(shader)),
        targets_(scene_.targets()) {}

  void draw(const Primitive& primitive) {
    primitive_ = &primitive;
    for (unsigned i = 0; i < 3; ++i) triangle_[i] = on_screen(vertex_at(i));
    const std::vector<Pixel> pixels = covered_quads();
    const uint32_t wave_size = info_.target.wave_size;
    for (size_t at = 0; at < pixels.size(); at += wave_size)
      shade_pixels(std::span(pixels).subspan(at, std::min<size_t>(wave_size, pixels.size() - at)));
  }

  Results take_targets() {
    Results results;
    for (Resource& target : targets_) results.push_back(std::move(target.bytes));
    return results;
  }

 private:
  // A line or a point repeats its first vertex.
  const Vertex& vertex_at(unsigned corner) const {
    return primitive_->corners[corner < primitive_->corners.size() ? corner : 0];
  }

  Corner on_screen(const Vertex& vertex) const {
    const auto position = [&](unsigned axis) -> double {
      return as_float(vertex.position[axis].defined("the position"));
    };
    const double w = position(3);
    const auto snapped = [&](unsigned axis, unsigned size) {
      return std::round((position(axis) / w + 1) * size * 128) / 256;
    };
    return {snapped(0, scene_.width), snapped(1, scene_.height), position(2) / w, w};
  }

  // Twice the signed area between the edge opposite that corner and the point.
  double edge(unsigned corner, double x, double y) const {
    const Corner &a = triangle_[(corner + 1) % 3], &b = triangle_[(corner + 2) % 3];
    return (b.x - a.x) * (y - a.y) - (b.y - a.y) * (x - a.x);
  }
  double area() const { return edge(0, triangle_[0].x, triangle_[0].y); }

  Pixel pixel_at(unsigned x, unsigned y) const {
    Pixel pixel{x, y, {1, 0, 0}, y + 0.5 == triangle_[0].y};
    if (primitive_->corners.size() == 1) {
      pixel.covered &= x + 0.5 == triangle_[0].x;
    } else if (primitive_->corners.size() == 2) {
      const double along = (x + 0.5 - triangle_[0].x) / (triangle_[1].x - triangle_[0].x);
      pixel.weights = {1 - along, along, 0};
      pixel.covered &= along > 0 && along < 1;
    } else {
      for (unsigned i = 0; i < 3; ++i) pixel.weights[i] = edge(i, x + 0.5, y + 0.5) / area();
      pixel.covered = area() != 0 && std::ranges::all_of(pixel.weights, [](double weight) { return weight > 0; });
    }
    return pixel;
  }

  // The even pixel at which the primitive's quads begin along an axis, and the pixel before which they end.
  std::pair<unsigned, unsigned> reach(double Corner::*axis, unsigned size) const {
    const auto [low, high] = std::minmax({triangle_[0].*axis, triangle_[1].*axis, triangle_[2].*axis});
    if (!(low >= 0 && high <= size)) throw Fault("a primitive lies outside the target");
    return {static_cast<unsigned>(low) / 2 * 2, static_cast<unsigned>(std::ceil(high))};
  }

  // Whole quads, of which the primitive covers at least one pixel.
  std::vector<Pixel> covered_quads() const {
    std::vector<Pixel> pixels;
    const auto [left, right] = reach(&Corner::x, scene_.width);
    const auto [top, bottom] = reach(&Corner::y, scene_.height);
    for (unsigned y = top; y < bottom; y += 2) {
      for (unsigned x = left; x < right; x += 2) {
        for (unsigned corner = 0; corner < 4; ++corner) pixels.push_back(pixel_at(x + corner % 2, y + corner / 2));
        if (std::ranges::none_of(std::span(pixels).last(4), &Pixel::covered)) pixels.resize(pixels.size() - 4);
      }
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
      case FrontFace: return area() <= 0 ? float_bits(1) : 0;
      case Ancillary: return 0;
      case SampleCoverage: return pixel.covered;
      default: throw Fault("a fragment shader has no {}", name_of(argument.kind));
    }
  }

  Value varying_at(const Vertex& vertex, uint8_t varying) const {
    for (const Varyings* given : {&primitive_->varyings, &vertex.varyings})
      if (const auto found = given->find(varying); found != given->end()) return found->second;
    if (varying == 4 * location_primitive_id) return {primitive_->id};
    return varying == 4 * location_layer || varying == 4 * location_viewport ? Value{} : emulator::undefined_dword;
  }

  void shade_pixels(std::span<const Pixel> pixels) {
    const unsigned provoking = scene_.provokes_with_last ? primitive_->corners.size() - 1 : 0;
    emulator::Workgroup group(program_, launcher_.memory, 1);
    emulator::Wave& wave = group.waves.front();
    wave.primitive_mask = primitive_mask;
    for (const Parameter& parameter : info_.parameters) {
      auto& channels = wave.attributes.emplace_back();
      for (unsigned i = 0; i < 4; ++i)
        for (unsigned corner = 0; corner < 3; ++corner)
          channels[i][corner] = varying_at(vertex_at(parameter.flat ? provoking : corner), parameter.varyings[i]);
    }
    uint64_t live = 0;
    for (size_t lane = 0; lane < pixels.size(); ++lane) live |= uint64_t{pixels[lane].covered} << lane;
    launcher_.start(wave, info_, live, emulator::low_bits(pixels.size()),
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
      return std::span(target.bytes).subspan((pixel.y * scene_.width + pixel.x) * size_t{target.format.bytes()});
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
      format.write(colour_of(output, lane, info_.colour_exports[i], channels), bytes_in(targets_[i]));
    }
  }

  static constexpr uint32_t primitive_mask = 0x5a5a0040;

  Launcher& launcher_;
  const Scene& scene_;
  const ShaderInfo& info_;
  const emulator::Program program_;
  std::vector<Resource> targets_;
  const Primitive* primitive_ = nullptr;
  std::array<Corner, 3> triangle_;
};

}  // namespace

Results rasterise(Launcher& launcher, const CompiledShader& fragment, std::span<const Primitive> primitives) {
  Rasteriser rasteriser(launcher, fragment);
  for (const Primitive& primitive : primitives) rasteriser.draw(primitive);
  return rasteriser.take_targets();
}

}  // namespace fossilstat::builtin::proof
