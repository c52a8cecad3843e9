#include <algorithm>
#include <cfloat>
#include <cmath>

#include "compiler/builtin/proof/scene.h"
#include "compiler/rdna/emulator/transfer.h"

namespace fossilstat::builtin::proof {
namespace {

double epsilon_of(unsigned bytes) { return bytes == 2 ? 0x1p-10 : bytes == 4 ? FLT_EPSILON : DBL_EPSILON; }

// A conversion to a narrow format may round either way, and passes through a half on its way to a colour attachment.
double step_of(const isa::BufferFormat& layout, unsigned channel) {
  const int bits = layout.bits[channel];
  if (bits == 32) return 0;
  return std::ldexp(1.1, layout.numeric == isa::Numeric::Float ? -std::min(bits - 5, 10) : 1 - bits);
}

class Comparison {
 public:
  explicit Comparison(double tolerance) : tolerance_(tolerance) {}

  void compare(const Resource& resource, std::span<const uint8_t> expected, std::span<const uint8_t> actual) {
    if (!resource.writable || std::ranges::equal(expected, actual)) return;
    if (resource.has_texels()) return compare_texels(resource, expected, actual);
    std::vector<unsigned> ordinals(resource.members.size());
    for (const Field& field : resource.fields) {
      const unsigned ordinal = ordinals[field.member]++;
      const uint64_t wanted = emulator::read_number(expected.subspan(field.offset, field.bytes));
      const uint64_t got = emulator::read_number(actual.subspan(field.offset, field.bytes));
      if (field.kind == Field::Address || agree(field, wanted, got, 0)) continue;
      add(resource.name + '.' + resource.members[field.member], ordinal, field, wanted, got);
    }
  }

  std::string text() const { return count_ == 0 ? "" : fmt::format("numbers differ ({}):{}", count_, lines_); }

 private:
  void compare_texels(const Resource& resource, std::span<const uint8_t> expected, std::span<const uint8_t> actual) {
    const TexelFormat& format = resource.format;
    const Field field{format.is_integer() ? Field::Integer : Field::Real};
    for (size_t index = 0; index < expected.size() / format.bytes(); ++index) {
      const emulator::Texel wanted = format.read(expected.subspan(index * format.bytes()));
      const emulator::Texel got = format.read(actual.subspan(index * format.bytes()));
      for (unsigned channel = 0; channel < format.layout.channels(); ++channel) {
        if (agree(field, wanted[channel], got[channel], step_of(format.layout, channel))) continue;
        add(resource.name + '.' + "rgba"[channel], index, field, wanted[channel], got[channel]);
      }
    }
  }

  bool agree(const Field& field, uint64_t wanted, uint64_t got, double step) const {
    if (wanted == got || field.kind == Field::Integer) return wanted == got;
    const double a = real_value(wanted, field.bytes), b = real_value(got, field.bytes);
    if (!std::isfinite(a) || !std::isfinite(b)) return std::isnan(a) && std::isnan(b);
    return std::abs(a - b) <= (tolerance_ * epsilon_of(field.bytes) + step) * std::max(1.0, std::abs(a));
  }

  // One line for each place, however many of its numbers differ.
  void add(const std::string& place, size_t ordinal, const Field& field, uint64_t wanted, uint64_t got) {
    ++count_;
    if (lines_.find(' ' + place + '[') != std::string::npos) return;
    const auto spelt = [&](uint64_t bits) {
      return field.kind == Field::Real ? fmt::format("{}", real_value(bits, field.bytes)) : fmt::format("{:#x}", bits);
    };
    lines_ += fmt::format("\n  {}[{}] is {}, and on lavapipe {}", place, ordinal, spelt(got), spelt(wanted));
  }

  double tolerance_;
  size_t count_ = 0;
  std::string lines_;
};

}  // namespace

double real_value(uint64_t bits, unsigned bytes) {
  return bytes == 2 ? emulator::half_value(bits) : bytes == 4 ? emulator::as_float(bits) : std::bit_cast<double>(bits);
}

std::string differences(const Scene& scene, const Results& expected, const Results& actual) {
  Comparison comparison(scene.tolerance);
  size_t index = 0;
  const auto compare = [&](const Resource& resource) {
    comparison.compare(resource, expected.at(index), actual.at(index));
    ++index;
  };
  std::ranges::for_each(scene.resources, compare);
  // A mesh shader that lavapipe ran as compute drew nothing.
  if (index < expected.size()) std::ranges::for_each(scene.targets(), compare);
  return comparison.text();
}

}  // namespace fossilstat::builtin::proof
