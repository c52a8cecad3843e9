#include "report/explain/renumbered_diff.h"

#include <algorithm>
#include <map>
#include <set>

#include "report/explain/flow.h"

namespace fossilstat::explaining {
namespace {

constexpr uint32_t no_value = UINT32_MAX;

std::string_view spelling_in(const Line& line, const Name& name) {
  return std::string_view(line.text).substr(name.begin, name.end - name.begin);
}

// Works out which value after is which value before.
class Renumbering {
 public:
  explicit Renumbering(Both<Flow> flows) : flows_(std::move(flows)), partners_(align(flows_)) {
    for (const Side side : both_sides) twins_[side].assign(flows_[side].values.size(), no_value);
    for (const Flow::Step& step : flows_.before.steps) {
      for (const Name& name : step.line.names) spellings_[{name.kind, name.id}] = spelling_in(step.line, name);
    }
    for (uint32_t i = 0; i < partners_.size(); ++i) {
      if (partners_[i] != no_line) match({i, partners_[i]}, true);
    }
    match_moved_lines();
    for (uint32_t i = 0; i < partners_.size(); ++i) {
      if (partners_[i] != no_line) match({i, partners_[i]}, false);
    }
    match_inputs();
  }

  std::vector<DiffLine> lines() const {
    std::vector<DiffLine> lines;
    Both<uint32_t> next;
    const auto add = [&](Edit edit) {
      DiffLine& line = lines.emplace_back(DiffLine{.edit = edit});
      for (const Side side : both_sides) {
        const std::vector<Flow::Step>& steps = flows_[side].steps;
        line.number[side] = next[side] < steps.size() ? steps[next[side]].number
                            : steps.empty()           ? 1
                                                      : steps.back().number + 1;
      }
      if (edit != Edit::Added) line.text.before = with_spaces_for_tabs(flows_.before.steps[next.before++].line.text);
      if (edit != Edit::Removed) line.text.after = with_spaces_for_tabs(renumbered(next.after++));
    };
    const auto add_change_up_to = [&](size_t before, size_t after) {
      while (next.before < before) add(Edit::Removed);
      while (next.after < after) add(Edit::Added);
    };
    for (uint32_t i = 0; i < partners_.size(); ++i) {
      if (partners_[i] == no_line || changed_lines_.contains(i)) continue;
      add_change_up_to(i, partners_[i]);
      add(Edit::Kept);
    }
    add_change_up_to(partners_.size(), flows_.after.steps.size());
    return lines;
  }

 private:
  using Pair = Both<uint32_t>;

  // Two values become twins where they first meet. Returns whether they are.
  bool join(Pair values) {
    if (twins_.before[values.before] == no_value && twins_.after[values.after] == no_value) {
      twins_.before[values.before] = values.after;
      twins_.after[values.after] = values.before;
    }
    return twins_.before[values.before] == values.after;
  }

  // The last write above is not always the one that a read sees: control may come from elsewhere, and some syntaxes
  // do not show how many registers are written. Then it is enough that the two registers were written in step.
  bool were_written_in_step(const Name& name, Pair steps, Pair values) const {
    constexpr uint64_t widest = 16;
    const Both<Flow::Value> read{flows_.before.values[values.before], flows_.after.values[values.after]};
    const bool is_from_afar = std::ranges::any_of(both_sides, [&](Side side) {
      return read[side].line == no_line || read[side].line < flows_[side].steps[steps[side]].block_start;
    });
    if (is_from_afar && writes_.contains({read.before.name, read.after.name})) return true;
    for (uint64_t back = 1; name.may_be_wider && back < widest; ++back) {
      const auto found = writes_.find({read.before.name - back, read.after.name - back});
      if (found == writes_.end()) continue;
      const auto write = found->second.lower_bound(read.before.line == no_line ? 0 : read.before.line + 1);
      if (is_from_afar || (write != found->second.end() && *write < steps.before)) return true;
    }
    return false;
  }

  // Joins the definitions, or the uses, of two lines of one shape.
  void match(Pair steps, bool definitions) {
    const Flow::Step& before = flows_.before.steps[steps.before];
    const Flow::Step& after = flows_.after.steps[steps.after];
    // A '#' in the text itself can make unlike lines look alike.
    if (before.values.size() != after.values.size()) return void(changed_lines_.insert(steps.before));
    size_t at = 0;
    for (const Name& name : before.line.names) {
      for (const size_t end = at + name.count; at < end; ++at) {
        if (name.is_defined != definitions) continue;
        const Pair values{before.values[at], after.values[at]};
        const bool is_register = name.kind == Name::Kind::Register;
        if (is_register && !definitions && were_written_in_step(name, steps, values)) continue;
        if (!join(values)) {
          changed_lines_.insert(steps.before);
          if (flows_.before.values[values.before].name == name_before(values.after))
            lookalikes_.insert({steps.after, at});
        } else if (is_register) {
          auto& lines = writes_[{flows_.before.values[values.before].name, flows_.after.values[values.after].name}];
          if (definitions) lines.insert(steps.before);
        }
      }
    }
  }

  // A line that only moved still defines the same values.
  void match_moved_lines() {
    const std::set<uint32_t> paired(partners_.begin(), partners_.end());
    std::multimap<uint64_t, uint32_t> unpaired;
    for (size_t level = Flow::Step().keys.size(); level-- > 1; unpaired.clear()) {
      for (uint32_t i = 0; i < flows_.after.steps.size(); ++i) {
        if (!paired.contains(i) && !moved_.contains(i)) unpaired.emplace(flows_.after.steps[i].keys[level], i);
      }
      for (uint32_t i = 0; i < partners_.size(); ++i) {
        const auto found = unpaired.lower_bound(flows_.before.steps[i].keys[level]);
        if (found == unpaired.end() || found->first != flows_.before.steps[i].keys[level]) continue;
        if (partners_[i] != no_line || !changed_lines_.insert(i).second) continue;
        match({i, found->second}, true);
        moved_.insert(found->second);
        unpaired.erase(found);
      }
    }
  }

  // What is read without being written, and by changed lines alone, can only be known by its name.
  void match_inputs() {
    std::map<uint64_t, uint32_t> inputs;
    for (const Side side : both_sides) {
      for (uint32_t value = 0; value < flows_[side].values.size(); ++value) {
        const auto [name, line] = flows_[side].values[value];
        if (line == no_line && side == Side::Before) inputs[name] = value;
        if (line == no_line && side == Side::After && inputs.contains(name)) join({inputs[name], value});
      }
    }
  }

  std::optional<uint64_t> name_before(uint32_t value_after) const {
    const uint32_t twin = twins_.after[value_after];
    return twin == no_value ? std::nullopt : std::optional(flows_.before.values[twin].name);
  }

  std::string renumbered(uint32_t index) const {
    const Flow::Step& step = flows_.after.steps[index];
    std::string text;
    size_t copied = 0, at = 0;
    for (const Name& name : step.line.names) {
      text.append(step.line.text, copied, name.begin - copied);
      const std::optional<uint64_t> old_name = name_before(step.values[at]);
      const std::string_view own = spelling_in(step.line, name);
      if (old_name && name.kind == Name::Kind::Register) {
        text += shifted_register(own, static_cast<int64_t>(*old_name - name.id));
      } else {
        const auto old = old_name ? spellings_.find({name.kind, *old_name}) : spellings_.end();
        text += old != spellings_.end() ? old->second : own;
      }
      const auto lookalike = lookalikes_.lower_bound({index, at});
      at += name.count;
      if (!old_name || lookalike != lookalikes_.lower_bound({index, at})) text += '\'';
      copied = name.end;
    }
    return text.append(step.line.text, copied);
  }

  Both<Flow> flows_;
  std::vector<uint32_t> partners_;
  Both<std::vector<uint32_t>> twins_;  // by value: the other side's, or no_value
  std::map<std::pair<uint64_t, uint64_t>, std::set<uint32_t>>
      writes_;                                        // the lines before that wrote two registers in step
  std::set<uint32_t> changed_lines_;                  // before: they moved, or read other values
  std::set<uint32_t> moved_;                          // lines after
  std::set<std::pair<uint32_t, size_t>> lookalikes_;  // operands after that are another value in the same register
  std::map<std::pair<Name::Kind, uint64_t>, std::string_view> spellings_;  // of the names before
};

}  // namespace

std::vector<DiffLine> renumbered_diff(std::string_view before, std::string_view after, Naming naming) {
  return Renumbering({flow_of(before, naming), flow_of(after, naming)}).lines();
}

}  // namespace fossilstat::explaining
