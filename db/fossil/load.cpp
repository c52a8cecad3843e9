#include "db/fossil/load.h"

#include <deque>
#include <map>

#include "core/error.h"
#include "db/fossil/bytes.h"
#include "db/fossil/consistency.h"
#include "db/fossil/decode.h"

namespace fossilstat {
namespace {

struct PipelineStorage {
  fossil::Arena arena;
  std::deque<Object> objects;
};

// A bundle lists each entry after those it refers to, so one pass decodes it and no cycle can form.
class BundleLoader {
 public:
  void add(const EntryHeader& header, std::string_view stored) {
    if (header.tag == Tag::ApplicationLink || header.tag == Tag::BucketInfo) return;
    const std::string payload = unpack_payload(header, stored);
    const fossil::Document document(header.key(), payload);
    if (header.tag == Tag::Application) {
      add_application(document.root(), digest_of(payload));
    } else {
      add_object(header.key(), document, digest_of(payload));
    }
  }

  Pipeline finish() {
    const auto type =
        pipeline_.objects.empty() ? std::nullopt : pipeline_type_of(fossil::tag_of_kind(pipeline_.root().kind));
    if (!type) throw Damaged("the bundle does not end with a pipeline");
    pipeline_.type = *type;
    pipeline_.storage = storage_;
    return std::move(pipeline_);
  }

 private:
  fossil::Decoder decoder(Tag owner, std::vector<void*>& handle_slots) {
    const auto lookup = [this, owner](EntryKey key) -> const Object& {
      const auto found = objects_.find(key);
      if (found == objects_.end())
        throw Damaged("missing {}", key.tag == owner ? "pipeline library" : name_of(key.tag));
      return *found->second;
    };
    return {storage_->arena, owner, lookup, handle_slots};
  }

  // Like Fossilize, we use the two halves only when both were recorded.
  void add_application(const fossil::Json& record, Digest digest) {
    pipeline_.application = {.digest = digest};
    const fossil::Json info = record.at("applicationInfo");
    const std::optional<fossil::Json> features = record.find("physicalDeviceFeatures");
    if (!info.find("apiVersion") || !features || !features->find("robustBufferAccess")) return;
    std::vector<void*> no_handles;
    fossil::Decoder decode = decoder(Tag::Application, no_handles);
    pipeline_.application.info = static_cast<VkApplicationInfo*>(decode.decode(fossil::application_info, info));
    pipeline_.application.features =
        static_cast<VkPhysicalDeviceFeatures2*>(decode.decode(fossil::device_features, *features));
  }

  void add_object(EntryKey key, const fossil::Document& document, Digest own_digest) {
    Object& object = storage_->objects.emplace_back();
    object.kind = document.is_second_render_pass() ? ObjectKind::RenderPass2 : fossil::kind_of_tag(key.tag);
    object.hash = key.hash;
    fossil::Decoder decode = decoder(key.tag, object.handle_slots);
    object.create_info = key.tag == Tag::ShaderModule
                             ? decode.decode_module(document)
                             : decode.decode(fossil::structure_of(object.kind), document.object());
    fossil::make_consistent(object);

    Digester digester;
    digester.add(static_cast<uint64_t>(object.kind)).add(key.hash).add(own_digest);
    for (const void* slot : object.handle_slots) digester.add(fossil::read_as<const Object*>(slot)->digest);
    object.digest = digester.finish();

    const std::optional<fossil::Json> label = document.root().find("label");
    pipeline_.label = label ? label->as_text() : "";
    objects_.emplace(key, &object);
    pipeline_.objects.push_back(&object);
  }

  std::shared_ptr<PipelineStorage> storage_ = std::make_shared<PipelineStorage>();
  std::map<EntryKey, const Object*> objects_;
  Pipeline pipeline_;
};

}  // namespace

Pipeline load_pipeline(std::string_view bundle) {
  if (bundle.size() < archive_header_size || !bundle.starts_with(archive_magic)) throw Damaged("not a bundle");
  bundle.remove_prefix(archive_header_size);
  BundleLoader loader;
  while (!bundle.empty()) {
    const auto [meaning, header] = bundle.size() >= entry_header_size ? parse_entry_header(bundle) : ParsedHeader{};
    if (meaning != ParsedHeader::Meaning::Entry || header.stored_size > bundle.size() - entry_header_size) {
      throw Damaged("the bundle is cut short or corrupt");
    }
    loader.add(header, bundle.substr(entry_header_size, header.stored_size));
    bundle.remove_prefix(entry_header_size + header.stored_size);
  }
  return loader.finish();
}

}  // namespace fossilstat
