#include "ci/gate/gate_output.h"

#include <algorithm>
#include <array>

#include "core/error.h"
#include "core/text.h"
#include "report/escape.h"

namespace fossilstat::ci {
namespace {

std::string_view word_for(Check::Result result) {
  constexpr std::array words = {"FAIL", "warning", "accepted", "ok", "skipped"};
  return words.at(static_cast<size_t>(result));
}

std::vector<Check> gravest_first(const Judgement& judgement) {
  std::vector<Check> checks = judgement.checks;
  std::ranges::stable_sort(checks, {}, &Check::result);
  return checks;
}

std::string headline(const Judgement& judgement) {
  const size_t made = judgement.checks.size() - judgement.count(Check::Result::Skipped);
  if (judgement.passed()) return fmt::format("Gate passed: {}", counted(made, "check"));
  return fmt::format("Gate failed: {} of {}", judgement.count(Check::Result::Failed), counted(made, "check"));
}

std::string detail_lines(const Check& check, std::string_view indent) {
  std::string text;
  for (const std::string& detail : check.details) text += fmt::format("{}{}\n", indent, printable(detail));
  return text;
}

}  // namespace

std::string gate_text(const Judgement& judgement) {
  std::string text =
      fmt::format("{}, {} -> {}\n\n", headline(judgement), printable(judgement.before), printable(judgement.after));
  for (const Check& check : gravest_first(judgement)) {
    text += fmt::format("{:<9}{}, {}: {}\n", word_for(check.result), check.group, printable(check.name),
                        printable(check.message));
    text += detail_lines(check, "           ");
  }
  if (!judgement.notes.empty()) text += "\n";
  for (const std::string& note : judgement.notes) text += fmt::format("note: {}\n", printable(note));
  return text;
}

std::string gate_markdown(const Judgement& judgement) {
  std::string text =
      fmt::format("### {}\n\n{} → {}\n\n| Result | Check | Finding |\n|---|---|---|\n", headline(judgement),
                  escape_markdown(judgement.before), escape_markdown(judgement.after));
  std::string details;
  for (const Check& check : gravest_first(judgement)) {
    const std::string name = escape_markdown(check.group + ", " + check.name);
    text += fmt::format("| {0}{1}{0} | {2} | {3} |\n", check.result == Check::Result::Failed ? "**" : "",
                        word_for(check.result), name, escape_markdown(check.message));
    if (!check.details.empty())
      details += fmt::format("\n#### {}\n\n{}", name, markdown_block(detail_lines(check, "")));
  }
  text += details;
  if (!judgement.totals.empty()) text += "\n#### Totals\n\n" + markdown_block(judgement.totals);
  if (!judgement.notes.empty()) text += "\n";
  for (const std::string& note : judgement.notes) text += "- " + escape_markdown(note) + "\n";
  return text;
}

std::string gate_junit(const Judgement& judgement) {
  const std::string counts =
      fmt::format(R"(tests="{}" failures="{}" errors="0" skipped="{}")", judgement.checks.size(),
                  judgement.count(Check::Result::Failed), judgement.count(Check::Result::Skipped));
  std::string text = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"fossilstat\" {0}>\n"
      "  <testsuite name=\"{1}\" {0}>\n",
      counts, escape_html(judgement.before + " -> " + judgement.after));
  for (const Check& check : gravest_first(judgement)) {
    const std::string message = escape_html(check.message);
    const std::string body = escape_html(check.message + "\n" + detail_lines(check, ""));
    text += fmt::format(R"(    <testcase classname="fossilstat.{}" name="{}">)", check.group, escape_html(check.name));
    switch (check.result) {
      case Check::Result::Failed:
        text += fmt::format(R"(<failure type="regression" message="{}">{}</failure>)", message, body);
        break;
      case Check::Result::Skipped: text += fmt::format(R"(<skipped message="{}"/>)", message); break;
      default: text += fmt::format("<system-out>{}: {}</system-out>", word_for(check.result), body);
    }
    text += "</testcase>\n";
  }
  return text + "  </testsuite>\n</testsuites>\n";
}

}  // namespace fossilstat::ci
