#include "db/fossil/archive.h"

#include <algorithm>

#include "core/error.h"
#include "db/fossil/archive_limits.h"
#include "db/fossil/container.h"
#include "db/fossil/graph.h"

namespace fossilstat {

struct Archive::Parts {
  Container container;
  fossil::Graph graph;
  std::vector<PipelineId> pipelines;
  std::optional<uint32_t> application;

  explicit Parts(const Path& path) : container(path), graph(container) {
    for (const Container::Entry& entry : container.entries()) {
      if (const auto type = pipeline_type_of(entry.header.tag)) pipelines.push_back({entry.header.hash, *type});
    }
    std::sort(pipelines.begin(), pipelines.end());
    pipelines.shrink_to_fit();
    choose_application();
  }

  const EntryHeader& header(uint32_t entry) const { return container.entries()[entry].header; }

  // fossilize-replay makes one device for an archive, from the readable record with the lowest hash.
  void choose_application() {
    Container::Reader reader(container);
    const size_t records = container.lower_bound({Tag::Sampler, 0});
    for (uint32_t entry = 0; entry < records && !application; ++entry) {
      graph.explore(entry, reader);
      if (graph.damage(entry).empty()) application = entry;
    }
    if (records > 0 && application != 0) {
      container.add_problem(fmt::format("{}; pipelines are compiled with {}, which can change their statistics",
                                        graph.damage(0), application ? "the next record" : "no record"));
    }
  }

  // The entries of a pipeline's bundle, in order. Throws Damaged.
  std::vector<uint32_t> contents(size_t index, Container::Reader& reader) {
    const PipelineId id = pipelines.at(index);
    const uint32_t root = container.lower_bound({tag_of(id.type), id.hash});
    graph.explore(root, reader);
    if (!graph.damage(root).empty()) throw Damaged("{}", graph.damage(root));

    std::vector<uint32_t> entries = graph.closure(root);
    if (application) entries.insert(entries.begin(), *application);
    uint64_t bytes = 0;
    for (const uint32_t entry : entries) bytes += std::max(header(entry).size, header(entry).stored_size);
    if (bytes > archive_limits::pipeline_bytes) {
      throw Damaged("the pipeline's entries exceed the limit of {} MiB",
                    archive_limits::pipeline_bytes / archive_limits::mebibyte);
    }
    return entries;
  }
};

Archive::Archive(const Path& path) : parts_(std::make_unique<Parts>(path)) {}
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
  if (parts_->application) resolution.application = parts_->graph.digest(*parts_->application);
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
    digester.add(static_cast<uint64_t>(header.tag)).add(parts_->graph.digest(entry));
    if (header.tag == Tag::ShaderModule) resolution.size += header.size;
    if (const auto type = pipeline_type_of(header.tag); type && entry != entries.back()) {
      const auto library = std::ranges::lower_bound(parts_->pipelines, PipelineId{header.hash, *type});
      resolution.libraries.push_back(library - parts_->pipelines.begin());
    }
  }
  resolution.digest = digester.finish();
  return resolution;
}

std::string Archive::bundle(size_t index) {
  Container::Reader reader(parts_->container);
  std::string bundle = archive_header();
  for (const uint32_t entry : parts_->contents(index, reader)) {
    const std::string stored = reader.stored_bytes(parts_->container.entries()[entry]);
    if (!parts_->graph.is_unchanged(entry, stored)) throw Damaged("the archive changed while it was being read");
    bundle += format_entry_header(parts_->header(entry));
    bundle += stored;
  }
  return bundle;
}

}  // namespace fossilstat
