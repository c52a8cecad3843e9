#include "replay/triage/reduce/bundle.h"

#include <algorithm>
#include <set>

#include "db/fossil/bytes.h"
#include "db/fossil/load.h"
#include "db/fossil/writer.h"

namespace fossilstat::reducing {
namespace {

std::string only_entry_of(ArchiveWriter& writer) { return writer.take_bytes().substr(archive_header_size); }

}  // namespace

Bundle::Bundle(std::string_view bytes) {
  const Pipeline pipeline = load_pipeline(bytes);
  for (const Object* object : pipeline.objects) {
    if (object->kind != ObjectKind::ShaderModule) continue;
    const auto& module = object->as<VkShaderModuleCreateInfo>();
    modules_[object->hash].assign(module.pCode, module.pCode + module.codeSize / 4);
  }
  for (bytes.remove_prefix(archive_header_size); !bytes.empty();) {
    const EntryHeader header = parse_entry_header(bytes).header;
    order_.push_back(header.key());
    entries_[header.key()] = bytes.substr(0, entry_header_size + header.stored_size);
    bytes.remove_prefix(entry_header_size + header.stored_size);
  }
}

std::string Bundle::bytes() const {
  std::string bytes = archive_header();
  for (const EntryKey& key : order_) bytes += entries_.at(key);
  return bytes;
}

size_t Bundle::spirv_bytes() const {
  size_t words = 0;
  for (const auto& [hash, code] : modules_) words += code.size();
  return words * 4;
}

Bundle Bundle::with_module(uint64_t hash, Words code) const {
  Bundle changed = *this;
  ArchiveWriter writer;
  writer.add_module(code, hash);
  changed.entries_[{Tag::ShaderModule, hash}] = only_entry_of(writer);
  changed.modules_[hash] = std::move(code);
  return changed;
}

Bundle Bundle::without_stage(VkShaderStageFlagBits stage) const {
  Bundle changed = *this;
  const Pipeline pipeline = load_pipeline(bytes());
  for (const Object* object : pipeline.objects) {
    if (object->kind != ObjectKind::GraphicsPipeline) continue;
    auto info = object->as<VkGraphicsPipelineCreateInfo>();
    std::vector stages(info.pStages, info.pStages + info.stageCount);
    if (std::erase_if(stages, [&](const auto& each) { return each.stage == stage; }) == 0) continue;
    info.stageCount = static_cast<uint32_t>(stages.size());
    info.pStages = stages.data();
    ArchiveWriter writer;
    writer.add(object->kind, &info, object->hash, object == &pipeline.root() ? pipeline.label : "");
    changed.entries_[{Tag::GraphicsPipeline, object->hash}] = only_entry_of(writer);
  }

  std::set<uint64_t> used;
  const Pipeline left = load_pipeline(changed.bytes());
  for (const Object* object : left.objects) {
    for (const void* slot : object->handle_slots) {
      const auto* target = fossil::read_as<const Object*>(slot);
      if (target->kind == ObjectKind::ShaderModule) used.insert(target->hash);
    }
  }
  std::erase_if(changed.modules_, [&](const auto& module) { return !used.contains(module.first); });
  std::erase_if(changed.order_,
                [&](const EntryKey& key) { return key.tag == Tag::ShaderModule && !used.contains(key.hash); });
  return changed;
}

}  // namespace fossilstat::reducing
