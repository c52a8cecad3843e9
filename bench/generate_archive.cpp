// Writes an archive of distinct, trivial compute pipelines, each padded to a size.
#include <fmt/core.h>

#include "core/text.h"
#include "db/fossil/tests/synthetic.h"

int main(int argc, char** argv) {
  using namespace fossilstat;
  const auto count = argc == 4 ? parse_number<uint32_t>(argv[2]) : std::nullopt;
  const auto padding = argc == 4 ? parse_number<uint32_t>(argv[3]) : std::nullopt;
  if (!count || !padding) {
    fmt::print(stderr, "usage: generate-archive FILE PIPELINES PADDING_BYTES\n");
    return 2;
  }
  write_synthetic_archive(argv[1], synthetic_pipelines(*count, 1, *padding));
}
