#pragma once

#include "db/results/shader_codec.h"
#include "db/results/store.h"

namespace fossilstat {

// To and from a column such as result.input. The blob points at `digest`.
Blob digest_column(const Digest& digest);
Digest digest_from_column(std::string_view bytes);

// The result table, with the assembly that its rows refer to. It must not outlive its transaction.
class ResultRows {
 public:
  explicit ResultRows(Database& database);

  // The id of the row that holds exactly this, durations aside. It is added when there is none.
  int64_t put(const StoredPipeline& pipeline, uint32_t repeat = 0);
  // The same, for a pipeline whose shaders have been through encode().
  int64_t put_encoded(const StoredPipeline& pipeline, std::string_view shaders, uint32_t repeat);
  std::string encode(std::span<const ShaderStats> shaders) { return codec_.encode(shaders); }
  StoredPipeline get(int64_t id, bool with_assembly);

  InternedTexts& archives() { return archives_; }

 private:
  std::string put_listings(std::span<const ShaderStats> shaders);
  void get_listings(std::string_view text, std::span<ShaderStats> shaders);

  Database& database_;
  InternedTexts archives_;
  ShaderCodec codec_;
  Statement find_;
  Statement insert_;
  Statement read_;
  Statement find_listing_;
  Statement insert_listing_;
  Statement read_listing_;
};

}  // namespace fossilstat
