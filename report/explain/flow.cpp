#include "report/explain/flow.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/text.h"
#include "report/assembly_diff.h"

namespace fossilstat::explaining {
namespace {

// A write under one mask does not hide an older value from the code under another.
bool ends_block(const Line& line) {
  const bool jumps = std::ranges::count(line.names, Name::Kind::Label, &Name::kind) != 0;
  return jumps || line.mnemonic().find("exec") != std::string::npos || line.shape.find(" exec") != std::string::npos ||
         line.shape.starts_with("exec") || line.mnemonic().starts_with("pred") || line.mnemonic() == "else";
}

void trace_values(Flow& flow) {
  std::map<std::pair<Name::Kind, uint64_t>, uint32_t> current;
  uint32_t block_start = 0;
  for (uint32_t index = 0; index < flow.steps.size(); ++index) {
    Flow::Step& step = flow.steps[index];
    // Each function of NIR numbers its values from 0.
    if (step.line.mnemonic() == "impl") current.clear();
    step.block_start = block_start;
    if (ends_block(step.line)) block_start = index + 1;
    for (const Name& name : step.line.names) step.values.resize(step.values.size() + name.count);
    for (const bool definitions : {false, true}) {
      auto value = step.values.begin();
      for (const Name& name : step.line.names) {
        for (uint64_t id = name.id; id != name.id + name.count; ++id, ++value) {
          if (name.is_defined != definitions) continue;
          const auto [known, is_new] = current.try_emplace({name.kind, id});
          if (is_new || (definitions && name.kind == Name::Kind::Register)) {
            known->second = flow.values.size();
            flow.values.push_back({id});
          }
          *value = known->second;
          if (definitions) flow.values[*value].line = std::min(flow.values[*value].line, index);
        }
      }
    }
  }
}

void add_keys(Flow& flow) {
  for (Flow::Step& step : flow.steps) step.keys.fill(std::hash<std::string>()(step.line.shape));
  constexpr size_t levels = std::tuple_size_v<decltype(Flow::Step::keys)>;
  for (size_t level = 1; level < levels; ++level) {
    for (uint32_t index = 0; index < flow.steps.size(); ++index) {
      for (const uint32_t value : flow.steps[index].values) {
        const uint32_t source = flow.values[value].line;
        // The last level goes all the way back.
        const size_t from = level == levels - 1 && source < index ? level : level - 1;
        mix_into(flow.steps[index].keys[level], source == no_line ? 0 : flow.steps[source].keys[from]);
      }
    }
  }
}

// Patience diff: lines that are unique on both sides are paired first. Without their numbers most lines look like
// many others, so a line also counts as unique when what feeds it is.
class Aligner {
 public:
  explicit Aligner(const Both<Flow>& flows) : flows_(flows), partners_(flows.before.steps.size(), no_line) {}

  std::vector<uint32_t> run() {
    constexpr int deepest = 6;
    align_between({0, 0}, {static_cast<uint32_t>(partners_.size()), static_cast<uint32_t>(flows_.after.steps.size())},
                  deepest);
    return std::move(partners_);
  }

 private:
  using Place = Both<uint32_t>;

  std::vector<uint64_t> keys(Side side, Place start, Place end, size_t level) const {
    std::vector<uint64_t> keys;
    for (uint32_t i = start[side]; i < end[side]; ++i) keys.push_back(flows_[side].steps[i].keys[level]);
    return keys;
  }

  std::vector<Place> unique_pairs(Place start, Place end) const {
    constexpr uint32_t repeated = no_line - 1;
    std::map<uint32_t, uint32_t> pairs;
    for (size_t level = 0; level < Flow::Step().keys.size(); ++level) {
      std::unordered_map<uint64_t, Place> places;
      for (const Side side : both_sides) {
        for (uint32_t i = start[side]; i < end[side]; ++i) {
          Place& place = places.try_emplace(flows_[side].steps[i].keys[level], Place{no_line, no_line}).first->second;
          place[side] = place[side] == no_line ? i : repeated;
        }
      }
      for (const auto& [key, place] : places) {
        if (place.before < repeated && place.after < repeated) pairs[place.before] = place.after;
      }
    }
    std::vector<Place> ordered;
    ordered.reserve(pairs.size());
    for (const auto& [before, after] : pairs) ordered.push_back({before, after});
    return ordered;
  }

  static std::vector<Place> longest_rising(const std::vector<Place>& pairs) {
    std::vector<uint32_t> ends;  // of the best run of each length
    std::vector<uint32_t> previous(pairs.size());
    for (uint32_t i = 0; i < pairs.size(); ++i) {
      const size_t length =
          std::ranges::lower_bound(ends, pairs[i].after, {}, [&](uint32_t end) { return pairs[end].after; }) -
          ends.begin();
      previous[i] = length == 0 ? no_line : ends[length - 1];
      ends.resize(std::max(ends.size(), length + 1));
      ends[length] = i;
    }
    std::vector<Place> run;
    for (uint32_t i = ends.empty() ? no_line : ends.back(); i != no_line; i = previous[i]) run.push_back(pairs[i]);
    std::ranges::reverse(run);
    return run;
  }

  void align_between(Place start, Place end, int depth) {
    if (start.before == end.before || start.after == end.after) return;
    const Both<std::vector<uint64_t>> shapes{keys(Side::Before, start, end, 0), keys(Side::After, start, end, 0)};
    const bool is_plain = depth == 0 || shapes.before == shapes.after;
    const std::vector<Place> anchors = is_plain ? std::vector<Place>() : longest_rising(unique_pairs(start, end));
    for (const Place anchor : anchors) {
      align_between(start, anchor, depth - 1);
      partners_[anchor.before] = anchor.after;
      start = {anchor.before + 1, anchor.after + 1};
    }
    if (!anchors.empty()) return align_between(start, end, depth - 1);
    for (const Edit edit : edits_between(shapes)) {
      if (edit == Edit::Kept) partners_[start.before] = start.after;
      if (edit != Edit::Added) ++start.before;
      if (edit != Edit::Removed) ++start.after;
    }
  }

  const Both<Flow>& flows_;
  std::vector<uint32_t> partners_;
};

}  // namespace

Flow flow_of(std::string_view listing, Naming naming) {
  Flow flow;
  size_t number = 0;
  for (const std::string_view text : split(listing, '\n')) {
    Flow::Step step{.number = ++number};
    read_line(text, naming, step.line);
    if (!step.line.shape.empty()) flow.steps.push_back(std::move(step));
  }
  trace_values(flow);
  add_keys(flow);
  return flow;
}

std::vector<uint32_t> align(const Both<Flow>& flows) { return Aligner(flows).run(); }

}  // namespace fossilstat::explaining
