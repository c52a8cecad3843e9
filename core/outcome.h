#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace fossilstat {

// The numbers of these three enumerations are stored.
enum class PipelineType : uint8_t { Graphics, Compute, RayTracing };
enum class Status : uint8_t { Compiled, Unsupported, Damaged, Failed, Crashed, TimedOut };
enum class ValueType : uint8_t { Unsigned, Signed, Real, Boolean, Text };

inline constexpr std::array all_statuses = {Status::Compiled, Status::Unsupported, Status::Damaged,
                                            Status::Failed,   Status::Crashed,     Status::TimedOut};

std::string_view name_of(PipelineType type);  // "graphics", "compute", "ray tracing"
std::string_view name_of(Status status);      // "compiled" ... "timed out"

// Whether the compiler is to blame: failed, crashed or timed out.
constexpr bool is_compiler_fault(Status status) { return status >= Status::Failed; }

// The alternatives are in ValueType's order.
using Value = std::variant<uint64_t, int64_t, double, bool, std::string>;

inline ValueType type_of(const Value& value) { return static_cast<ValueType>(value.index()); }

struct Statistic {
  std::string name;  // as the compiler reports it, such as "Spilled SGPRs"
  Value value;

  bool operator==(const Statistic&) const = default;
};

// How much is asked of a compiler. Asking for listings can change what it does, so no statistic is stored from that.
// Code is a plain compile that also hands over the machine code.
enum class Detail : uint8_t { Statistics, Assembly, Everything, Code };
constexpr bool wants_listings(Detail detail) { return detail == Detail::Assembly || detail == Detail::Everything; }

// One of a shader's forms as text.
struct Listing {
  std::string name;  // in lower case, such as "nir"
  std::string text;

  bool operator==(const Listing&) const = default;
};
using Listings = std::vector<Listing>;  // in the order that the compiler makes them, so assembly is last
inline constexpr const char* assembly_listing = "asm";

// Empty when there is none of that name.
std::string listing_named(const Listings& listings, std::string_view name);

// One executable of a pipeline.
struct ShaderStats {
  std::string executable;  // as the compiler reports it, such as "Vertex Shader" or "vertex"
  uint32_t subgroup_size = 0;
  std::vector<Statistic> statistics;
  Listings listings;  // empty unless they were asked for
  uint64_t duration_ns = 0;
  std::string code;  // a packed rdna::Binary; empty unless it was asked for and the compiler can give it

  std::string assembly() const { return listing_named(listings, assembly_listing); }
};

// What became of one pipeline.
struct Outcome {
  Status status = Status::Compiled;
  std::string reason;  // one line, alike for pipelines with one cause; empty when compiled
  std::string detail;  // what the compiler printed, and after a crash or a hang its backtrace
  std::vector<ShaderStats> shaders;
  uint64_t wall_ns = 0;      // of the compiler's call, as its caller saw it
  uint64_t duration_ns = 0;  // as the compiler reports it
};

bool has_listings(const Outcome& outcome);

}  // namespace fossilstat
