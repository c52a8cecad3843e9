// A line belongs to a block only if the whole of it is one that a report prints, and a title is ours only if every word
// of it is understood. Whatever is in doubt is somebody's writing.
#include "ci/patches/blocks.h"

#include <algorithm>
#include <cctype>
#include <optional>
#include <regex>
#include <set>

#include "core/compiler_table.h"
#include "core/text.h"
#include "report/render.h"

namespace fossilstat::ci {
namespace {

using Words = std::vector<std::string>;

// A form of line. `match` gives its first group, which is empty if it has none.
class LineForm {
 public:
  explicit LineForm(const std::string& pattern) : pattern_(pattern) {}

  std::optional<std::string> match(std::string_view line) const {
    constexpr size_t longest = 500;  // std::regex takes stack for each character
    std::match_results<std::string_view::const_iterator> groups;
    if (line.size() > longest || !std::regex_match(line.begin(), line.end(), groups, pattern_)) return std::nullopt;
    return groups.str(1);
  }

 private:
  std::regex pattern_;
};

struct LineForms {
  std::string percent = R"([-+<]?(?:[\d.]+|inf) ?%)";
  std::string change = R"(-?[\d.]+ -> -?[\d.]+(?: \()" + percent + R"(\))?)";

  LineForm no_changes{R"((.+): No (?:changes|shader compiled in both runs)\.)"};
  LineForm affected{R"(Totals from \d+ \([\d.]+% of \d+\) affected shaders:(.*))"};
  LineForm statistic{"(.+): " + change + "(?:; split: " + percent + ", " + percent + ")?"};

  LineForm like_statistic{"(.+?): " + change + ".*"};

  LineForm total{"total (.+) in shared programs: +" + change};
  LineForm named_detail{"(.+?)(?: in affected programs: +" + change + R"(| are (?:helped|HURT)\.))"};
  LineForm detail{R"((?:helped|HURT): +\d+(?: / HURT: +\d+)?|(?:helped|HURT) stats \((?:abs|rel)\) +min: .*[\d%]|)"
                  R"(95% mean confidence interval for .*[\d%]|Inconclusive result \(.* confidence interval .*\)\.)"};
  LineForm ending{R"((LOST|GAINED): +\d+|Total CPU time \(seconds\): )" + change};
};

const LineForms& line_forms() {
  static const LineForms forms;
  return forms;
}

// In lower case. Bytes beyond ASCII count as letters, whatever the encoding.
Words words_in(std::string_view text) {
  Words words(1);
  for (const unsigned char letter : to_lower(text)) {
    if (letter >= 0x80 || std::isalnum(letter) != 0) {
      words.back().push_back(static_cast<char>(letter));
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

// How many of the leading words spell one of `names`, at most. Spaces do not count: "Navi 21" is navi21.
size_t words_naming(std::span<const std::string> words, const Words& names) {
  size_t most = 0;
  for (const std::string& name : names) {
    const std::string letters = join(words_in(name), "");
    std::string spelt;
    size_t count = 0;
    while (count < words.size() && spelt.size() < letters.size()) spelt += words[count++];
    if (spelt == letters) most = std::max(most, count);
  }
  return most;
}

enum class Title : uint8_t {
  Other,
  Possible,  // "on Navi21:" or "Navi21", which could also be the end of a sentence
  Certain,   // "fossil-db (Navi 21):"
};

Title read_title(std::string_view line, const Measured& measured) {
  const Words corpus = measured.kind == BlockKind::Fossil ? Words{"foz-db", "fossil-db", "fossils", "fossil", "foz"}
                                                          : Words{"shader-db"};
  const Words plain = {"and", "had similar results", "shown", "results", "changes", "stats", measured.driver};
  const Words links = {"on", "for", "from"};
  const Words words = words_in(line);
  bool names_gpu = false;
  bool is_terse = words_naming(words, corpus) + words_naming(words, measured.titles) > 0;
  for (std::span<const std::string> rest = words; !rest.empty();) {
    const size_t gpu = std::max(words_naming(rest, measured.gpus), words_naming(rest, measured.titles));
    const size_t known = std::max({gpu, words_naming(rest, corpus), words_naming(rest, plain)});
    if (known == 0 && words_naming(rest, links) == 0) return Title::Other;
    names_gpu |= gpu > 0;
    is_terse &= known > 0;
    rest = rest.subspan(std::max<size_t>(known, 1));
  }
  const bool is_given = std::ranges::count(measured.titles, line, trim) > 0;
  const bool is_remark = !is_given && (line.ends_with('.') || line.starts_with('>') || line.starts_with('#'));
  return !names_gpu || is_remark ? Title::Other : is_terse ? Title::Certain : Title::Possible;
}

class BlockFinder {
 public:
  BlockFinder(std::span<const std::string_view> lines, const Measured& measured) : lines_(lines), measured_(measured) {}

  std::vector<BlockLines> find() {
    for (size_t at = 1; at < lines_.size();) {
      const std::optional<BlockLines> block = block_at(at);
      if (block) blocks_.push_back(*block);
      at = block ? block->end : at + 1;
    }
    return std::move(blocks_);
  }

 private:
  std::string_view text(size_t at) const { return at < lines_.size() ? trim(lines_[at]) : ""; }
  size_t indent(size_t at) const { return lines_[at].find_first_not_of(" \t"); }
  size_t past_blank(size_t at) const { return text(at).empty() ? at + 1 : at; }
  bool is_own_statistic(const std::string& name) const { return std::ranges::count(measured_.statistics, name) > 0; }

  std::optional<BlockLines> block_at(size_t at) const {
    if (const std::optional<std::string> title = forms_.no_changes.match(text(at))) {
      // With no word for the corpus, the line could be of either format.
      return BlockLines{at, at + 1, read_title(*title, measured_) == Title::Certain};
    }
    const bool is_fossil = text(at) == "Totals:" || forms_.affected.match(text(at));
    const size_t end = is_fossil ? end_of_fossil_block(at) : end_of_shader_db_block(at);
    if (end == at) return std::nullopt;
    // Only these lines are the same in both formats.
    const bool fits = is_fossil ? measured_.kind == BlockKind::Fossil
                                : measured_.kind == BlockKind::ShaderDb || text(at) == nothing_compiled;
    const std::optional<size_t> begin = fits ? measured_title(at, end) : std::nullopt;
    return BlockLines{begin.value_or(at), end, begin.has_value()};
  }

  bool is_statistic(const std::optional<std::string>& name) const {
    return name && (is_own_statistic(*name) || measured_.is_statistic(*name));
  }

  // A line such as "Compile time: 10 -> 12 (+20.00%)" is the author's.
  size_t end_of_statistics(size_t at) const {
    std::set<std::string> seen;
    for (;; ++at) {
      const std::optional<std::string> name = forms_.statistic.match(text(at));
      if (!is_statistic(name) || !seen.insert(*name).second) return at;
    }
  }

  // Whether a block goes on past `end`, after a line that was wrapped, annotated or added. Replacing its first part
  // would leave old numbers under the new ones.
  bool is_edited(size_t end) const {
    for (size_t at = end; forms_.like_statistic.match(text(at)); ++at) {
      const bool is_wrapped = text(at).ends_with("%,") || text(at).ends_with("split:") || text(at).ends_with(");");
      if (is_wrapped || is_statistic(forms_.statistic.match(text(at + 1)))) return true;
    }
    return false;
  }

  // Whether the text above `title` makes its block a quotation, or another compiler's.
  bool is_set_apart(size_t title, size_t free) const {
    const auto is_fence = [](std::string_view line) { return trim(line).starts_with("```"); };
    if (std::ranges::count_if(lines_.first(title), is_fence) % 2 == 1) return true;
    const size_t above = title - (title > free && text(title - 1).empty() ? 2 : 1);
    if (above < free) return false;
    if (indent(title) >= 4 && text(above).ends_with(':')) return true;
    return std::ranges::any_of(words_in(text(above)),
                               [&](const std::string& word) { return names_another_compiler(word, measured_.driver); });
  }

  size_t end_of_omissions(size_t at) const {
    while (is_omission_line(text(at))) ++at;
    return at;
  }

  // "Totals:", "Totals from ...", or the one and then the other.
  size_t end_of_fossil_block(size_t at) const {
    if (text(at) == "Totals:") {
      const size_t end = end_of_statistics(at + 1);
      if (!forms_.affected.match(text(past_blank(end)))) return end == at + 1 ? at : end;
      at = past_blank(end);
    }
    return end_of_omissions(end_of_statistics(at + 1));
  }

  size_t end_of_details(size_t at, const std::string& statistic) const {
    while (forms_.detail.match(text(at)) || to_lower(forms_.named_detail.match(text(at)).value_or("")) == statistic)
      ++at;
    return at;
  }

  // A paragraph for each statistic, then the omissions, LOST and GAINED. Only its layout and its statistics tell it
  // from a block without a title that follows.
  size_t end_of_shader_db_block(size_t begin) const {
    const bool is_own = is_own_statistic(forms_.total.match(text(begin)).value_or(""));
    std::set<std::string> seen;
    size_t end = begin;
    const auto next = [&] { return end == begin ? begin : past_blank(end); };
    while (const std::optional<std::string> name = forms_.total.match(text(next()))) {
      const bool is_foreign = indent(next()) != indent(begin) || (is_own && !is_own_statistic(*name));
      if (is_foreign || !seen.insert(to_lower(*name)).second) return end;
      end = end_of_details(next() + 1, to_lower(*name));
    }
    if (is_omission_line(text(next()))) end = end_of_omissions(next());
    while (const std::optional<std::string> name = forms_.ending.match(text(next()))) {
      if (!seen.insert(*name).second) break;
      end = next() + 1;
    }
    return end;
  }

  // Where the block of these lines begins, if it is for measured GPUs. Its title is above it, or ends its
  // "Totals from" line.
  std::optional<size_t> measured_title(size_t begin, size_t end) const {
    bool titled_within = false;
    for (size_t at = begin; at < end; ++at) {
      const std::string suffix = forms_.affected.match(text(at)).value_or("");
      if (suffix.empty()) continue;
      if (read_title(trim(suffix), measured_) == Title::Other) return std::nullopt;
      titled_within = true;
    }
    // Replacing a heading alone would leave its numbers under the new ones.
    if (forms_.affected.match(text(end - 1)) && forms_.statistic.match(text(past_blank(end)))) return std::nullopt;
    if (measured_.kind == BlockKind::Fossil && is_edited(end)) return std::nullopt;

    const size_t free = blocks_.empty() ? 1 : blocks_.back().end;
    const size_t above = begin - (text(begin - 1).empty() ? 2 : 1);
    if (above >= free) {
      const Title title = read_title(text(above), measured_);
      const bool starts_afresh = above == free || text(above - 1).empty() || text(above - 1).ends_with('.');
      if (title == Title::Certain || (title == Title::Possible && starts_afresh))
        return is_set_apart(above, free) ? std::nullopt : std::optional(above);
    }
    return titled_within && !is_set_apart(begin, free) ? std::optional(begin) : std::nullopt;
  }

  std::span<const std::string_view> lines_;
  const Measured& measured_;
  const LineForms& forms_ = line_forms();
  std::vector<BlockLines> blocks_;
};

}  // namespace

std::vector<BlockLines> find_blocks(std::span<const std::string_view> lines, const Measured& measured) {
  return BlockFinder(lines, measured).find();
}

bool says_no_changes(std::string_view line) { return trim(line).ends_with(": No changes."); }

}  // namespace fossilstat::ci
