#include "report/explain/profile.h"

#include <algorithm>
#include <map>

#include "core/text.h"
#include "report/explain/syntax.h"

namespace fossilstat::explaining {
namespace {

class Profiler {
 public:
  explicit Profiler(Vocabulary& vocabulary) : vocabulary_(vocabulary) {}

  void add_line(std::string_view text) {
    read_line(text, Naming::ByRegister, line_);
    ++lines_;
    follow_labels();
    std::string_view mnemonic = line_.mnemonic();
    if (mnemonic.empty()) return;
    const std::string_view suffix = encoding_suffix(mnemonic);
    mnemonic.remove_suffix(suffix.size());
    // Nearly every instruction has the short encoding, so that says nothing.
    if (!suffix.empty() && suffix != "_e32") count(vocabulary_.modifier("*" + std::string(suffix)), 1);
    // A shift by 0 is how two registers are copied at once where there is no 64-bit move.
    const bool is_copy = mnemonic.ends_with("shrrev_b64") && line_.shape.find(", 0, ") != std::string::npos;
    const uint32_t term =
        is_copy ? vocabulary_.mnemonic(std::string(mnemonic).append(copy_mark)) : vocabulary_.mnemonic(mnemonic);
    const int32_t times = count_prefixes();
    count(term, times);
    count_modifiers();

    const std::hash<std::string_view> hash;
    profile_.instructions += times;
    mix_into(profile_.text, hash(line_.text));
    mix_into(profile_.shape, hash(line_.shape));
    if (vocabulary_[term].kind != Term::Kind::Work) return;
    for (int32_t i = 0; i < times; ++i) mix_into(profile_.order, vocabulary_[term].operation);
    mix_into(profile_.operands, hash(std::string_view(line_.shape).substr(line_.shape.find(line_.mnemonic()))));
  }

  Profile finish() {
    for (uint32_t term = 0; term < counts_.size(); ++term) {
      if (counts_[term] != 0) profile_.mix.push_back({term, counts_[term]});
    }
    profile_.mix.shrink_to_fit();
    std::vector<uint32_t> open;  // the ends of the loops around this one
    for (const auto& [start, end] : loops_) {
      std::erase_if(open, [start = start](uint32_t outer_end) { return outer_end <= start; });
      open.push_back(end);
      profile_.loop_depth = std::max<uint32_t>(profile_.loop_depth, open.size());
    }
    profile_.loops = loops_.size();
    return std::move(profile_);
  }

 private:
  void count(uint32_t term, int32_t times) {
    if (term >= counts_.size()) counts_.resize(term + 1);
    counts_[term] += times;
  }

  void follow_labels() {
    for (const Name& name : line_.names) {
      if (name.kind != Name::Kind::Label) continue;
      if (name.is_defined) {
        labels_[name.id] = lines_;
      } else if (!line_.mnemonic().empty() && labels_.contains(name.id)) {
        loops_[labels_[name.id]] = lines_;
      }
    }
  }

  // Counts "(sy)" and the like, and returns how many times "(rpt2)" makes the instruction run.
  int32_t count_prefixes() {
    constexpr std::string_view repeat = "(rpt";
    int32_t times = 1;
    std::string_view rest = trim(std::string_view(line_.text).substr(0, line_.mnemonic_begin));
    while (rest.starts_with('(') && rest.find(')') != std::string_view::npos) {
      const std::string_view prefix = rest.substr(0, rest.find(')') + 1);
      rest.remove_prefix(prefix.size());
      if (prefix.starts_with(repeat)) {
        times += parse_number<uint8_t>(prefix.substr(repeat.size(), prefix.size() - repeat.size() - 1)).value_or(0);
      } else if (is_letter(prefix[1])) {
        count(vocabulary_.modifier(prefix), 1);
      }
    }
    return times;
  }

  // The words that follow the operands with no comma: "clamp", "mul:2", "offset:16". Numbers are left out.
  void count_modifiers() {
    const std::string_view shape = line_.shape;
    const size_t comma = shape.rfind(", ");
    if (comma == std::string_view::npos) return;
    for (size_t space = shape.find(' ', comma + 2); space != std::string_view::npos;) {
      const size_t start = space + 1;
      space = shape.find(' ', start);
      const std::string_view word = shape.substr(start, space - start);
      const std::string_view name(word.begin(), std::ranges::find_if_not(word, is_in_word));
      const std::string_view rest = word.substr(name.size());
      if (name.empty() || !is_letter(name[0]) || rest.starts_with('#')) continue;
      count(vocabulary_.modifier(name), 1);
    }
  }

  Vocabulary& vocabulary_;
  Line line_;
  uint32_t lines_ = 0;
  Profile profile_;
  std::vector<int32_t> counts_;          // by term
  std::map<uint64_t, uint32_t> labels_;  // the line of each
  std::map<uint32_t, uint32_t> loops_;   // from first line to last
};

}  // namespace

Profile profile_of(std::string_view assembly, Vocabulary& vocabulary) {
  constexpr std::string_view dual_issue = " :: ";
  Profiler profiler(vocabulary);
  std::string_view previous;
  for (std::string_view line : split(assembly, '\n')) {
    // ACO folds a run of equal instructions.
    if (constexpr std::string_view folded = "(then repeated "; trim(line).starts_with(folded)) {
      const std::string_view rest = trim(line).substr(folded.size());
      for (int more = parse_number<uint16_t>(rest.substr(0, rest.find(' '))).value_or(0); more > 0; --more)
        profiler.add_line(previous);
      continue;
    }
    previous = line;
    if (const size_t second = line.find(dual_issue); second != std::string_view::npos) {
      profiler.add_line(line.substr(0, second));
      line.remove_prefix(second + dual_issue.size());
    }
    profiler.add_line(line);
  }
  return profiler.finish();
}

Mix mix_change(const Mix& before, const Mix& after) {
  std::map<uint32_t, int32_t> counts;
  for (const TermCount& each : before) counts[each.term] -= each.count;
  for (const TermCount& each : after) counts[each.term] += each.count;
  Mix change;
  for (const auto& [term, count] : counts) {
    if (count != 0) change.push_back({term, count});
  }
  return change;
}

}  // namespace fossilstat::explaining
