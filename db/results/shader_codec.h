#pragma once

#include <charconv>
#include <deque>
#include <span>
#include <unordered_map>

#include "core/outcome.h"
#include "db/results/interned.h"

namespace fossilstat {

// What many shaders have in common: all but their values.
struct Shape {
  struct Field {
    std::string name;
    ValueType type = ValueType::Unsigned;

    auto operator<=>(const Field&) const = default;
  };

  int64_t id = 0;
  std::string executable;
  uint32_t subgroup_size = 0;
  std::vector<Field> fields;
};

// Walks nested JSON arrays of numbers, written with no spaces. Reports read millions of these.
class NumberCursor {
 public:
  NumberCursor(const Database& database, std::string_view text)
      : database_(database), at_(text.data()), end_(text.data() + text.size()) {}

  // Steps over brackets and commas, and tells whether a number follows.
  bool more() {
    while (at_ != end_ && (*at_ == ',' || *at_ == '[' || *at_ == ']')) ++at_;
    return at_ != end_;
  }
  // In two's complement.
  uint64_t integer() {
    int64_t number = 0;
    more();
    const auto [end, error] = std::from_chars(at_, end_, number);
    if (error != std::errc()) fail();
    at_ = end;
    return static_cast<uint64_t>(number);
  }
  double real();

 private:
  [[noreturn]] void fail() const;

  const Database& database_;
  const char* at_;
  const char* end_;
};

// Between shaders and the text of result.shaders. It must not outlive its transaction.
class ShaderCodec {
 public:
  explicit ShaderCodec(Database& database);

  std::string encode(std::span<const ShaderStats> shaders);
  std::vector<ShaderStats> decode(std::string_view text);

  const Shape& shape(int64_t id);
  Value read_value(NumberCursor& cursor, ValueType type);
  InternedTexts& phrases() { return phrases_; }

 private:
  int64_t shape_id(const ShaderStats& shader);
  void append_value(std::string& text, const Value& value);

  Database& database_;
  InternedTexts phrases_;
  std::unordered_map<int64_t, Shape> read_shapes_;
  std::deque<Shape> written_shapes_;  // the latest few
};

}  // namespace fossilstat
