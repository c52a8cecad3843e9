#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Reads a line of any compiler's listing, by the habits that IR printers and disassemblers share.
namespace fossilstat::explaining {

// Something that a compiler numbers as it pleases.
struct Name {
  enum class Kind : uint8_t { Value, Register, Label };

  Kind kind = Kind::Value;
  uint32_t begin = 0, end = 0;  // in Line::text
  uint64_t id = 0;              // equal for one name; neighbouring registers have neighbouring ids
  uint32_t count = 1;           // of registers
  bool is_defined = false;      // here, rather than used
  bool may_be_wider = false;    // in this syntax an operand does not say how many registers it takes
};

struct Line {
  std::string text;
  std::string shape;  // the text with '#' for each name's number, and single spaces
  std::vector<Name> names;
  uint32_t mnemonic_begin = 0, mnemonic_end = 0;
  bool is_label = false;

  std::string_view mnemonic() const {  // empty when it is no instruction
    return std::string_view(text).substr(mnemonic_begin, mnemonic_end - mnemonic_begin);
  }
};

// Some printers give an operand both its value's number and its register: "%5:v[2]".
enum class Naming : uint8_t { ByValue, ByRegister };

// Reads a line without its comments, address, encoding and hashes, and with one name for each operand. Nothing may be
// left of it. `line` is overwritten, so that its memory serves many lines.
void read_line(std::string_view text, Naming naming, Line& line);

// Reads all of `text` as it is.
Line read_verbatim(std::string_view text);

// The register, or range of them, that is `distance` further on: "v[6:7]" for "v[4:5]" and 2.
std::string shifted_register(std::string_view spelling, int64_t distance);

// Whether the line only says which source or binary this is.
bool is_identification(std::string_view text);

constexpr void mix_into(uint64_t& hash, uint64_t value) {
  hash = (hash ^ (hash >> 29) ^ value) * 0x9e3779b97f4a7c15 + 1;
}

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
constexpr bool is_letter(char letter) { return (letter | ' ') >= 'a' && (letter | ' ') <= 'z'; }
constexpr bool is_in_word(char letter) { return is_letter(letter) || is_digit(letter) || letter == '_'; }

}  // namespace fossilstat::explaining
