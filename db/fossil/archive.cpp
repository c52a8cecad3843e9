#include "db/fossil/archive.h"

#include <algorithm>
#include <functional>
#include <map>

#include "core/error.h"
#include "core/text.h"
#include "db/fossil/applications.h"
#include "db/fossil/archive_limits.h"
#include "db/fossil/container.h"
#include "db/fossil/graph.h"
#include "db/fossil/json.h"

namespace fossilstat {
namespace {

// Games create many modules that they never use. Only those small enough to be a mislabelled pipeline are inflated.
void check_unused_entry(const EntryHeader& header, std::string_view stored) {
  constexpr size_t largest_inflated_module = 16 << 10;
  if (header.tag == Tag::BucketInfo || (header.tag == Tag::ShaderModule && header.size > largest_inflated_module)) {
    return check_crc(header, stored);
  }
  const fossil::Document parsed(header.key(), unpack_payload(header, stored));
}

std::string what_is_lacking(const std::set<EntryKey>& missing) {
  std::map<Tag, std::vector<uint64_t>> by_tag;
  for (const EntryKey key : missing) by_tag[key.tag].push_back(key.hash);
  std::vector<std::string> kinds;
  kinds.reserve(by_tag.size());
  for (const auto& [tag, hashes] : by_tag) {
    const std::string count = tag == Tag::RenderPass && hashes.size() > 1
                                  ? fmt::format("{} render passes", hashes.size())
                                  : counted(hashes.size(), name_of(tag));
    kinds.push_back(fmt::format("{} ({:016x}{})", count, hashes[0], hashes.size() > 1 ? ", ..." : ""));
  }
  return fmt::format("lacks {}; if the capture has more files, put them beside it under their own names",
                     join(kinds, ", "));
}

}  // namespace

struct Archive::Parts {
  Container container;
  fossil::Graph graph;
  fossil::Applications applications;
  std::vector<PipelineId> pipelines;
  std::map<uint32_t, std::string> inflated;  // entries as they go into bundles
  size_t inflated_bytes = 0;

  Parts(const ArchiveLocation& location, std::span<const Path> neighbours)
      : container(location.path, location.files.empty() ? std::span(&location.path, 1) : location.files, neighbours),
        graph(container),
        applications(container, graph) {
    for (const StoredEntry& entry : container.entries()) {
      const auto type = pipeline_type_of(entry.header.tag);
      if (type && !entry.is_borrowed) pipelines.push_back({entry.header.hash, *type});
    }
    std::sort(pipelines.begin(), pipelines.end());
    pipelines.shrink_to_fit();
  }

  // Explores pipelines until `test` holds for the entry of one.
  bool any_pipeline(const std::function<bool(uint32_t)>& test) {
    Container::Reader reader(container);
    for (size_t index = 0; index < pipelines.size(); ++index) {
      graph.explore(root(index), reader);
      if (test(root(index))) return true;
    }
    return false;
  }

  // Whether every pipeline has a record, and a sound copy of all that it needs.
  bool is_whole() {
    if (any_pipeline([&](uint32_t root) { return !graph.damage(root).empty() || !applications.of(root); }))
      return false;
    // Exploring takes a module at its CRC's word.
    Container::Reader reader(container);
    try {
      for (uint32_t entry = 0; entry < container.entries().size(); ++entry) {
        if (header(entry).tag != Tag::ShaderModule || header(entry).crc != 0 || !graph.is_explored(entry)) continue;
        const std::string payload = unpack_payload(header(entry), reader.stored_bytes(container.entries()[entry]));
        const fossil::Document parsed(header(entry).key(), payload);
      }
    } catch (const Damaged&) {
      return false;
    }
    return true;
  }

  const EntryHeader& header(uint32_t entry) const { return container.entries()[entry].header; }

  uint32_t root(size_t index) const {
    return container.lower_bound({tag_of(pipelines.at(index).type), pipelines.at(index).hash});
  }

  // The entries of a pipeline's bundle, in order. Throws Damaged.
  std::vector<uint32_t> contents(uint32_t root, Container::Reader& reader) {
    graph.explore(root, reader);
    if (!graph.damage(root).empty()) throw Damaged("{}", graph.damage(root));

    std::vector<uint32_t> entries = graph.closure(root);
    if (const auto application = applications.of(root)) entries.insert(entries.begin(), *application);
    uint64_t bytes = 0;
    for (const uint32_t entry : entries) bytes += std::max(header(entry).size, header(entry).stored_size);
    if (bytes > archive_limits::pipeline_bytes) {
      throw Damaged("the pipeline's entries exceed the limit of {} MiB",
                    archive_limits::pipeline_bytes / archive_limits::mebibyte);
    }
    return entries;
  }

  // Layouts and the like recur in most bundles, so a few are kept, in a form that workers need not inflate.
  void append(uint32_t entry, Container::Reader& reader, std::string& bundle) {
    constexpr size_t most_inflated_bytes = 64 << 10;
    if (const auto kept = inflated.find(entry); kept != inflated.end()) {
      bundle += kept->second;
      return;
    }
    const std::string stored = reader.stored_bytes(container.entries()[entry]);
    if (!graph.is_unchanged(entry, stored)) container.file_of(container.entries()[entry]).fail_as_changed();
    const EntryHeader& own = header(entry);
    if (own.tag == Tag::ShaderModule || pipeline_type_of(own.tag) || own.size > most_inflated_bytes / 16) {
      bundle.append(format_entry_header(own)).append(stored);
      return;
    }
    if (inflated_bytes > most_inflated_bytes) {
      inflated.clear();
      inflated_bytes = 0;
    }
    bundle += inflated[entry] = pack_entry(own.key(), unpack_payload(own, stored), Storage::Raw);
    inflated_bytes += entry_header_size + own.size;
  }
};

Archive::Archive(const ArchiveLocation& location) : parts_(std::make_unique<Parts>(location, std::span<const Path>())) {
  if (location.neighbours.empty() || parts_->is_whole()) return;
  parts_.reset();
  parts_ = std::make_unique<Parts>(location, location.neighbours);
}

Archive::Archive(Archive&&) noexcept = default;
Archive& Archive::operator=(Archive&&) noexcept = default;
Archive::~Archive() = default;

const Path& Archive::path() const { return parts_->container.path(); }
const std::vector<std::string>& Archive::problems() const { return parts_->container.problems(); }
const std::vector<PipelineId>& Archive::pipelines() const { return parts_->pipelines; }

bool Archive::lacks_objects() {
  return parts_->any_pipeline([&](uint32_t) { return !parts_->graph.missing().empty(); });
}

size_t Archive::count(Tag tag) const {
  return std::ranges::count_if(parts_->container.entries(),
                               [&](const StoredEntry& entry) { return entry.header.tag == tag && !entry.is_borrowed; });
}

void Archive::read_ahead(unsigned threads) {
  std::vector<uint32_t> roots;
  for (uint32_t entry = 0; entry < parts_->container.entries().size(); ++entry) {
    const StoredEntry& stored = parts_->container.entries()[entry];
    if (pipeline_type_of(stored.header.tag) && !stored.is_borrowed) roots.push_back(entry);
  }
  parts_->graph.read_ahead(std::move(roots), threads);
}

Resolution Archive::resolve(size_t index) {
  Resolution resolution;
  const uint32_t root = parts_->root(index);
  if (const auto record = parts_->applications.of(root)) {
    resolution.application = parts_->graph.digest(*record);
  }
  std::vector<uint32_t> entries;
  try {
    Container::Reader reader(parts_->container);
    entries = parts_->contents(root, reader);
  } catch (const Damaged& damage) {
    resolution.damage = damage.what();
    return resolution;
  }

  Digester digester;
  for (const uint32_t entry : entries) {
    const EntryHeader& header = parts_->header(entry);
    digester.add(static_cast<uint64_t>(header.tag)).add(header.hash).add(parts_->graph.digest(entry));
    if (header.tag == Tag::ShaderModule) resolution.size += header.size;
    const auto type = pipeline_type_of(header.tag);
    if (type && entry != root && !parts_->container.entries()[entry].is_borrowed) {
      const auto library = std::ranges::lower_bound(parts_->pipelines, PipelineId{header.hash, *type});
      resolution.libraries.push_back(library - parts_->pipelines.begin());
    }
  }
  resolution.digest = digester.finish();
  return resolution;
}

void Archive::check_unused() {
  Container& container = parts_->container;
  Container::Reader reader(container);
  if (!parts_->graph.missing().empty()) container.add_problem(what_is_lacking(parts_->graph.missing()));
  std::map<std::string, uint64_t> causes;
  for (uint32_t index = 0; index < container.entries().size(); ++index) {
    const StoredEntry& entry = container.entries()[index];
    if (entry.is_cut || entry.is_borrowed || parts_->graph.is_explored(index)) continue;
    try {
      check_unused_entry(entry.header, reader.stored_bytes(entry));
    } catch (const Damaged& damage) {
      ++causes[damage.what()];
    }
  }
  for (const auto& [cause, count] : causes) {
    container.add_problem(fmt::format("{} ({} that no pipeline uses)", cause, counted(count, "record")));
  }
}

void Archive::check_unchanged() const { parts_->container.check_unchanged(); }

std::string Archive::bundle(size_t index) {
  Container::Reader reader(parts_->container);
  std::string bundle = archive_header();
  for (const uint32_t entry : parts_->contents(parts_->root(index), reader)) parts_->append(entry, reader, bundle);
  return bundle;
}

}  // namespace fossilstat
