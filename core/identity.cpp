#include "core/identity.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/compiler_table.h"
#include "core/digest.h"
#include "core/secrets.h"
#include "core/text.h"

namespace fossilstat {
namespace {

bool is_of_build(std::string_view fact) {
  using namespace observed;
  return std::ranges::none_of(std::array{&variable, &file, &late_library, &observed::read, &written, &where},
                              [&](const std::string* kind) { return fact.starts_with(*kind); });
}

std::string value_of_fact(const Facts& facts, const std::string& fact) {
  const auto found = facts.find(fact);
  return found == facts.end() ? "" : found->second;
}

std::string build_difference(const CompilerInfo& one, const CompilerInfo& other) {
  const auto name = [](const CompilerInfo& info) {
    return fmt::format("{} {} for {}", info.family, info.version, info.gpu);
  };
  if (name(one) != name(other)) return fmt::format(" ({} against {})", name(one), name(other));
  Facts all = one.facts;
  all.insert(other.facts.begin(), other.facts.end());
  for (const auto& [fact, value] : all) {
    if (is_of_build(fact) && value_of_fact(one.facts, fact) != value_of_fact(other.facts, fact))
      return fmt::format(" ({})", fact);
  }
  return "";
}

}  // namespace

bool is_dependency(const Facts& facts, const std::string& fact) {
  if (!fact.starts_with(observed::file))
    return fact.starts_with(observed::variable) || fact.starts_with(observed::late_library);
  const std::string variable = fact.substr(observed::file.size());
  return facts.contains(observed::read + variable) || !facts.contains(observed::written + variable);
}

std::string identity_of(const CompilerInfo& compiler) {
  Digester build;
  Digester dependencies;
  build.add(compiler.family).add(compiler.version).add(compiler.device).add(compiler.gpu);
  for (const auto& [fact, value] : compiler.facts) {
    if (is_of_build(fact)) build.add(fact).add(value);
    if (is_dependency(compiler.facts, fact) && value != observed::unset) dependencies.add(fact).add(value);
  }
  return build.finish().hex().substr(0, build_digits) + dependencies.finish().hex().substr(build_digits);
}

bool still_hold(const Facts& then, const Facts& now) {
  return std::ranges::all_of(then, [&](const auto& fact) {
    const auto found = now.find(fact.first);
    return !is_dependency(then, fact.first) ||
           (found != now.end() && found->second == fact.second && fact.second != observed::unsteady);
  });
}

std::string compiler_difference(const RunInfo& one, const RunInfo& other) {
  if (build_of(one.identity) != build_of(other.identity))
    return "the compiler differs" + build_difference(one.compiler, other.compiler);
  const Facts& theirs = other.compiler.facts;
  for (const auto& [fact, value] : one.compiler.facts) {
    const bool shared = theirs.contains(fact) && is_dependency(one.compiler.facts, fact) && is_dependency(theirs, fact);
    if (shared && theirs.at(fact) != value) return fmt::format("the compiler differs ({})", fact);
  }
  return "";
}

Environment hide_secret_facts(Facts& facts) {
  Environment variables;
  for (auto& [fact, value] : facts) {
    if (!fact.starts_with(observed::variable) && !fact.starts_with(observed::where)) continue;
    const std::string name = fact.substr(fact.find(' ') + 1);
    variables[name] = value;
    if (!is_harmless(name, value)) value = hidden_value(name, value);
  }
  return variables;
}

void name_gpu(CompilerInfo& compiler) {
  const CompilerRow& row = compiler_of_family(compiler.family);
  if (compiler.gpu.empty()) compiler.gpu = row.gpu_in(compiler.device);
  // A model's number tells, and so does a code name in brackets. "NVK " and "AMD Radeon(TM) Graphics" have neither.
  const bool name_tells = compiler.device.find_first_of("0123456789") != std::string::npos ||
                          (compiler.device.ends_with(')') && !compiler.device.ends_with(" )"));
  if (!compiler.gpu.empty() || name_tells) return;
  // A shim reports one PCI id for all its chips, so its variable comes first.
  const std::string value = value_of_fact(compiler.facts, observed::variable + std::string(row.gpu_variable));
  const bool is_set = !value.empty() && value != observed::unset;
  compiler.gpu = is_set ? row.usual_spelling(to_lower(value)) : value_of_fact(compiler.facts, "device id");
  if (compiler.gpu.starts_with("0x")) compiler.gpu.erase(0, 2);
}

}  // namespace fossilstat
