#include "replay/selection.h"

#include <algorithm>
#include <set>

#include "core/error.h"
#include "core/text.h"
#include "replay/triage/pipeline_name.h"

namespace fossilstat {
namespace {

// Reports leave out an archive's extensions, and the folders that all archives share.
bool lies_in(const std::string& archive, std::string_view name) {
  while (name.ends_with('/')) name.remove_suffix(1);
  const std::string path = "/" + archive + "/";
  const size_t dotted = path.rfind(fmt::format("/{}.", name));
  return path.find(fmt::format("/{}/", name)) != std::string::npos ||
         (dotted != std::string::npos && path.find('/', dotted + 1 + name.size()) == path.size() - 1);
}

[[noreturn]] void refuse_app(const std::string& name, std::span<const Candidate> corpus) {
  std::set<std::string> names;
  for (const Candidate& candidate : corpus) names.insert(Path(candidate.key.archive).replace_extension());
  throw Error("the corpus has no application '{}'{}", printable(name),
              suggestion(name, std::vector(names.begin(), names.end())));
}

}  // namespace

Selector select_named(std::vector<std::string> apps, std::vector<std::string> pipelines) {
  if (apps.empty() && pipelines.empty()) return {};
  return [apps = std::move(apps), pipelines = std::move(pipelines)](std::span<const Candidate> corpus) {
    std::vector<bool> in_app(corpus.size(), apps.empty());
    for (const std::string& name : apps) {
      bool found = false;
      for (size_t i = 0; i < corpus.size(); ++i) {
        if (lies_in(corpus[i].key.archive, name)) in_app[i] = found = true;
      }
      if (!found) refuse_app(name, corpus);
    }
    if (pipelines.empty()) return in_app;
    std::vector<PipelineKey> keys;
    for (const Candidate& candidate : corpus) keys.push_back(candidate.key);
    std::vector<bool> wanted(corpus.size());
    for (const std::string& name : pipelines) {
      bool found = false;
      for (const size_t i : pipelines_named(keys, name)) {
        if (in_app[i]) wanted[i] = found = true;
      }
      if (!found)
        throw Error("{} no pipeline '{}'", apps.empty() ? "the corpus has" : "those applications have",
                    printable(name));
    }
    return wanted;
  };
}

Selector select_keys(std::set<PipelineKey> keys) {
  return [keys = std::move(keys)](std::span<const Candidate> corpus) {
    std::vector<bool> wanted;
    for (const Candidate& candidate : corpus) wanted.push_back(keys.contains(candidate.key));
    return wanted;
  };
}

Selector select_in_turn(Selector first, Selector second) {
  if (!first || !second) return first ? first : second;
  return [first = std::move(first), second = std::move(second)](std::span<const Candidate> corpus) {
    std::vector<bool> wanted = first(corpus);
    std::vector<Candidate> left;
    for (size_t i = 0; i < corpus.size(); ++i) {
      if (wanted[i]) left.push_back(corpus[i]);
    }
    const std::vector<bool> again = second(left);
    for (size_t i = 0, next = 0; i < corpus.size(); ++i) wanted[i] = wanted[i] && again[next++];
    return wanted;
  };
}

}  // namespace fossilstat
