// The input is a byte for the tag and then a payload, whose object has the hash 1 and may refer to the hash b.

#include <cstdlib>

#include "core/error.h"
#include "db/fossil/load.h"
#include "db/fossil/tests/handmade.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace fossilstat;
  using namespace fossilstat::handmade;
  if (size == 0) return 0;
  static const std::string prelude = archive_of(
      basics({compute(basic), ray_tracing(basic, {}), object(Tag::GraphicsPipeline, basic, R"({"flags":2048})")}));
  const Entry entry{static_cast<Tag>(data[0] % tag_count), 1, std::string(data + 1, data + size)};

  Pipeline pipeline;
  try {
    pipeline = load_pipeline(prelude + entry.bytes() + compute(2).bytes());
  } catch (const Error&) {
    return 0;
  }
  // Writing follows every pointer that a driver would, and what it writes must read back the same.
  const std::string written = rewritten(pipeline);
  if (rewritten(load_pipeline(written)) != written) std::abort();
  return 0;
}
