#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/text.h"
#include "report/explain/render.h"
#include "report/explain/syntax.h"
#include "report/render/diff.h"

namespace fossilstat {
namespace rendering {
namespace {

using OrderedJson = nlohmann::ordered_json;

// The first affected statistic of each role, if its sum changed. Failing those, the first few whose sums did.
std::vector<size_t> telling_statistics(const Comparison& comparison, const std::vector<Change>& sums) {
  constexpr size_t most = 3;
  std::vector<size_t> changed = changed_statistics(comparison);
  std::vector<size_t> telling;
  for (const Role role : all_roles) {
    const auto found = std::ranges::find(changed, role, [&](size_t i) { return comparison.statistics[i].info.role; });
    if (found != changed.end() && sums[*found].changed()) telling.push_back(*found);
  }
  std::erase_if(changed, [&](size_t i) { return !sums[i].changed(); });
  changed.resize(std::min(changed.size(), most));
  return telling.empty() ? changed : telling;
}

std::optional<double> share_percent(const Compared& statistic, const Change& part) {
  if (!statistic.total.changed()) return std::nullopt;
  return 100 * part.delta().real() / statistic.total.delta().real();
}

std::string share_line(const Comparison& comparison, const ExplainedGroup& group, bool colour) {
  std::vector<std::string> parts;
  for (const size_t i : telling_statistics(comparison, group.totals)) {
    const Compared& statistic = comparison.statistics[i];
    const Change& change = group.totals[i];
    std::string& part = parts.emplace_back(printable(statistic.info.name) + ' ');
    part += tinted(delta_text(change), tint_of(statistic, change), colour);
    if (const std::optional<double> share = share_percent(statistic, change))
      append(part, " ({}%)", std::llround(*share));
  }
  return parts.empty() ? "" : "   Share:   " + join(parts, ", ") + '\n';
}

std::string mix_line(const ExplainedGroup& group) {
  constexpr size_t most = 5;
  std::vector<std::string> parts;
  for (const auto& [mnemonic, count] : std::span(group.mix).first(std::min(group.mix.size(), most)))
    parts.push_back(fmt::format("{} {:+}", printable(mnemonic), count));
  if (group.mix.size() > most) parts.push_back(fmt::format("and {} more", group.mix.size() - most));
  return parts.empty() ? "" : "   Mix:     " + join(parts, ", ") + '\n';
}

std::string example_line(const Comparison& comparison, const ExplainedGroup& group) {
  std::string out = "   Example: " + printable(comparison.name(*group.example));
  const auto [before, after] = group.example_instructions;
  if (before != 0 && after != 0)
    append(out, " ({}{})", before == after ? "" : fmt::format("{} -> ", before), counted(after, "instruction"));
  if (!group.difference.listing.empty()) append(out, ", first differs in {}", printable(group.difference.listing));
  return out + '\n';
}

bool changes_code(const DiffLine& line) {
  const std::string& text = line.edit == Edit::Added ? line.text.after : line.text.before;
  return line.edit != Edit::Kept && !explaining::read_verbatim(text).names.empty();
}

// Where loops changed, the lines from the loop on, if the listing marks it.
std::span<const DiffLine> telling_lines(const ExplainedGroup& group) {
  using explaining::ChangeKind;
  const std::vector<DiffLine>& lines = group.difference.lines;
  if (group.kind != ChangeKind::MoreLoops && group.kind != ChangeKind::FewerLoops) return lines;
  const auto loop = std::ranges::find_if(lines, [](const DiffLine& line) {
    const std::string_view text = trim(line.edit == Edit::Added ? line.text.after : line.text.before);
    return line.edit != Edit::Kept && (text.starts_with("loop") || text.ends_with("loop {"));
  });
  return {loop != lines.end() ? loop : lines.begin(), lines.end()};
}

// The first changes that are not about the shader's header, until something has both gone and come.
std::string excerpt(const ExplainedGroup& group, bool colour) {
  constexpr size_t longest_run = 5, most_lines = 14, widest = 116;
  std::vector<std::span<const DiffLine>> hunks = hunks_of(telling_lines(group), 1);
  const auto first = std::ranges::find_if(hunks, [](auto hunk) { return std::ranges::any_of(hunk, changes_code); });
  if (first != hunks.end()) hunks.erase(hunks.begin(), first);
  std::vector<std::pair<Edit, std::string>> lines;
  const auto shows = [&](Edit edit) {
    return std::ranges::count(lines, edit, &decltype(lines)::value_type::first) != 0;
  };
  for (const std::span<const DiffLine> hunk : hunks) {
    if (lines.size() >= most_lines / 2 || (shows(Edit::Removed) && shows(Edit::Added))) break;
    if (!lines.empty()) lines.emplace_back(Edit::Kept, "...");
    for (size_t i = 0, run = 0; i < hunk.size(); ++i) {
      const DiffLine& line = hunk[i];
      run = i > 0 && line.edit == hunk[i - 1].edit ? run + 1 : 0;
      const std::string_view text = trim(line.edit == Edit::Added ? line.text.after : line.text.before);
      if (run < longest_run)
        lines.emplace_back(line.edit, printable(text.substr(0, widest)) + (text.size() > widest ? "..." : ""));
      if (run == longest_run) lines.emplace_back(line.edit, "...");
    }
  }
  if (lines.size() > most_lines) {
    lines.resize(most_lines);
    lines.emplace_back(Edit::Kept, "...");
  }
  std::string out;
  for (const auto& [edit, text] : lines)
    append(out, "     {}\n", tinted(fmt::format("{} {}", edit_mark(edit), text), edit_tint(edit), colour));
  return out;
}

std::string opening_line(const Comparison& comparison, bool colour) {
  std::vector<std::string> parts;
  std::vector<Change> totals;
  std::ranges::transform(comparison.statistics, std::back_inserter(totals), &Compared::total);
  for (const size_t i : telling_statistics(comparison, totals)) {
    const Compared& statistic = comparison.statistics[i];
    parts.push_back(fmt::format("{} {} ({})", printable(statistic.info.name), delta_text(statistic.total),
                                tinted(statistic.total.percent(), tint_of(statistic, statistic.total), colour)));
  }
  return fmt::format("{} of {} changed{}{}\n", comparison.affected, counted(comparison.shaders.size(), "shader"),
                     parts.empty() ? "." : ": ", join(parts, ", "));
}

std::string shader_line(const Comparison& comparison, const Shader& shader, bool colour) {
  std::vector<std::string> parts;
  for (const Compared& statistic : comparison.statistics) {
    const Change change = statistic.change(shader).value_or(Change());
    if (!change.changed()) continue;
    parts.push_back(fmt::format("{} {} -> {}", printable(statistic.info.name), change.before.text(),
                                tinted(change.after.text(), tint_of(statistic, change), colour)));
  }
  return fmt::format("{}: {}\n", tinted(printable(comparison.name(shader)), Tint::Heading, colour),
                     parts.empty() ? "no statistic changed" : join(parts, ", "));
}

// "spirv, nir", or "23 listings, from spirv to sink"
std::string listing_list(const std::vector<std::string>& names) {
  constexpr size_t most = 4;
  return printable(names.size() <= most
                       ? join(names, ", ")
                       : fmt::format("{} listings, from {} to {}", names.size(), names[0], names.back()));
}

OrderedJson number_json(Number number) { return OrderedJson::parse(number.text()); }

OrderedJson listing_json(const FirstDifference& difference) {
  return difference.listing.empty() ? OrderedJson() : OrderedJson(difference.listing);
}

OrderedJson group_json(const Comparison& comparison, const ExplainedGroup& group) {
  OrderedJson json = {{"title", group.title},
                      {"kind", name_of(group.kind)},
                      {"shaders", group.shaders.size()},
                      {"example", comparison.name(*group.example)},
                      {"first_listing", listing_json(group.difference)},
                      {"statistics", OrderedJson::object()},
                      {"mix", OrderedJson::object()}};
  for (const size_t i : changed_statistics(comparison)) {
    const std::optional<double> share = share_percent(comparison.statistics[i], group.totals[i]);
    json["statistics"][comparison.statistics[i].info.name] = {
        {"before", number_json(group.totals[i].before)},
        {"after", number_json(group.totals[i].after)},
        {"share_percent", share ? OrderedJson(*share + 0.0) : OrderedJson()}};
  }
  for (const auto& [mnemonic, count] : group.mix) json["mix"][mnemonic] = count;
  OrderedJson& members = json["members"];
  for (const Shader* shader : group.shaders) members.push_back(comparison.name(*shader));
  return json;
}

std::string document_json(const Comparison& comparison, const OrderedJson& members) {
  constexpr int version = 1;
  OrderedJson json = {
      {"version", version}, {"before", comparison.runs.before->info.name}, {"after", comparison.runs.after->info.name}};
  json.update(members);
  return json.dump(1, ' ', false, OrderedJson::error_handler_t::replace) + '\n';
}

}  // namespace
}  // namespace rendering

std::string render_explanation(const Comparison& comparison, const Explanation& explanation, std::string_view command,
                               bool colour) {
  using namespace rendering;
  std::string out = opening_line(comparison, colour);
  for (const Fate fate : all_fates) out += fate_lines(comparison, fate);
  out += gap_lines(comparison);
  for (size_t i = 0; i < explanation.groups.size(); ++i) {
    const ExplainedGroup& group = explanation.groups[i];
    const std::string title =
        fmt::format("{}. {}: {}", i + 1, counted(group.shaders.size(), "shader"), printable(group.title));
    append(out, "\n{}\n{}{}{}{}", tinted(title, Tint::Heading, colour), share_line(comparison, group, colour),
           mix_line(group), example_line(comparison, group), i == 0 ? excerpt(group, colour) : "");
  }
  if (!explanation.groups.empty() && !explanation.groups[0].difference.listing.empty()) {
    append(out, "\nFor an example's whole diff:\n  {} {}\n", printable(command),
           printable(shell_quote(comparison.name(*explanation.groups[0].example))));
  }
  return out;
}

std::string render_explanation_json(const Comparison& comparison, const Explanation& explanation) {
  using namespace rendering;
  OrderedJson groups = OrderedJson::array();
  for (const ExplainedGroup& group : explanation.groups) groups.push_back(group_json(comparison, group));
  std::vector<std::string> notes = explanation.problems;
  std::ranges::transform(notes_of(comparison), std::back_inserter(notes), &Note::text);
  return document_json(comparison, {{"compared", comparison.shaders.size()},
                                    {"affected", comparison.affected},
                                    {"groups", std::move(groups)},
                                    {"notes", notes}});
}

std::string render_first_difference(const Comparison& comparison, const Shader& shader,
                                    const FirstDifference& difference, const DiffStyle& style) {
  using namespace rendering;
  std::string out = shader_line(comparison, shader, style.colour);
  if (!difference.same.empty()) append(out, "The same: {}\n", listing_list(difference.same));
  if (!difference.unpaired.empty()) append(out, "In one run only: {}\n", listing_list(difference.unpaired));
  if (difference.listing.empty()) return out + (difference.same.empty() ? "" : "No listing differs.\n");
  append(out, "{} in: {}{}\n\n", difference.was_chosen ? "Differs" : "First differs",
         tinted(printable(difference.listing), Tint::Heading, style.colour),
         difference.is_numbering ? ", and only in its numbering or comments" : "");
  return out +
         diff_text({comparison.runs.before->info.name, comparison.runs.after->info.name}, difference.lines, style);
}

std::string render_first_differences_json(const Comparison& comparison, std::span<const Shader* const> shaders,
                                          std::span<const FirstDifference> differences, size_t context) {
  using namespace rendering;
  const Both<std::string> names{comparison.runs.before->info.name, comparison.runs.after->info.name};
  OrderedJson all = OrderedJson::array();
  for (size_t i = 0; i < shaders.size(); ++i) {
    const FirstDifference& difference = differences[i];
    all.push_back({{"name", comparison.name(*shaders[i])},
                   {difference.was_chosen ? "listing" : "first_listing", listing_json(difference)},
                   {"only_numbering", difference.is_numbering},
                   {"same", difference.same},
                   {"unpaired", difference.unpaired},
                   {"diff", difference.lines.empty() ? "" : diff_text(names, difference.lines, {.context = context})}});
  }
  return document_json(comparison, {{"shaders", std::move(all)}});
}

}  // namespace fossilstat
