#include "compiler/builtin/proof/random_program.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "compiler/builtin/proof/expressions.h"
#include "compiler/builtin/proof/program_parts.h"
#include "compiler/builtin/proof/random_stages.h"

namespace fossilstat::builtin::proof {
namespace {

// What may be done where a statement goes.
struct Place {
  int depth = 0, loops = 0;
  bool converged = true;  // every invocation of the workgroup or quad gets here together
  bool can_break = false, can_continue = false;
  bool exits_converge = false;  // a break or a continue must keep them together
  bool in_function = false;
};

class Generator {
 public:
  explicit Generator(uint64_t seed) : dice_(seed), expressions_(dice_) {}

  std::vector<Source> run() {
    choose_features();
    text_ = common_declarations;
    declare_stage();
    declare_variables();
    for (unsigned count = dice_.below(3); functions_ < count; ++functions_) function();
    main_function();
    std::vector<Source> sources = setting_.neighbours;
    sources.push_back(
        {.stage = stage_, .text = text_, .dialect = dice_.chance(25) ? Dialect::Optimised : Dialect::Plain});
    std::ranges::sort(sources, {}, &Source::stage);
    return sources;
  }

 private:
  void choose_features() {
    using enum ValueType::Kind;
    constexpr ValueType optional_types[] = {
        {Signed, 32}, {Signed, 32},      {Float, 32},     {Float, 32},    {Float, 32},    {Unsigned, 8},
        {Signed, 8},  {Unsigned, 16},    {Signed, 16},    {Unsigned, 64}, {Signed, 64},   {Float, 16},
        {Float, 64},  {Unsigned, 16, 2}, {Signed, 16, 2}, {Float, 16, 2}, {Float, 32, 2}, {Unsigned, 32, 2}};
    using enum Stage;
    constexpr Stage stages[] = {Compute,  Compute,  Compute, Compute, Compute, Fragment,   Fragment,
                                Fragment, Vertex,   Vertex,  Control, Control, Evaluation, Geometry,
                                Geometry, Geometry, Task,    Mesh,    Mesh};
    stage_ = dice_.pick(stages);
    setting_ = random_setting(stage_, dice_);
    expressions_.types = {uint_type};
    for (unsigned count = dice_.below(5); count > 0; --count) expressions_.types.push_back(dice_.pick(optional_types));
    cooperates_ = !setting_.cooperation.empty() && dice_.chance(55);
    uses_memory_ = stage_ != Evaluation && dice_.chance(50);  // it may run any number of times for a vertex
    uses_subgroups_ = declares_workgroup(stage_) && dice_.chance(25);
    expression_depth_ = 1 + dice_.below(3);
    budget_ = 8 + dice_.below(90 / expression_depth_);
  }

  void declare_stage() {
    auto& leaves = expressions_.leaves;
    for (unsigned i = 0; i < 3; ++i) {
      leaves.push_back({fmt::format("pushed[{}]", dice_.below(8)), uint_type, Spread::Uniform});
      leaves.push_back({fmt::format("vectors[{}].{}", dice_.below(3), "xyzw"[i]), uint_type, Spread::Uniform});
    }
    for (const char* lookup :
         {"vectors[$u & 15u].w", "pushed[$u & 7u]", "table[$u & 7u]", "texelFetch(picture, ivec2($u & 15u, 3), 0).y"}) {
      if (dice_.chance(40)) leaves.push_back({lookup, uint_type, Spread::Uniform});
    }
    leaves.push_back({"id", uint_type});
    leaves.push_back({"(id * 0x9e3779b9u)", uint_type});
    leaves.insert(leaves.end(), setting_.leaves.begin(), setting_.leaves.end());
    line("{}", setting_.declarations);
    if (stage_ != Stage::Fragment) leaves.push_back({"words[id]", uint_type});
    if (stage_ != Stage::Fragment && uses_memory_) line("{}", address_declarations);
  }

  void declare_variables() {
    line("uint trace = 1u;");
    for (unsigned count = 3 + dice_.below(dice_.chance(25) ? 30 : 8); count > 0; --count) declare("g");
    if (dice_.chance(40)) {
      array_mask_ = dice_.chance(60) ? 3 : 63;
      line("uint array[{}];", array_mask_ + 1);
      expressions_.leaves.push_back({fmt::format("array[$u & {}u]", array_mask_), uint_type, Spread::Divergent, true});
    }
  }

  void declare(std::string_view prefix) {
    const ValueType type = dice_.chance(15) ? bool_type : dice_.pick(expressions_.types);
    const Leaf variable{fresh(prefix), type, dice_.chance(30) ? Spread::Scalar : Spread::Divergent, true};
    line("{} {} = {};", type.name(), variable.text,
         expressions_.expand("$v", type, variable.spread, prefix == "g" ? 1 : expression_depth_));
    expressions_.leaves.push_back(variable);
  }

  void function() {
    open(fmt::format("uint f{}(uint given, inout uint lent)", functions_));
    expressions_.leaves.push_back({"given", uint_type});
    expressions_.leaves.push_back({"lent", uint_type, Spread::Divergent, true});
    block({.depth = 2, .loops = 2, .converged = false, .in_function = true});
    line("return {};  // keep", expand("$u"));
    expressions_.leaves.resize(expressions_.leaves.size() - 2);
    close();
  }

  void main_function() {
    open("void main()");
    if (array_mask_ != 0) line("for (uint i = 0u; i <= {}u; ++i) array[i] = id * i + 5u;  // keep", array_mask_);
    if (!setting_.start.empty()) line("{}  // keep", setting_.start);
    if (declares_workgroup(stage_) && uses_memory_)
      line("kept[local] = uint[](id, planes[0][local] = 1u, planes[1][local] = ~id, planes[2][local] = 3u);  // keep");
    while (budget_ > 0) statement({});
    for (const Leaf& leaf : std::vector(expressions_.leaves))
      if (leaf.assignable && dice_.chance(80)) line("trace = trace * 33u + {};", expand(Expressions::bits_of(leaf)));
    line("{}", setting_.end);
    close();
  }

  void block(Place place) {
    const size_t outer = expressions_.leaves.size();
    ++place.depth;
    for (unsigned count = 1 + dice_.below(4); count > 0; --count) statement(place);
    expressions_.leaves.resize(outer);
  }

  void statement(const Place& place) {
    const bool nests = --budget_ > 0 && place.depth < 5;
    const unsigned roll = dice_.below(100);
    if (roll < 17 && nests) return branch(place);
    if (roll < 26 && nests && place.loops < 3) return loop(place);
    if (roll < 29 && nests) return switch_statement(place);
    if (roll < 39 && leave(place)) return;
    if (roll >= 39 && roll < 49 && cooperates_ && may_cooperate(place)) return idiom(setting_.cooperation);
    if (roll >= 76 && roll < 85 && !setting_.actions.empty()) return idiom(setting_.actions);
    if (roll >= 49 && roll < 61 && uses_memory_) return access_memory();
    if (roll >= 61 && roll < 66 && uses_subgroups_) return idiom(subgroup_uses);
    if (roll >= 66 && roll < 69 && functions_ > 0 && place.loops < 2) {
      return line("{{ uint lent = trace; uint result = f{}({}, lent); trace = trace * 3u + result + lent; }}",
                  dice_.below(functions_), expand("$u"));
    }
    if (roll >= 69 && roll < 73) return idiom(idioms);
    // Lavapipe's helper lanes read nothing from a storage buffer.
    if (roll >= 73 && roll < 76 && uses_memory_ && stage_ != Stage::Fragment) return idiom(input_reads);
    if (roll >= 93) return declare("v");
    if (roll >= 85) return line("trace = trace * 31u + {};", expand("$u"));
    assign();
  }

  void idiom(std::span<const std::string_view> patterns) { line("{}", expand(dice_.pick(patterns))); }

  Leaf variable() {
    for (;;)
      if (const Leaf& leaf = dice_.pick(expressions_.leaves); leaf.assignable) return leaf;
  }

  void assign() {
    const Leaf target = variable(), other = variable();
    const bool swaps = target.type == other.type && (target.text + other.text).find('$') == std::string::npos;
    if (swaps && dice_.chance(20))
      return line("{{ {0} held = {1}; {1} = {2}; {2} = held; }}", target.type.name(), target.text, other.text);
    line("{}", expressions_.expand(target.text + " = $v;", target.type, target.spread, expression_depth_));
  }

  Spread any_spread() {
    return dice_.chance(25) ? Spread::Uniform : dice_.chance(25) ? Spread::Scalar : Spread::Divergent;
  }

  void branch(Place place) {
    const Spread spread = any_spread();
    // Derivatives need only the quad to stay together.
    const bool by_quad = stage_ == Stage::Fragment && dice_.chance(20);
    place.converged &= by_quad || spread == Spread::Uniform;
    open(fmt::format("{}if ({})", dice_.chance(15) ? "[[dont_flatten]] " : "",
                     by_quad ? fmt::format("(id & {}u) == 0u", 2 << dice_.below(3)) : expand("$b", spread)));
    block(place);
    if (dice_.chance(20)) jump(place, place.converged);
    if (dice_.chance(45)) {
      close("} else {");
      ++indent_;
      block(place);
      if (dice_.chance(10)) jump(place, place.converged);
    }
    close();
  }

  bool jump(const Place& place, bool together) {
    std::vector<std::string> jumps;
    const bool may_exit = together || !place.exits_converge;
    if (place.can_break && may_exit) jumps.insert(jumps.end(), 3, "break;");
    if (place.can_continue && may_exit) jumps.insert(jumps.end(), 2, "continue;");
    if (place.in_function) jumps.push_back(expand("return $u;"));
    if (!place.in_function && !cooperates_ && setting_.may_end_early && dice_.chance(30))
      jumps.push_back(setting_.end + " return;");
    if (stage_ == Stage::Fragment && dice_.chance(30))
      jumps.emplace_back(cooperates_ || dice_.chance(30) ? "if (id % 3u == 0u) demote;"
                                                         : "if (id % 3u == 1u) discard;");
    if (!jumps.empty()) line("{}", dice_.pick(jumps));
    return !jumps.empty();
  }

  bool leave(const Place& place) {
    if (!place.can_break && !place.in_function && stage_ != Stage::Fragment) return false;
    const Spread spread = place.exits_converge ? Spread::Uniform : any_spread();
    open(fmt::format("if ({})", expand("$b", spread)));
    if (!jump(place, place.converged && spread == Spread::Uniform)) assign();
    close();
    return true;
  }

  // The counter outlives the loop: it is the same in every lane inside, and need not be after.
  void loop(Place place) {
    const Spread spread = any_spread();
    place.converged &= cooperates_ && spread == Spread::Uniform;
    place.exits_converge = place.converged;
    place.can_break = place.can_continue = true;
    ++place.loops;
    const std::string counter = fresh("i");
    const std::string bound = dice_.chance(40) ? fmt::format("{}u", 1 + dice_.below(4)) : expand("($u & 3u)", spread);
    line("uint {} = 0u;", counter);
    const unsigned form = dice_.below(4);
    if (form < 2) open(fmt::format("for (; {0} < {1}; ++{0})", counter, bound));
    if (form == 2) line("while (true) {{ if ({}++ >= {}) break;", counter, bound), ++indent_;
    if (form == 3) open("do");
    const size_t slot = expressions_.leaves.size();
    expressions_.leaves.push_back({counter, uint_type, place.converged ? Spread::Uniform : Spread::Scalar});
    block(place);
    if (dice_.chance(8)) jump(place, place.converged);
    close(form == 3 ? fmt::format("}} while (++{} < {});", counter, bound) : "}");
    expressions_.leaves[slot].spread = Spread::Scalar;
  }

  void switch_statement(Place place) {
    const Spread spread = any_spread();
    place.converged = false;
    place.can_break = true;
    place.can_continue &= !place.exits_converge;
    place.exits_converge = false;
    open(expand("switch ($u & 7u)", spread));
    const unsigned cases = 2 + dice_.below(3), fallback = dice_.below(cases + 1), start = dice_.below(8);
    for (unsigned i = 0; i < cases; ++i) {
      open(i == fallback ? "default:" : fmt::format("case {}u:", (start + 3 * i) % 8));
      block(place);
      if (dice_.chance(70)) line("break;");
      close();
    }
    close();
  }

  // GLSL allows a control shader no barrier inside a construct.
  bool may_cooperate(const Place& place) const { return stage_ == Stage::Control ? place.depth == 0 : place.converged; }

  // Each invocation has its own cell. Helper lanes must not depend on theirs, so a fragment shader only writes it.
  void access_memory() {
    const bool can_read = stage_ != Stage::Fragment;
    if (dice_.chance(35))
      return line("{}", expand(can_read && dice_.chance(50) ? dice_.pick(cell_reads) : dice_.pick(cell_writes)));
    const bool shared = declares_workgroup(stage_) && dice_.chance(40);
    for (unsigned count = 1 + dice_.below(3); count > 0; --count) {
      const std::string word(shared ? dice_.pick(shared_words) : dice_.pick(cell_words));
      line("{}", expand(can_read && dice_.chance(50) ? "trace = trace * 5u + " + word + ';' : word + " = $u;"));
    }
  }

  std::string expand(std::string_view pattern, Spread spread = Spread::Divergent) {
    return expressions_.expand(pattern, uint_type, spread, std::min(expression_depth_, 2));
  }
  std::string fresh(std::string_view prefix) { return fmt::format("{}{}", prefix, names_++); }

  template <class... Args>
  void line(std::string_view format, const Args&... args) {
    text_ += std::string(2 * indent_, ' ') + fmt::vformat(format, fmt::make_format_args(args...)) + '\n';
  }
  void open(const std::string& heading) {
    line("{} {{", heading);
    ++indent_;
  }
  void close(const std::string& ending = "}") {
    --indent_;
    line("{}", ending);
  }

  Dice dice_;
  Expressions expressions_;
  Stage stage_ = Stage::Compute;
  StageSetting setting_;
  bool cooperates_ = false;  // through barriers or derivatives, so that no invocation may end early
  bool uses_memory_ = false, uses_subgroups_ = false;
  int expression_depth_ = 0, budget_ = 0;
  unsigned array_mask_ = 0, functions_ = 0, names_ = 0, indent_ = 0;
  std::string text_;
};

}  // namespace

std::vector<Source> random_program(uint64_t seed) { return Generator(seed).run(); }

Source& subject_of(std::vector<Source>& sources) {
  const auto is_random = [](const Source& source) { return source.text.find(neighbour_mark) == std::string::npos; };
  const auto found = std::find_if(sources.rbegin(), sources.rend(), is_random);
  return found == sources.rend() ? sources.back() : *found;
}

}  // namespace fossilstat::builtin::proof
