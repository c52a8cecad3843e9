#include "db/results/result_rows.h"

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include "core/compression.h"

namespace fossilstat {

Blob digest_column(const Digest& digest) {
  return {{reinterpret_cast<const char*>(&digest), digest == Digest{} ? 0 : sizeof digest}};
}

Digest digest_from_column(std::string_view bytes) {
  Digest digest;
  if (bytes.size() == sizeof digest) std::memcpy(&digest, bytes.data(), sizeof digest);
  return digest;
}

ResultRows::ResultRows(Database& database)
    : database_(database),
      archives_(database, "archive", "name"),
      codec_(database),
      find_(database,
            "SELECT id FROM result WHERE archive = ? AND hash = ? AND repeat = ? AND type = ? AND status = ? "
            "AND reason = ? AND shaders = ? AND input = ? AND listings = ? AND detail = ? ORDER BY id DESC"),
      insert_(database,
              "INSERT INTO result (archive, hash, repeat, type, status, reason, shaders, input, listings, detail) "
              "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"),
      read_(database,
            "SELECT archive, hash, type, status, reason, shaders, input, listings, detail FROM result WHERE id = ?"),
      find_listing_(database, "SELECT id FROM listing WHERE digest = ?"),
      insert_listing_(database, "INSERT INTO listing (digest, zstd) VALUES (?, ?)"),
      read_listing_(database, "SELECT zstd FROM listing WHERE id = ?") {}

std::string ResultRows::put_listings(std::span<const ShaderStats> shaders) {
  if (std::ranges::all_of(shaders, &Listings::empty, &ShaderStats::listings)) return "";
  nlohmann::json ids;
  for (const ShaderStats& shader : shaders) {
    nlohmann::json& of_shader = ids.emplace_back(nlohmann::json::object());
    for (const auto& [name, text] : shader.listings) {
      const Digest digest = digest_of(text);
      const std::optional<int64_t> stored = find_listing_.first_integer(digest_column(digest));
      if (!stored) insert_listing_.run(digest_column(digest), Blob{zstd_compress(text)});
      of_shader[name] = stored.value_or(database_.last_id());
    }
  }
  return ids.dump();
}

void ResultRows::get_listings(std::string_view text, std::span<ShaderStats> shaders) {
  if (text.empty()) return;
  const nlohmann::json ids = nlohmann::json::parse(text, nullptr, false);
  if (!ids.is_array() || ids.size() != shaders.size()) database_.damaged("a result's listings are unreadable");
  for (size_t i = 0; i < shaders.size(); ++i) {
    for (const auto& [name, id] : ids[i].get<std::map<std::string, int64_t>>()) {
      if (!read_listing_.with(id).next()) database_.damaged("a result refers to a missing listing");
      shaders[i].listings.push_back({name, zstd_decompress(read_listing_.bytes(0))});
    }
  }
  read_listing_.reset();
}

int64_t ResultRows::put(const StoredPipeline& pipeline, uint32_t repeat) {
  return put_encoded(pipeline, encode(pipeline.outcome.shaders), repeat);
}

int64_t ResultRows::put_encoded(const StoredPipeline& pipeline, std::string_view shaders, uint32_t repeat) {
  const Outcome& outcome = pipeline.outcome;
  const auto find_or_insert = [&](const auto&... values) {
    if (const std::optional<int64_t> stored = find_.first_integer(values...)) return *stored;
    insert_.run(values...);
    return database_.last_id();
  };
  const int64_t archive = archives_.id_of(pipeline.key.archive);
  const int64_t reason = outcome.reason.empty() ? 0 : codec_.phrases().id_of(outcome.reason);
  return find_or_insert(archive, pipeline.key.hash, repeat, static_cast<int>(pipeline.type),
                        static_cast<int>(outcome.status), reason, shaders, digest_column(pipeline.input),
                        put_listings(outcome.shaders), outcome.detail);
}

StoredPipeline ResultRows::get(int64_t id, bool with_assembly) {
  if (!read_.with(id).next()) database_.damaged("a run refers to a missing result");
  StoredPipeline pipeline{.key = {archives_.text_of(read_.integer(0)), static_cast<uint64_t>(read_.integer(1))},
                          .type = static_cast<PipelineType>(read_.integer(2)),
                          .outcome = {.status = static_cast<Status>(read_.integer(3)),
                                      .reason = read_.integer(4) == 0 ? "" : codec_.phrases().text_of(read_.integer(4)),
                                      .detail = read_.text(8),
                                      .shaders = codec_.decode(read_.bytes(5))},
                          .input = digest_from_column(read_.bytes(6))};
  if (with_assembly) get_listings(read_.bytes(7), pipeline.outcome.shaders);
  read_.reset();
  return pipeline;
}

}  // namespace fossilstat
