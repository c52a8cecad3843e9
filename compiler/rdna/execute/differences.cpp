// No fixed tolerance suits both a colour and the difference of two large floats, or tells a float from an integer. So
// each output's tolerance is measured, by Monte Carlo arithmetic (Parker, 1997): an output may differ by about as much
// as it moves when every rounding is disturbed.

#include "compiler/rdna/execute/differences.h"

#include <algorithm>
#include <cmath>

#include "compiler/rdna/execute/provenance.h"

namespace fossilstat::rdna {
namespace {

using emulator::as_float;
using emulator::Model;
using emulator::Value;
using MaybeValue = std::optional<Value>;

bool agree(const MaybeValue& before, const MaybeValue& after) {
  if (!before || !after) return (before ? before : after).value_or(emulator::undefined_dword).undefined == ~0U;
  return (((before->bits ^ after->bits) | after->undefined) & ~before->undefined) == 0;
}

// Small integers are denormal floats, whose distances are in the same proportion. Negative ones are NaNs.
double distance(const MaybeValue& one, const MaybeValue& other) {
  if (!one || !other) return one.has_value() == other.has_value() ? 0 : INFINITY;
  const double a = as_float(one->bits), b = as_float(other->bits);
  if (std::isfinite(a) && std::isfinite(b)) return std::abs(a - b);
  const double apart =
      std::abs(static_cast<double>(static_cast<int32_t>(one->bits)) - static_cast<int32_t>(other->bits));
  return apart < 0x1p22 ? apart * 0x1p-149 : INFINITY;
}

// Whether a disturbed run has moved the value by at least 1/reach of the difference.
bool has_moved(const Difference& difference, const MaybeValue& plain, const Run& disturbed, double reach) {
  const MaybeValue moved = disturbed.world.value_at(difference.place);
  if (moved.has_value() != plain.has_value()) return true;
  if (!moved || moved->bits == plain->bits) return false;
  return distance(plain, moved) * reach >= distance(difference.before, difference.after);
}

bool nearly_agree(const MaybeValue& before, const MaybeValue& after) {
  if (agree(before, after)) return true;
  const bool are_floats = before && after && after->undefined == 0 && std::isnormal(as_float(before->bits));
  return are_floats && distance(before, after) <= 2e-3 * std::abs(as_float(before->bits));
}

std::string text_of(const MaybeValue& value) {
  if (!value) return "nothing";
  if (value->undefined != 0) return fmt::format("undefined in bits {:#x}", value->undefined);
  const float real = as_float(value->bits);
  if (std::isnormal(real) || std::isinf(real)) return fmt::format("{:#010x} ({})", value->bits, real);
  return fmt::format("{:#010x} ({})", value->bits, static_cast<int32_t>(value->bits));
}

}  // namespace

std::vector<Difference> find_differences(const Run& before, const Run& after) {
  std::vector<Difference> differences;
  const auto is_exported = [](const Run& run, uint64_t place) {
    return std::ranges::count(run.shader.binary.varyings, dword_of(place) >> thread_bits) != 0;
  };
  const auto check = [&](uint64_t place) {
    const Difference difference{place, before.world.value_at(place), after.world.value_at(place)};
    const Output old = before.world.outputs.at(place);
    if (agree(difference.before, difference.after) ||
        (old.is_raced && old.history == after.world.outputs.at(place).history))
      return;
    // Linking may drop a varying.
    if (space_of(place) == Space::Varying && !(is_exported(before, place) && is_exported(after, place))) return;
    differences.push_back(difference);
  };
  before.world.outputs.for_each([&](uint64_t place, const Output& old) {
    const Output now = old.byte_mask == 0 ? old : after.world.outputs.at(place);
    if (old.byte_mask != now.byte_mask || old.bits != now.bits || old.undefined != now.undefined) check(place);
  });
  after.world.outputs.for_each([&](uint64_t place, const Output& now) {
    if (now.byte_mask != 0 && before.world.outputs.at(place).byte_mask == 0) check(place);
  });
  std::ranges::sort(differences, {}, &Difference::place);
  return differences;
}

void drop_explained(std::vector<Difference>& differences, Shader& before, Shader& after, const Occasion& occasion,
                    uint64_t step_limit) {
  {
    const Model even = {.splits_fma = true, .never_flushes = true};
    const Run old(before, occasion, step_limit, even), now(after, occasion, step_limit, even);
    std::erase_if(differences, [&](const Difference& each) {
      return !old.fault && !now.fault && agree(old.world.value_at(each.place), now.world.value_at(each.place));
    });
  }
  constexpr unsigned rounds = 18;
  constexpr double rounding_reach = 4, garbling_reach = 1000;
  for (unsigned round = 0; round < rounds && !differences.empty(); ++round) {
    const bool garbles = round % 3 == 1;
    const Model model = {.rounding_error = garbles ? 0 : 2U << round / 3 % 4,
                         .garbles = garbles,
                         .last_wave_first = garbles,
                         .seed = 4 * emulator::scramble(round) + round / 3};
    const Run old(before, occasion, step_limit, model);
    if (old.fault) continue;
    std::erase_if(differences, [&](const Difference& each) {
      return has_moved(each, each.before, old, garbles ? garbling_reach : rounding_reach);
    });
    if (differences.empty()) return;
    const Run now(after, occasion, step_limit, model);
    if (now.fault) continue;
    std::erase_if(differences, [&](const Difference& each) {
      if (!garbles) return has_moved(each, each.after, now, rounding_reach);
      // That the new output moves is not enough here, or a fault that makes a NaN would excuse itself.
      const MaybeValue moved = now.world.value_at(each.place);
      return has_moved(each, each.after, now, rounding_reach) && nearly_agree(old.world.value_at(each.place), moved);
    });
  }
}

std::string describe(std::span<const Difference> differences, const Run& before, const Run& after, unsigned seed) {
  const auto undefined = std::ranges::find_if(differences, &Difference::is_undefined);
  const Difference& first = undefined != differences.end() ? *undefined : differences.front();
  const Output old = before.world.outputs.at(first.place),
               output = old.byte_mask != 0 ? old : after.world.outputs.at(first.place);
  std::string text =
      fmt::format("{}, wave {}, lane {}, seed {}", before.name_of(first.place), output.wave, output.lane, seed);
  if (differences.size() > 1) text += fmt::format(", and {} more", differences.size() - 1);
  const auto add = [&](std::string_view label, const Run& run, const MaybeValue& value) {
    const bool is_written = run.world.outputs.at(first.place).byte_mask != 0;
    text += fmt::format("\n{} {}", label, text_of(is_written ? value : std::nullopt));
    for (const std::string& line : writers_of(run, first.place)) text += "\n  " + line;
  };
  add("before:", before, first.before);
  add("after: ", after, first.after);
  return text;
}

}  // namespace fossilstat::rdna
