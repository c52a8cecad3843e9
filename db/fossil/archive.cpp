#include "db/fossil/archive.h"

#include <algorithm>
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

}  // namespace

struct Archive::Parts {
  Container container;
  fossil::Graph graph;
  fossil::Applications applications;
  std::vector<PipelineId> pipelines;
  std::map<uint32_t, std::string> inflated;  // entries as they go into bundles
  size_t inflated_bytes = 0;

  explicit Parts(const Path& path) : container(path), graph(container), applications(container, graph) {
    for (const Container::Entry& entry : container.entries()) {
      if (const auto type = pipeline_type_of(entry.header.tag)) pipelines.push_back({entry.header.hash, *type});
    }
    std::sort(pipelines.begin(), pipelines.end());
    pipelines.shrink_to_fit();
  }

  const EntryHeader& header(uint32_t entry) const { return container.entries()[entry].header; }

  EntryKey key(size_t index) const { return {tag_of(pipelines.at(index).type), pipelines.at(index).hash}; }

  // The entries of a pipeline's bundle, in order. Throws Damaged.
  std::vector<uint32_t> contents(size_t index, Container::Reader& reader) {
    const uint32_t root = container.lower_bound(key(index));
    graph.explore(root, reader);
    if (!graph.damage(root).empty()) throw Damaged("{}", graph.damage(root));

    std::vector<uint32_t> entries = graph.closure(root);
    if (const auto application = applications.of(key(index))) entries.insert(entries.begin(), *application);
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
    if (!graph.is_unchanged(entry, stored)) container.fail_as_changed();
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

Archive::Archive(const ArchiveLocation& location) : parts_(std::make_unique<Parts>(location.path)) {}
Archive::Archive(Archive&&) noexcept = default;
Archive& Archive::operator=(Archive&&) noexcept = default;
Archive::~Archive() = default;

const Path& Archive::path() const { return parts_->container.path(); }
const std::vector<std::string>& Archive::problems() const { return parts_->container.problems(); }
const std::vector<PipelineId>& Archive::pipelines() const { return parts_->pipelines; }

size_t Archive::count(Tag tag) const {
  return std::ranges::count(parts_->container.entries(), tag, [](const auto& entry) { return entry.header.tag; });
}

Resolution Archive::resolve(size_t index) {
  Resolution resolution;
  if (const auto record = parts_->applications.of(parts_->key(index))) {
    resolution.application = parts_->graph.digest(*record);
  }
  std::vector<uint32_t> entries;
  try {
    Container::Reader reader(parts_->container);
    entries = parts_->contents(index, reader);
  } catch (const Damaged& damage) {
    resolution.damage = damage.what();
    return resolution;
  }

  Digester digester;
  for (const uint32_t entry : entries) {
    const EntryHeader& header = parts_->header(entry);
    digester.add(static_cast<uint64_t>(header.tag)).add(header.hash).add(parts_->graph.digest(entry));
    if (header.tag == Tag::ShaderModule) resolution.size += header.size;
    if (const auto type = pipeline_type_of(header.tag); type && entry != entries.back()) {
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
  std::map<std::string, uint64_t> causes;
  for (uint32_t index = 0; index < container.entries().size(); ++index) {
    const Container::Entry& entry = container.entries()[index];
    if (entry.is_cut || parts_->graph.is_explored(index)) continue;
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
  for (const uint32_t entry : parts_->contents(index, reader)) parts_->append(entry, reader, bundle);
  return bundle;
}

}  // namespace fossilstat
