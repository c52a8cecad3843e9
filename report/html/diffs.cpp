#include "report/html/diffs.h"

#include <libdeflate.h>

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "core/compression.h"
#include "core/digest.h"
#include "core/error.h"
#include "core/interrupt.h"
#include "db/fossil/bytes.h"
#include "report/html/packed_diff.h"

namespace fossilstat::rendering {
namespace {

// Small diffs compress well only together. A bundle is closed once it has this much text.
constexpr size_t bundle_size = 128 << 10;
constexpr size_t bundle_markup = 80;
// Of one shader's listings. A longer one would take the room of hundreds.
constexpr size_t longest_listings = 16 << 20;

constexpr size_t most_with_every_listing = 300;
constexpr size_t usual_context = 12;

std::string zlib_compressed(std::string_view bytes) {
  constexpr int level = 9;
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
      libdeflate_alloc_compressor(level), libdeflate_free_compressor);
  std::string out(libdeflate_zlib_compress_bound(compressor.get(), bytes.size()), '\0');
  out.resize(libdeflate_zlib_compress(compressor.get(), bytes.data(), bytes.size(), out.data(), out.size()));
  return out;
}

size_t text_size(const Both<Listings>& listings) {
  size_t size = 0;
  for (const Side side : both_sides) {
    for (const Listing& listing : listings[side]) size += listing.text.size();
  }
  return size;
}

Digest digest_of_listings(const Both<Listings>& listings) {
  Digester digester;
  for (const Side side : both_sides) {
    digester.add(listings[side].size());
    for (const Listing& listing : listings[side]) digester.add(listing.name).add(digest_of(listing.text));
  }
  return digester.finish();
}

class DiffCollector {
 public:
  DiffCollector(const Comparison& comparison, const ListingSource& source, size_t budget)
      : comparison_(comparison), source_(source), budget_(budget) {}

  // Adds those of `shaders` that have no diff yet, until the diffs take `bytes`.
  void add(std::span<const Shader* const> shaders, Detail detail, size_t bytes) {
    const size_t batch_size = detail == Detail::Assembly ? 250 : 50;
    const auto has_room = [&] { return !is_full_ && diffs_.bytes < bytes; };
    ShaderList lacking(shaders.begin(), shaders.end());
    std::erase_if(lacking, [&](const Shader* shader) { return diffs_.numbers.contains(shader); });
    for (size_t next = 0; next < lacking.size() && has_room(); next += batch_size) {
      const std::span batch = std::span(lacking).subspan(next, std::min(batch_size, lacking.size() - next));
      const std::optional<std::vector<Both<Listings>>> listings = fetch(batch, detail);
      if (!listings) return;
      for (size_t i = 0; i < batch.size() && has_room(); ++i) add_one(batch[i], (*listings)[i]);
    }
  }

  PageDiffs finish() {
    close_bundle();
    std::erase_if(diffs_.numbers, [&](const auto& entry) { return entry.second >= bundled_; });
    return std::move(diffs_);
  }

 private:
  std::optional<std::vector<Both<Listings>>> fetch(std::span<const Shader* const> shaders, Detail detail) {
    std::vector<Both<Listings>> all(shaders.size());
    try {
      for (const Side side : both_sides) {
        source_(comparison_, shaders, side, detail, [&](size_t index, Listings listings, const std::string& problem) {
          if (!problem.empty()) diffs_.problems.insert(problem);
          all[index][side] = std::move(listings);
        });
      }
    } catch (const Interrupted&) {
      throw;
    } catch (const Error& error) {
      diffs_.problems.insert(error.what());
      return std::nullopt;
    }
    return all;
  }

  void add_one(const Shader* shader, const Both<Listings>& listings) {
    check_interrupt();
    if (text_size(listings) > longest_listings) return;
    const Digest digest = digest_of_listings(listings);
    if (!known_.contains(digest)) {
      // Whole listings are worth their room only while there is plenty.
      const std::string packed = pack_diff(listings, diffs_.bytes < budget_ / 2 ? SIZE_MAX : usual_context);
      if (packed.empty()) return;
      open_bundle_ += (open_bundle_.empty() ? '[' : ',') + packed;
      known_.emplace(digest, known_.size());
    }
    diffs_.numbers[shader] = known_.at(digest);
    if (open_bundle_.size() >= bundle_size) close_bundle();
  }

  void close_bundle() {
    if (open_bundle_.empty()) return;
    std::string text = fossil::encode_base64(zlib_compressed(std::exchange(open_bundle_, "") + ']'));
    is_full_ = diffs_.bytes + text.size() + bundle_markup > budget_;
    if (is_full_) return;
    diffs_.bytes += text.size() + bundle_markup;
    diffs_.bundles.push_back({bundled_, std::move(text)});
    bundled_ = known_.size();
  }

  const Comparison& comparison_;
  const ListingSource& source_;
  size_t budget_;
  PageDiffs diffs_;
  std::map<Digest, uint32_t> known_;  // the diffs' numbers
  std::string open_bundle_;
  uint32_t bundled_ = 0;  // diffs in closed bundles
  bool is_full_ = false;
};

}  // namespace

PageDiffs collect_diffs(const Comparison& comparison, const ShaderList& shaders, const ListingSource& source,
                        size_t budget) {
  DiffCollector collector(comparison, source, budget);
  const auto first = [&](size_t most) { return std::span(shaders).first(std::min(shaders.size(), most)); };
  collector.add(first(most_with_every_listing), Detail::Everything, budget / 5);
  collector.add(first(most_shaders_listed), Detail::Assembly, budget);
  return collector.finish();
}

ListingSource remembering_assembly(ListingSource source) {
  const auto kept = std::make_shared<Both<std::unordered_map<const Shader*, std::string>>>();
  return [kept, source = std::move(source)](const Comparison& comparison, std::span<const Shader* const> shaders,
                                            Side side, Detail detail, const ShaderListingSink& sink) {
    if (detail != Detail::Assembly) return source(comparison, shaders, side, detail, sink);
    ShaderList lacking;
    std::vector<size_t> places;
    for (size_t i = 0; i < shaders.size(); ++i) {
      if (const auto found = (*kept)[side].find(shaders[i]); found != (*kept)[side].end()) {
        sink(i, {{assembly_listing, zstd_decompress(found->second)}}, "");
      } else {
        lacking.push_back(shaders[i]);
        places.push_back(i);
      }
    }
    if (lacking.empty()) return;
    source(comparison, lacking, side, detail, [&](size_t index, Listings listings, const std::string& problem) {
      if (problem.empty()) (*kept)[side][lacking[index]] = zstd_compress(listing_named(listings, assembly_listing), 1);
      sink(places[index], std::move(listings), problem);
    });
  };
}

}  // namespace fossilstat::rendering
