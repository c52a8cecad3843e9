#include <algorithm>
#include <cmath>

#include "core/compiler_table.h"
#include "core/text.h"
#include "report/program_summary.h"
#include "report/render/text.h"

namespace fossilstat {
namespace rendering {
namespace {

std::string share_text(double share) {
  return share != 0 && std::abs(share) < 0.0001 ? "<.01%" : fmt::format("{:.2f}%", share * 100);
}

std::string amount_text(double amount) {
  return amount - std::floor(amount) < 0.01 ? fmt::format("{:.0f}", std::floor(amount)) : fmt::format("{:.2f}", amount);
}

std::string change_text(const Change& change) {
  const auto text = [](Number number) { return number.is_whole() ? number.text() : amount_text(number.real()); };
  const bool has_ratio = change.before != Number() && change.after != Number();
  return fmt::format("{} -> {}{}", text(change.before), text(change.after),
                     has_ratio ? " (" + share_text(change.relative()) + ")" : "");
}

class ShaderDbReport {
 public:
  ShaderDbReport(const Comparison& comparison, const RenderOptions& options)
      : comparison_(comparison), options_(options), is_log_(holds_programs(comparison.runs.before->info)) {
    const auto add = [&](const Compared& statistic) {
      summaries_.push_back(summarize_programs(comparison, statistic, options.ignore_loops));
    };
    if (options.measurements.empty()) std::ranges::for_each(comparison.statistics, add);
    for (const std::string& name : options.measurements) {
      if (name != "scheduled") add(comparison.statistic(name));
    }
  }

  std::string full() {
    if (out_ = coverage_lines(comparison_); !out_.empty()) out_ += '\n';
    if (!options_.summary_only) {
      for (const ProgramSummary& summary : summaries_) {
        shader_list(*summary.statistic, "helped", summary.helped.changes);
        shader_list(*summary.statistic, "HURT", summary.hurt.changes);
      }
      unmatched_list("LOST:   ", Side::Before);
      unmatched_list("GAINED: ", Side::After);
    }
    for (const ProgramSummary& summary : summaries_) {
      if (summary.any_change() || !options_.changes_only)
        out_ += totals(summary) + distributions(summary) + conclusion(summary) + '\n';
    }
    if (anything_came_or_went(comparison_) || !options_.changes_only) {
      out_ += lost_and_gained();
    } else if (std::ranges::none_of(summaries_, &ProgramSummary::any_change)) {
      out_ += "No changes.\n";
    }
    const auto seconds = [&](Side side) { return Number::from_real(comparison_.runs[side]->info.cpu_seconds); };
    append(out_, "\nTotal CPU time (seconds): {}\n", change_text({seconds(Side::Before), seconds(Side::After)}));
    return std::move(out_);
  }

  CommitBlock trimmed() const {
    std::vector<std::string> blocks;
    for (const ProgramSummary& summary : summaries_) {
      if (summary.any_change()) blocks.push_back(totals(summary) + conclusion(summary));
    }
    CommitBlock block{join(blocks, "\n"), omissions()};
    if (!block.totals.empty() && !block.omissions.empty()) block.totals += '\n';
    return block;
  }

 private:
  std::string lost_and_gained() const {
    return fmt::format("LOST:   {}\nGAINED: {}\n", comparison_.only_in.before.size(), comparison_.only_in.after.size());
  }

  std::string omissions() const {
    std::string lines = fate_lines(comparison_, Fate::NewlyCrashing) + fate_lines(comparison_, Fate::NewlyUnsupported);
    // LOST and GAINED count shaders, and so miss a pipeline that has none.
    const Both<bool> unmatched{!comparison_.only_in.before.empty(), !comparison_.only_in.after.empty()};
    if (!unmatched.before) lines += fate_lines(comparison_, Fate::Lost);
    if (!unmatched.after) lines += fate_lines(comparison_, Fate::Gained);
    lines += gap_lines(comparison_);
    // The paragraph on loops counts these shaders, when there is one.
    const auto is_of_loops = [](const ProgramSummary& summary) { return summary.statistic->info.key == "loops"; };
    if (!options_.ignore_loops && std::ranges::none_of(summaries_, is_of_loops)) {
      if (const uint64_t count = count_changed_loops(comparison_); count > 0)
        lines += left_out_line(counted(count, "shader") + " whose loop count changed");
    }
    if (is_log_ && comparison_.code_only > 0) lines += code_only_line(comparison_.code_only);
    if (!unmatched.before && !unmatched.after) return lines;
    return lines + (lines.empty() ? "" : "\n") + lost_and_gained();
  }

  std::string label(const Compared& statistic) const {
    return printable(is_log_ ? statistic.column.before->name() : statistic.info.name);
  }

  std::string shader_label(const Shader& shader, Side side) const {
    if (!is_log_) return printable(comparison_.name(shader));
    const RunTable& run = *comparison_.runs[side];
    const ShaderRow& row = run.shaders[shader.row[side]];
    return printable(fmt::format("{} {}{}", run.archives[run.pipelines[row.pipeline].archive],
                                 run.executables[row.executable],
                                 shader.ordinal == 0 ? "" : fmt::format("#{}", shader.ordinal + 1)));
  }

  // What may explain a change: spilling, and Intel's choice of scheduler.
  std::string circumstances(const Compared& statistic, const Shader& shader) const {
    const auto change_in = [&](const Compared* other) {
      return other != nullptr ? other->change(shader).value_or(Change()) : Change();
    };
    std::string text;
    const Change spills = change_in(spills_);
    const Change fills = change_in(fills_);
    const bool is_spilling = statistic.info.key == "spills" || statistic.info.key == "fills";
    if (!is_spilling && spills.before != Number() && fills.before != Number() &&
        (spills.changed() || fills.changed())) {
      append(text, " (spills: {}; fills: {})", change_text(spills), change_text(fills));
    }
    if (scheduler_ != nullptr) {
      const std::string before = text_at(*scheduler_->column.before, shader.row.before);
      const std::string after = text_at(*scheduler_->column.after, shader.row.after);
      if (!before.empty())
        append(text, " (scheduled: {})", printable(before == after ? before : before + " -> " + after));
    }
    return text;
  }

  void shader_list(const Compared& statistic, std::string_view verdict, std::span<const RankedChange> changes) {
    // The largest changes come last, but where more is better the script's order is reversed.
    const size_t count = std::min(changes.size(), options_.limit.value_or(SIZE_MAX));
    for (const auto& [shader, change] :
         statistic.info.direction == Direction::Less ? changes.last(count) : changes.first(count)) {
      append(out_, "{} {}:   {:<50}{}{}\n", label(statistic), verdict, shader_label(*shader, Side::Before) + ": ",
             change_text(change), circumstances(statistic, *shader));
    }
    if (count > 0) out_ += '\n';
  }

  void unmatched_list(std::string_view heading, Side side) {
    std::vector<std::string> names;
    for (const Shader& shader : comparison_.only_in[side]) names.push_back(shader_label(shader, side));
    std::ranges::sort(names);
    names.resize(std::min(names.size(), options_.limit.value_or(SIZE_MAX)));
    for (const std::string& name : names) append(out_, "{}{}\n", heading, name);
    if (!names.empty()) out_ += '\n';
  }

  std::string totals(const ProgramSummary& summary) const {
    return fmt::format("total {0} in shared programs: {1}\n{0} in affected programs: {2}\nhelped: {3}\nHURT: {4}\n",
                       label(*summary.statistic), change_text(summary.total), change_text(summary.affected),
                       summary.helped.changes.size(), summary.hurt.changes.size());
  }

  std::string distributions(const ProgramSummary& summary) const {
    std::string text;
    const bool is_real = summary.statistic->column.before->type() == ValueType::Real ||
                         summary.statistic->column.after->type() == ValueType::Real;
    const auto describe = [&](std::string_view verdict, const ChangeGroup& group, const ChangeGroup& other) {
      if (!summary.has_distribution || group.changes.size() < (other.changes.empty() ? 3 : 1)) return;
      const Spread& absolute = group.absolute;
      const Spread& relative = group.relative;
      append(text, "{:<18} min: {} max: {} x\u0304: {:.2f} x\u0303: {}\n", fmt::format("{} stats (abs)", verdict),
             amount_text(absolute.least), amount_text(absolute.most), absolute.mean,
             amount_text(is_real ? absolute.median : std::floor(absolute.median)));
      append(text, "{:<18} min: {} max: {} x\u0304: {} x\u0303: {}\n", fmt::format("{} stats (rel)", verdict),
             share_text(relative.least), share_text(relative.most), share_text(relative.mean),
             share_text(relative.median));
    };
    describe("helped", summary.helped, summary.hurt);
    describe("HURT", summary.hurt, summary.helped);
    if (const std::optional<Confidence>& confidence = summary.confidence) {
      const std::string start = "95% mean confidence interval for " + label(*summary.statistic);
      append(text, "{} value: {:.2f} {:.2f}\n", start, confidence->absolute.low, confidence->absolute.high);
      append(text, "{} %-change: {} {}\n", start, share_text(confidence->relative.low),
             share_text(confidence->relative.high));
    }
    return text;
  }

  std::string conclusion(const ProgramSummary& summary) const {
    if (!summary.confidence) return "";
    // A name with capitals of its own, such as "VGPRs", stays as it is.
    const std::string name = label(*summary.statistic);
    const std::string subject = name == to_lower(name) ? capitalised(name) : name;
    switch (summary.confidence->conclusion) {
      case Conclusion::Helped: return subject + " are helped.\n";
      case Conclusion::Hurt: return subject + " are HURT.\n";
      case Conclusion::ValueIncludesZero: return "Inconclusive result (value mean confidence interval includes 0).\n";
      case Conclusion::PercentIncludesZero:
        return "Inconclusive result (%-change mean confidence interval includes 0).\n";
      case Conclusion::IntervalsDisagree: break;
    }
    return "Inconclusive result (value mean confidence interval and %-change mean confidence interval disagree).\n";
  }

  const Comparison& comparison_;
  const RenderOptions& options_;
  bool is_log_;
  const Compared* spills_ = comparison_.find_paired("spills");
  const Compared* fills_ = comparison_.find_paired("fills");
  const Compared* scheduler_ = comparison_.find_paired("schedulermode");
  std::vector<ProgramSummary> summaries_;
  std::string out_;
};

}  // namespace

CommitBlock shader_db_commit_block(const Comparison& comparison, const RenderOptions& options) {
  return ShaderDbReport(comparison, options).trimmed();
}

}  // namespace rendering

std::string render_shader_db(const Comparison& comparison, const RenderOptions& options) {
  return rendering::ShaderDbReport(comparison, options).full();
}

}  // namespace fossilstat
