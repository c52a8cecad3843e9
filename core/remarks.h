#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/run_info.h"

// What a compiler prints for pipelines that it compiles all the same.
namespace fossilstat {

// Counts the messages in pipelines' output. A message is a line with the indented lines below it. Its numbers and
// folders are left out, so that it is alike for all pipelines, and after an edit or in another build folder.
class RemarkTally {
 public:
  void add(const std::string& archive, uint64_t hash, std::string_view output);
  // Errors and warnings come first, and then the commonest. The order of adding plays no part.
  std::vector<Remark> remarks() const;

 private:
  std::map<std::string, Remark> by_text_;
};

// `text` with each path cut down to its file's name.
std::string without_folders(std::string_view text);
// At most about `size` bytes of `text`, with "..." for the rest.
std::string clipped(std::string_view text, size_t size);

}  // namespace fossilstat
