#include "db/results/timing.h"

#include <algorithm>
#include <array>

#include "core/compression.h"
#include "core/wire.h"

namespace fossilstat {
namespace {

// 0 to 9, and then twelve values of two digits in each decade, as resistors have.
constexpr std::array<uint64_t, 10 + 12 * 17> rounded_values = [] {
  std::array<uint64_t, 10 + 12 * 17> values = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                               12, 15, 18, 22, 27, 33, 39, 47, 56, 68, 82};
  for (size_t i = 22; i < values.size(); ++i) values[i] = 10 * values[i - 12];
  return values;
}();

uint8_t code_of(uint64_t nanoseconds) {
  const auto* above = std::lower_bound(rounded_values.begin() + 1, rounded_values.end() - 1, nanoseconds);
  const bool is_nearer = nanoseconds >= *above || *above - nanoseconds < nanoseconds - above[-1];
  return static_cast<uint8_t>(above - rounded_values.begin() - (is_nearer ? 0 : 1));
}

// Three streams, each of like bytes: the counts of shaders, the first codes, and each further code less the one before.
std::string join_rounded(std::span<const std::string> timings) {
  WireWriter counts;
  std::string firsts;
  std::string steps;
  for (const std::string& timing : timings) {
    WireReader reader(timing);
    const uint64_t wall = reader.number();
    uint8_t code = code_of(wall);
    firsts += static_cast<char>(code);
    const auto add = [&](uint64_t duration) {
      const uint8_t previous = std::exchange(code, code_of(duration));
      steps += static_cast<char>(code - previous);
    };
    add(wall ^ reader.number());
    uint64_t shaders = 0;
    for (; !reader.rest().empty(); ++shaders) add(reader.number());
    counts.number(shaders);
  }
  return WireWriter().text(counts.take()).text(firsts).text(steps).take();
}

std::vector<std::string> split_rounded(WireReader streams) {
  WireReader counts(streams.text());
  const std::string_view firsts = streams.text();
  std::string_view steps = streams.text();
  std::vector<std::string> timings;
  for (auto code : std::vector<uint8_t>(firsts.begin(), firsts.end())) {
    const uint64_t shaders = counts.number();
    if (shaders >= steps.size()) throw Error("packed data is cut short");
    const auto next = [&] {
      code += static_cast<uint8_t>(steps.front());
      steps.remove_prefix(1);
      return rounded_values.at(code);
    };
    Outcome outcome{.shaders = std::vector<ShaderStats>(shaders), .wall_ns = rounded_values.at(code)};
    outcome.duration_ns = next();
    for (ShaderStats& shader : outcome.shaders) shader.duration_ns = next();
    timings.push_back(pack_timing(outcome));
  }
  return timings;
}

}  // namespace

std::string pack_timing(const Outcome& outcome) {
  WireWriter writer;
  // The two durations of a pipeline are close, so they mostly differ in their low bits.
  writer.number(outcome.wall_ns).number(outcome.wall_ns ^ outcome.duration_ns);
  for (const ShaderStats& shader : outcome.shaders) writer.number(shader.duration_ns);
  return writer.take();
}

void unpack_timing(std::string_view timing, Outcome& outcome) {
  WireReader reader(timing);
  outcome.wall_ns = reader.number();
  outcome.duration_ns = outcome.wall_ns ^ reader.number();
  for (ShaderStats& shader : outcome.shaders) shader.duration_ns = reader.number();
}

std::string join_timings(std::span<const std::string> timings, Precision precision) {
  if (precision == Precision::Rounded) return zstd_compress(join_rounded(timings));
  WireWriter writer;
  for (const std::string& timing : timings) writer.text(timing);
  return zstd_compress(writer.take());
}

std::vector<std::string> split_timings(std::string_view blob, Precision precision) {
  const std::string bytes = zstd_decompress(blob);
  WireReader reader(bytes);
  if (precision == Precision::Rounded) return split_rounded(reader);
  std::vector<std::string> timings;
  while (!reader.rest().empty()) timings.emplace_back(reader.text());
  return timings;
}

}  // namespace fossilstat
