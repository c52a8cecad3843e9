#include "compiler/gl/listings.h"

#include <algorithm>
#include <regex>

#include "core/catalogue/log_line.h"
#include "core/text.h"

namespace fossilstat::gl {
namespace {

// What the driver printed up to a shader's statistics, and after those of the shader before.
struct Passage {
  std::string text;
  std::vector<std::string> blocks;  // of assembly
};

class PassageReader {
 public:
  explicit PassageReader(const GlRow& driver)
      : has_start_(!driver.assembly_start.empty()),
        start_(std::string(driver.assembly_start)),
        end_(std::string(driver.assembly_end)),
        code_(std::string(driver.assembly_line)) {}

  std::vector<Passage> read(std::string_view output) {
    std::vector<Passage> passages(1);
    for (std::string_view line : split(output, '\n')) {
      const size_t mark = line.find(message_mark);
      if (mark != std::string_view::npos) line.remove_prefix(mark + 1);
      if (mark != std::string_view::npos && read_driver_message(line)) {
        passages.emplace_back();
        in_block_ = false;
      } else {
        take(line, passages.back());
      }
    }
    passages.pop_back();
    return passages;
  }

 private:
  void take(std::string_view line, Passage& passage) {
    passage.text.append(line) += '\n';
    constexpr size_t longest = 1000;  // std::regex takes stack for each character
    std::match_results<std::string_view::const_iterator> groups;
    const auto is = [&](const std::regex& form) {
      return line.size() <= longest && std::regex_match(line.begin(), line.end(), groups, form);
    };
    if (has_start_ ? is(start_) : !in_block_) {
      passage.blocks.emplace_back();
      in_block_ = true;
      if (has_start_) return;
    }
    if (in_block_ && has_start_ && is(end_)) in_block_ = false;
    if (in_block_ && is(code_)) passage.blocks.back().append(groups[1].first, groups[1].second) += '\n';
  }

  bool has_start_;
  std::regex start_;
  std::regex end_;
  std::regex code_;
  bool in_block_ = false;
};

std::vector<std::string> blocks_of(std::span<const Passage> passages) {
  std::vector<std::string> blocks;
  for (const Passage& passage : passages) blocks.insert(blocks.end(), passage.blocks.begin(), passage.blocks.end());
  return blocks;
}

// A driver may print a shader in several blocks, or several shaders' blocks before the statistics of the first. One
// that marks no blocks prints each shader just before its statistics, or not at all, as AGX does for its own helpers.
std::vector<std::string> assembly_in(std::span<const Passage> passages, bool marks_blocks) {
  const auto has_blocks = [](const Passage& passage) { return !passage.blocks.empty(); };
  std::vector<std::string> assembly = blocks_of(passages);
  if (assembly.size() == passages.size()) return assembly;
  assembly.clear();
  for (auto first = passages.begin(); first != passages.end();) {
    const auto end = marks_blocks ? std::find_if(first + 1, passages.end(), has_blocks) : first + 1;
    const size_t count = end - first;
    std::vector<std::string> own = count == 1 ? std::vector{join(first->blocks, "")} : first->blocks;
    if (own.size() != count) own.assign(count, "");
    assembly.insert(assembly.end(), own.begin(), own.end());
    first = end;
  }
  return assembly;
}

}  // namespace

void add_listings(std::string_view output, const GlRow& driver, Detail detail, std::span<ShaderStats> shaders) {
  const std::vector<Passage> passages = PassageReader(driver).read(output);
  if (passages.size() != shaders.size()) return;
  const std::vector<std::string> assembly = assembly_in(passages, !driver.assembly_start.empty());
  for (size_t i = 0; i < shaders.size(); ++i) {
    if (detail == Detail::Everything && !trim(passages[i].text).empty())
      shaders[i].listings.push_back({"log", passages[i].text});
    if (!trim(assembly[i]).empty()) shaders[i].listings.push_back({assembly_listing, assembly[i]});
  }
}

}  // namespace fossilstat::gl
