#include "report/html/template.h"

#include <kainjow/mustache.hpp>

#include "core/error.h"
#include "report/escape.h"

namespace fossilstat {
namespace {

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

}  // namespace fossilstat
