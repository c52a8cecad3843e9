// A libFuzzer target. FIRST_LINE goes before each input: a header makes it a CSV file.

#include <sys/mman.h>

#include "core/error.h"
#include "db/tables/tables.h"
#include "report/render.h"

namespace fossilstat {
namespace {

SharedRun read_from_memory(std::string_view text, const Catalogue& catalogue) {
  const FileDescriptor file(memfd_create("input", 0));
  write_all(file.get(), text, "the input");
  const Path path = fmt::format("/proc/self/fd/{}", file.get());
  return std::make_shared<const RunTable>(read_tables({&path, 1}, catalogue, true).table);
}

// What follows a form feed is the second run, so that comparing and rendering meet odd data too.
void read_and_report(std::string_view input) {
  static const Catalogue catalogue = Catalogue::load();
  const size_t cut = input.find('\f');
  const SharedRun before = read_from_memory(FIRST_LINE "\n" + std::string(input.substr(0, cut)), catalogue);
  write_csv(*before, [](std::string_view) {});
  if (cut == std::string_view::npos) return;
  const SharedRun after = read_from_memory(FIRST_LINE "\n" + std::string(input.substr(cut + 1)), catalogue);
  const Comparison comparison = compare(before, after, catalogue);
  const StatisticList all = std::vector<std::string>();
  const RenderOptions options{.rel_small_changes = all, .worst = all, .affected = true};
  for (const auto render : {render_fossil, render_shader_db, render_markdown, render_json, render_html}) {
    render(comparison, options);
  }
}

}  // namespace
}  // namespace fossilstat

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    fossilstat::read_and_report({reinterpret_cast<const char*>(data), size});
  } catch (const fossilstat::Error&) {
    // Refusing an input is fine.
  }
  return 0;
}
