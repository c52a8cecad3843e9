#include "db/shader_test/find.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

namespace fossilstat {
namespace {

void drop_repeats(std::vector<FoundFile>& files) {
  std::ranges::sort(files, {}, [](const FoundFile& file) {
    return std::tie(file.through_link, file.root, file.below_root, file.path.native());
  });
  std::unordered_set<std::string> seen;
  std::erase_if(files, [&](const FoundFile& file) {
    std::string real = file.root + file.below_root;
    std::error_code gone;
    if (file.through_link) {
      if (const Path target = canonical(file.path, gone); !gone) real = target;
    }
    return !seen.insert(std::move(real)).second;
  });
}

// Where the folder that ends before `start` begins.
size_t one_folder_back(const std::string& root, size_t start) {
  return start < 2 ? start : root.rfind('/', start - 2) + 1;
}

}  // namespace

std::vector<ArchiveLocation> name_programs(std::vector<FoundFile> files) {
  drop_repeats(files);
  std::map<std::string, size_t> starts;  // of the names, in each root
  for (const FoundFile& file : files) starts.try_emplace(file.root, one_folder_back(file.root, file.root.size()));
  const auto name_of = [&](const FoundFile& file) { return file.root.substr(starts.at(file.root)) + file.below_root; };
  for (bool lengthened = starts.size() > 1; lengthened;) {
    std::unordered_map<std::string, const FoundFile*> named;
    std::set<std::string> clashing;
    for (const FoundFile& file : files) {
      const auto [first, is_new] = named.emplace(name_of(file), &file);
      if (!is_new) clashing.insert({first->second->root, file.root});
    }
    lengthened = false;
    for (const std::string& root : clashing) {
      size_t& start = starts.at(root);
      lengthened |= start > 1;
      start = one_folder_back(root, start);
    }
  }
  std::vector<ArchiveLocation> programs;
  programs.reserve(files.size());
  for (FoundFile& file : files)
    programs.push_back({.path = std::move(file.path), .name = name_of(file), .is_program = true});
  return programs;
}

}  // namespace fossilstat
