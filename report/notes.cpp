#include <fmt/core.h>

#include <algorithm>

#include "core/compiler_table.h"
#include "core/terminal.h"
#include "core/text.h"
#include "db/results/store.h"
#include "report/render.h"
#include "report/render/text.h"

namespace fossilstat {
namespace {

// Collects items up to a limit and counts the rest.
class ItemList {
 public:
  explicit ItemList(size_t limit) : limit_(limit) {}

  void add(const std::function<std::string()>& item) {
    if (count_++ < limit_) items_.push_back(item());
  }
  size_t count() const { return count_; }
  std::vector<std::string> finish() {
    if (count_ > limit_ && limit_ > 0) items_.push_back(fmt::format("and {} more", count_ - limit_));
    return std::move(items_);
  }

 private:
  size_t limit_;
  size_t count_ = 0;
  std::vector<std::string> items_;
};

std::string describe_change(const Comparison& comparison, const PipelineChange& pipeline) {
  std::string text = comparison.name(pipeline);
  const bool gained = pipeline.fate == Fate::Gained;
  if (const std::optional<Status> status = gained ? pipeline.status.before : pipeline.status.after) {
    text += fmt::format(" ({}{}{}{})", gained ? "was " : "", name_of(*status), pipeline.reason.empty() ? "" : ": ",
                        pipeline.reason);
  }
  return text;
}

void note_fates(const Comparison& comparison, size_t limit, std::vector<Note>& notes) {
  const char* noun = item_noun(comparison.runs.before->info);
  for (const Fate fate : all_fates) {
    ItemList list(limit);
    for (const PipelineChange& pipeline : comparison.pipelines) {
      if (pipeline.fate == fate) list.add([&] { return describe_change(comparison, pipeline); });
    }
    if (list.count() == 0) continue;
    notes.push_back({fate != Fate::Gained,
                     fmt::format("{} {}, not in the totals", counted(list.count(), noun), name_of(fate)),
                     list.finish()});
  }
}

// Shaders that came or went while their pipeline compiled in both runs.
void note_stray_shaders(const Comparison& comparison, size_t limit, std::vector<Note>& notes) {
  for (const Side side : both_sides) {
    ItemList list(limit);
    for (const Shader* shader : comparison.stray_shaders(side)) list.add([&] { return comparison.name(*shader); });
    if (list.count() == 0) continue;
    const bool lost = side == Side::Before;
    notes.push_back({lost,
                     fmt::format("{} {} in {}s that both runs have, not in the totals", counted(list.count(), "shader"),
                                 lost ? "lost" : "gained", item_noun(comparison.runs.before->info)),
                     list.finish()});
  }
}

void note_never_compiled(const Comparison& comparison, std::vector<Note>& notes) {
  uint64_t total = 0;
  std::vector<std::string> parts;
  for (const Status status : all_statuses) {
    const uint64_t count = comparison.never_compiled[static_cast<size_t>(status)];
    total += count;
    if (count > 0) parts.push_back(fmt::format("{} {}", count, name_of(status)));
  }
  if (total > 0)
    notes.push_back({false, fmt::format("{} compiled in neither run: {}",
                                        counted(total, item_noun(comparison.runs.before->info)), join(parts, ", "))});
}

// A compiler may complain of its own code and still return it, with the statistics unchanged.
void note_new_remarks(const Comparison& comparison, size_t limit, std::vector<Note>& notes) {
  const RunInfo& before = comparison.runs.before->info;
  const RunInfo& after = comparison.runs.after->info;
  const bool counts_compare = after.count(Status::Compiled) <= before.count(Status::Compiled);
  ItemList list(limit);
  for (const Remark& remark : after.remarks) {
    const auto earlier = std::ranges::find(before.remarks, remark.text, &Remark::text);
    const bool is_new = earlier == before.remarks.end();
    if (!is_new && (!counts_compare || remark.pipelines <= earlier->pipelines)) continue;
    list.add([&] {
      return fmt::format("{} ({}{})", remark.text, counted(remark.pipelines, item_noun(after)),
                         is_new ? "" : fmt::format(", was {}", earlier->pipelines));
    });
  }
  if (list.count() == 0) return;
  notes.push_back(
      {true,
       fmt::format("while succeeding, the compiler printed {} that {} lacks; see 'fossilstat failures {}{}'",
                   counted(list.count(), "message"), before.name, shell_quote(after.name),
                   database_flag(after.database)),
       list.finish()});
}

// What could not be read has no pipelines to count.
void note_unread_files(const Comparison& comparison, std::vector<Note>& notes) {
  for (const Side side : both_sides) {
    const RunInfo& run = comparison.runs[side]->info;
    if (run.problems.empty() || (side == Side::Before && run.problems == comparison.runs.after->info.problems))
      continue;
    notes.push_back({false, fmt::format("{} in the corpus's files may hide pipelines; see 'fossilstat failures {}{}'",
                                        counted(run.problems.size(), "problem"), shell_quote(run.name),
                                        database_flag(run.database))});
  }
}

}  // namespace

std::vector<Note> notes_of(const Comparison& comparison, size_t limit) {
  std::vector<Note> notes;
  notes.reserve(comparison.warnings.size());
  for (const std::string& warning : comparison.warnings) notes.push_back({true, warning});
  note_fates(comparison, limit, notes);
  note_stray_shaders(comparison, limit, notes);
  note_new_remarks(comparison, limit, notes);
  note_never_compiled(comparison, notes);
  note_unread_files(comparison, notes);
  const bool all_statistics = comparison.selection.statistics.empty();
  if (comparison.code_only > 0) {
    notes.push_back({false, fmt::format("the code of {} changed while no {}statistic did",
                                        counted(comparison.code_only, "shader"), all_statistics ? "" : "selected ")});
  }
  if (const uint64_t count = rendering::count_uncompared_code(comparison); count > 0)
    notes.push_back(
        {false, fmt::format("the code of {} was not compared, for lack of assembly", counted(count, "shader"))});
  for (const Side side : both_sides) {
    if (comparison.unpaired[side].empty() || !all_statistics) continue;
    notes.push_back({false, fmt::format("not compared, as only {} has them: {}", comparison.runs[side]->info.name,
                                        join(comparison.unpaired[side], ", "))});
  }
  return notes;
}

void print_notes(const std::vector<Note>& notes) {
  for (const Note& note : notes) {
    std::string text = printable(note.text) + (note.items.empty() ? "" : ":");
    for (const std::string& item : note.items) text += "\n  " + printable(item);
    print_note((note.is_warning ? "warning: " : "note: ") + text);
  }
}

}  // namespace fossilstat
