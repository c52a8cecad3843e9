#include "report/html/template.h"

#include <cctype>
#include <kainjow/mustache.hpp>

#include "core/error.h"
#include "core/text.h"
#include "report/escape.h"

namespace fossilstat {
namespace {

constexpr std::string_view common_style =
#include "report/html/common_css.inc"
    ;
constexpr std::string_view common_script =
#include "report/html/common_js.inc"
    ;
constexpr std::string_view reasons_template =
#include "report/html/reasons_html.inc"
    ;

using MustacheData = kainjow::mustache::data;

MustacheData mustache_data(const PageData& data) {
  if (data.is_structured()) {
    MustacheData items(data.is_array() ? MustacheData::type::list : MustacheData::type::object);
    for (const auto& item : data.items()) {
      if (data.is_array()) items.push_back(mustache_data(item.value()));
      if (data.is_object()) items.set(item.key(), mustache_data(item.value()));
    }
    return items;
  }
  if (data.is_number_float()) return fmt::format("{:.1f}", data.get<double>());
  if (data.is_number()) return data.dump();
  if (data.is_string() && !data.get_ref<const std::string&>().empty()) return data.get<std::string>();
  return data == true;
}

}  // namespace

std::string fill_template(std::string_view text, const PageData& data) {
  kainjow::mustache::mustache page{std::string(text)};
  if (!page.is_valid()) throw Error("a page's template is wrong: {}", page.error_message());
  page.set_custom_escape(escape_html);
  return page.render(mustache_data(data));
}

std::string with_common_style(std::string_view style) { return fmt::format("{}\n{}", common_style, style); }

std::string with_common_script(std::string_view script) { return fmt::format("{}\n{}", common_script, script); }

std::string reasons_html(std::span<const GateReason> reasons) {
  constexpr size_t shown = 4;
  const auto list = [](std::span<const GateReason> some) {
    PageData data = {{"reasons", PageData::array()}};
    for (const GateReason& reason : some) {
      data["reasons"].push_back({{"result", reason.result},
                                 {"check", reason.check},
                                 {"message", reason.message},
                                 {"details", join(reason.details, "\n")}});
    }
    return some.empty() ? "" : fill_template(reasons_template, data);
  };
  if (reasons.size() <= shown + 1) return list(reasons);
  return fmt::format("{}<details><summary>{} more</summary>{}</details>", list(reasons.first(shown)),
                     reasons.size() - shown, list(reasons.subspan(shown)));
}

std::string url_part(std::string_view text) {
  std::string encoded;
  for (const unsigned char byte : text) {
    const bool plain = std::isalnum(byte) != 0 || byte == '-' || byte == '_' || byte == '.';
    encoded += plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

std::string counted_with_commas(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string in_prose(std::span<const std::string> parts, size_t most) {
  if (parts.size() <= 1) return join(parts, "");
  if (parts.size() > most) return fmt::format("{} and {} more", join(parts.first(most), ", "), parts.size() - most);
  return join(parts.first(parts.size() - 1), ", ") + " and " + parts.back();
}

}  // namespace fossilstat
