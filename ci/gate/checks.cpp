#include "ci/gate/checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace fossilstat::ci {
namespace {

constexpr size_t shaders_named = 10;

void name_first(std::vector<std::string> lines, Check& check) {
  const size_t total = lines.size();
  lines.resize(std::min(total, shaders_named));
  if (total > lines.size()) lines.push_back(fmt::format("and {} more", total - lines.size()));
  check.details.insert(check.details.end(), lines.begin(), lines.end());
}

void give_reasons(const std::set<const Acceptance*>& acceptances, Check& check) {
  for (const Acceptance* acceptance : acceptances) check.details.push_back("accepted: " + acceptance->reason);
}

}  // namespace

Check count_offenders(Check check, const std::vector<Offender>& offenders, uint64_t allowed) {
  std::vector<std::string> open;
  std::vector<std::string> known;
  std::set<const Acceptance*> acceptances;
  for (const Offender& offender : offenders) {
    (offender.accepted == nullptr ? open : known).push_back(offender.line);
    if (offender.accepted != nullptr) acceptances.insert(offender.accepted);
  }
  if (!known.empty()) check.message += fmt::format(", {} accepted", known.size());
  if (allowed > 0) check.message += fmt::format(", {} allowed", allowed);
  check.result = open.size() > allowed ? Check::Result::Failed
                 : known.empty()       ? Check::Result::Passed
                                       : Check::Result::Accepted;
  name_first(open.empty() ? known : open, check);
  give_reasons(acceptances, check);
  return check;
}

Check check_sum(Check check, const Change& sum, Direction direction, const Limit& limit,
                const ChangedShaders& changed) {
  const auto is_over = [&](const Change& each) {
    return limit.is_exceeded(each.before.real(), worsening(direction, each));
  };
  check.message = fmt::format("{}, limit {}", describe(sum), limit.text());
  if (!is_over(sum)) return check;
  Change rest = sum;
  const char* left_out = nullptr;
  std::vector<std::string> worst;
  std::set<const Acceptance*> acceptances;
  for (const ChangedShader* shader : changed) {
    if (shader->excuse != nullptr && limit.is_default()) {
      left_out = shader->excuse;
    } else if (shader->accepted != nullptr) {
      acceptances.insert(shader->accepted);
    } else {
      if (shader->worse_by > 0) worst.push_back(shader->line());
      continue;
    }
    rest.after = rest.after - shader->change.delta();
  }
  if (!acceptances.empty()) {
    check.result = Check::Result::Accepted;
    left_out = "what is accepted";
  }
  if (left_out != nullptr) {
    check.message += fmt::format("; {} without {}", rest.changed() ? rest.percent() : "unchanged", left_out);
  }
  if (is_over(rest)) {
    check.result = Check::Result::Failed;
    name_first(worst, check);
  }
  give_reasons(acceptances, check);
  return check;
}

}  // namespace fossilstat::ci
