#include "db/fossil/tests/handmade.h"

#include <fmt/core.h>

#include "core/text.h"
#include "db/fossil/json.h"
#include "db/fossil/writer.h"

namespace fossilstat::handmade {

Entry object(Tag tag, uint64_t hash, std::string_view json) {
  return {tag, hash, fmt::format(R"({{"version":6,"{}":{{"{:016x}":{}}}}})", fossil::section_name(tag), hash, json)};
}

Entry application(uint64_t hash, std::string_view name) {
  return {Tag::Application, hash,
          fmt::format(R"({{"version":6,"applicationInfo":{{"applicationName":"{}","apiVersion":4198400}},)"
                      R"("physicalDeviceFeatures":{{"robustBufferAccess":1}}}})",
                      name)};
}

Entry link(uint64_t application, EntryKey target) {
  return {Tag::ApplicationLink, application << 32 | target.hash,
          fmt::format(R"({{"version":6,"link":{{"application":"{:016x}","tag":{},"hash":"{:016x}"}}}})", application,
                      static_cast<int>(target.tag), target.hash)};
}

Entry module(uint64_t hash, char last_word) {
  Entry entry = object(Tag::ShaderModule, hash, R"({"varintOffset":0,"varintSize":10,"codeSize":20,"flags":0})");
  entry.payload += std::string("\0\x83\x84\x8c\x39\x80\x80\x04\0\x01", 10) + last_word;
  return entry;
}

Entry compute(uint64_t hash, uint64_t module, std::string_view more) {
  return object(
      Tag::ComputePipeline, hash,
      fmt::format(R"({{"layout":"b","stage":{{"stage":32,"name":"main","module":"{:x}"}}{}}})", module, more));
}

Entry ray_tracing(uint64_t hash, const std::vector<uint64_t>& libraries) {
  std::vector<std::string> names;
  names.reserve(libraries.size());
  for (const uint64_t library : libraries) names.push_back(fmt::format("\"{:x}\"", library));
  return object(Tag::RayTracingPipeline, hash,
                fmt::format(R"({{"layout":"b","stages":[{{"stage":256,"name":"main","module":"b"}}],)"
                            R"("libraryInfo":{{"libraries":[{}]}}}})",
                            join(names, ",")));
}

std::vector<Entry> basics(const std::vector<Entry>& more) {
  std::vector<Entry> entries = {
      object(Tag::Sampler, basic, R"({"maxLod":4.5})"),
      object(Tag::SetLayout, basic, R"({"bindings":[{"descriptorCount":1,"immutableSamplers":["b"]}]})"),
      object(Tag::PipelineLayout, basic, R"({"setLayouts":["b"]})"), module(basic),
      object(Tag::RenderPass, basic, R"({"subpasses":[{}]})")};
  entries.insert(entries.end(), more.begin(), more.end());
  return entries;
}

std::string archive_of(const std::vector<Entry>& entries, unsigned version) {
  std::string bytes = archive_header(version);
  for (const Entry& entry : entries) bytes += entry.bytes();
  return bytes;
}

std::string rewritten(const Pipeline& pipeline) {
  ArchiveWriter writer(newest_archive_version, Storage::Raw);
  if (pipeline.application.info) writer.add_application(*pipeline.application.info, *pipeline.application.features);
  for (const Object* object : pipeline.objects) writer.add(object->kind, object->create_info, object->hash);
  return writer.take_bytes();
}

}  // namespace fossilstat::handmade
