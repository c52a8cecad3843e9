#pragma once

#include <gtest/gtest.h>

#include "core/tests/support.h"
#include "db/fossil/listing.h"
#include "db/fossil/load.h"
#include "db/fossil/tests/handmade.h"

namespace fossilstat::handmade {

using Texts = std::vector<std::string>;

class OnDisk : public testing::Test {
 protected:
  Archive open(std::string_view bytes, const Path& name = "a.foz") const {
    // Overwriting would make the file system flush.
    std::filesystem::remove(folder_ / name);
    write_file(folder_ / name, bytes);
    return Archive(folder_ / name);
  }
  Archive open(const std::vector<Entry>& entries) const { return open(archive_of(entries)); }

  // For each pipeline, "" when it loads and otherwise the reason.
  static Texts reasons(Archive& archive) {
    Texts texts;
    for (const ListedPipeline& pipeline : list_archive(archive).pipelines) texts.push_back(pipeline.reason);
    return texts;
  }
  Texts reasons(const std::vector<Entry>& entries) const {
    Archive archive = open(entries);
    return reasons(archive);
  }
  Pipeline load(const std::vector<Entry>& entries) const { return load_pipeline(open(entries).bundle(0)); }
  std::string problem(std::string_view cause) const { return (folder_ / "a.foz").string() + ": " + std::string(cause); }

  TemporaryFolder folder_;
};

}  // namespace fossilstat::handmade
