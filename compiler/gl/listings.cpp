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

// A driver may print a shader in several blocks, or several shaders' blocks before the statistics of the first.
std::vector<std::string> assembly_in(const std::vector<Passage>& passages) {
  std::vector<std::string> blocks;
  for (const Passage& passage : passages) blocks.insert(blocks.end(), passage.blocks.begin(), passage.blocks.end());
  if (std::ranges::any_of(passages, [](const Passage& passage) { return passage.blocks.empty(); }))
    return blocks.size() == passages.size() ? blocks : std::vector<std::string>(passages.size());
  blocks.clear();
  for (const Passage& passage : passages) blocks.push_back(join(passage.blocks, ""));
  return blocks;
}

}  // namespace

void add_listings(std::string_view output, const GlRow& driver, Detail detail, std::span<ShaderStats> shaders) {
  const std::vector<Passage> passages = PassageReader(driver).read(output);
  if (passages.size() != shaders.size()) return;
  const std::vector<std::string> assembly = assembly_in(passages);
  for (size_t i = 0; i < shaders.size(); ++i) {
    if (detail == Detail::Everything && !trim(passages[i].text).empty())
      shaders[i].listings.push_back({"log", passages[i].text});
    if (!trim(assembly[i]).empty()) shaders[i].listings.push_back({assembly_listing, assembly[i]});
  }
}

}  // namespace fossilstat::gl
