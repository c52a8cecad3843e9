#include "compiler/printed.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "core/catalogue/stage.h"
#include "core/error.h"
#include "core/file.h"
#include "core/text.h"

namespace fossilstat {
namespace {

class Diversion {
 public:
  Diversion(int descriptor, int to) : descriptor_(descriptor), saved_(dup(descriptor)) {
    std::fflush(nullptr);
    if (saved_.get() < 0 || dup2(to, descriptor) < 0) throw_system_error("cannot catch the driver's output");
  }
  Diversion(const Diversion&) = delete;
  Diversion& operator=(const Diversion&) = delete;
  ~Diversion() {
    std::fflush(nullptr);
    dup2(saved_.get(), descriptor_);
  }

 private:
  int descriptor_;
  FileDescriptor saved_;
};

// "  2e: 9a9d9c612800  fmul $r7, u14, $r3"
bool begins_with_address(std::string_view line) {
  const size_t colon = line.find(": ");
  return colon != std::string_view::npos && parse_number<uint32_t>(trim(line.substr(0, colon)), 16);
}

// In instructions. The addresses begin again for a preamble.
int64_t main_length(const PrintedShader& shader) {
  const std::string code = listing_named(shader.listings, assembly_listing);
  int64_t length = 0;
  for (const std::string_view line : split(trim(code), '\n')) {
    if (length > 0 && trim(line).starts_with("0:")) break;
    ++length;
  }
  return length;
}

}  // namespace

std::string printed_by(const std::function<void()>& work) {
  const FileDescriptor file(memfd_create("listings", MFD_CLOEXEC));
  {
    const Diversion output(STDOUT_FILENO, file.get());
    const Diversion errors(STDERR_FILENO, file.get());
    work();
  }
  std::string text(lseek(file.get(), 0, SEEK_END), '\0');
  lseek(file.get(), 0, SEEK_SET);
  text.resize(read_up_to(file.get(), text.data(), text.size(), "the driver's output"));
  return text;
}

std::vector<PrintedShader> printed_shaders(std::string_view output) {
  constexpr std::string_view heading = "shader: MESA_SHADER_";
  std::vector<PrintedShader> shaders;
  for (const std::string_view line : split(output, '\n')) {
    if (line.starts_with(heading)) shaders.push_back({to_lower(line.substr(heading.size())), {{"nir"}}});
    if (shaders.empty()) continue;
    Listings& listings = shaders.back().listings;
    if (listings.size() == 1 && line.starts_with("block")) listings.push_back({"ir"});
    const bool is_code = listings.size() > 1 && begins_with_address(line);
    if (listings.size() == 2 && is_code) listings.push_back({assembly_listing});
    // A preamble's forms follow the main code.
    (is_code || listings.size() < 3 ? listings.back() : listings[1]).text.append(line).push_back('\n');
  }
  return shaders;
}

void attach_listings(std::vector<PrintedShader> printed, std::span<ShaderStats> shaders) {
  for (ShaderStats& shader : shaders) {
    const std::string stage = canonical_stage(shader.executable);
    const auto count = std::ranges::find(shader.statistics, "Instructions", &Statistic::name);
    const auto* wanted = count == shader.statistics.end() ? nullptr : std::get_if<uint64_t>(&count->value);
    // The last stage before the rasteriser is printed as the vertex shader that it becomes.
    const auto distance = [&](const PrintedShader& each) {
      const std::string its = canonical_stage(each.stage);
      if (its != stage && !(its == "vs" && (stage == "tes" || stage == "gs"))) return INT64_MAX;
      return wanted == nullptr ? 0 : std::abs(static_cast<int64_t>(*wanted) - main_length(each));
    };
    const auto best = std::ranges::min_element(printed, {}, distance);
    if (best == printed.end() || distance(*best) == INT64_MAX) continue;
    std::ranges::move(best->listings, std::back_inserter(shader.listings));
    printed.erase(best);
  }
}

}  // namespace fossilstat
