#include "replay/triage/symbols.h"

#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "core/file.h"

namespace fossilstat {
namespace {

// libdw's standard search would go on to debuginfod.
int find_local_debug_file(Dwfl_Module* module, void** user, const char* name, Dwarf_Addr base, const char* file,
                          const char* link, GElf_Word checksum, char** found) {
  int descriptor = dwfl_build_id_find_debuginfo(module, user, name, base, file, link, checksum, found);
  if (descriptor >= 0 || file == nullptr || link == nullptr) return descriptor;
  const unsigned char* id = nullptr;
  GElf_Addr unused = 0;
  const int id_size = dwfl_module_build_id(module, &id, &unused);
  for (const char* folder : {".", ".debug"}) {
    const Path path = Path(file).parent_path() / folder / link;
    const FileDescriptor candidate(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    Elf* elf = elf_begin(candidate.get(), ELF_C_READ_MMAP, nullptr);
    const void* its_id = nullptr;
    if (elf != nullptr && id_size > 0 && dwelf_elf_gnu_build_id(elf, &its_id) == id_size &&
        std::memcmp(id, its_id, id_size) == 0) {
      descriptor = fcntl(candidate.get(), F_DUPFD_CLOEXEC, 0);
    }
    elf_end(elf);
    if (descriptor >= 0) break;
  }
  return descriptor;
}

constexpr Dwfl_Callbacks local_files{.find_debuginfo = find_local_debug_file};

// Adds the function that holds the address, and those inlined into it there, from the innermost. A lambda's code may
// be described within any other entry, so all are searched.
bool find_functions(Dwarf_Die parent, Dwarf_Addr address, std::vector<Dwarf_Die>& functions) {
  Dwarf_Die child;
  for (int status = dwarf_child(&parent, &child); status == 0; status = dwarf_siblingof(&child, &child)) {
    const int tag = dwarf_tag(&child);
    const bool holds =
        (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) && dwarf_haspc(&child, address) == 1;
    const bool holds_below = find_functions(child, address, functions);
    if (holds) functions.push_back(child);
    if (holds || holds_below) return true;
  }
  return false;
}

std::string function_name_of(Dwarf_Die& function) {
  Dwarf_Attribute attribute;
  for (const unsigned name : {DW_AT_linkage_name, DW_AT_name}) {
    if (const char* text = dwarf_formstring(dwarf_attr_integrate(&function, name, &attribute)))
      return plain_function_name(text);
  }
  return "";
}

std::string source_path(const char* path) { return path != nullptr ? Path(path).lexically_normal() : ""; }

SourcePlace call_of(Dwarf_Die& unit, Dwarf_Die& inlined) {
  Dwarf_Attribute attribute;
  Dwarf_Word file = 0, line = 0;
  Dwarf_Files* files = nullptr;
  if (dwarf_formudata(dwarf_attr(&inlined, DW_AT_call_file, &attribute), &file) != 0 ||
      dwarf_formudata(dwarf_attr(&inlined, DW_AT_call_line, &attribute), &line) != 0 ||
      dwarf_getsrcfiles(&unit, &files, nullptr) != 0) {
    return {};
  }
  return {.file = source_path(dwarf_filesrc(files, file, nullptr, nullptr)), .line = static_cast<int>(line)};
}

}  // namespace

class Symbols::Library {
 public:
  explicit Library(const std::string& path) {
    if (session_ == nullptr) return;
    module_ = dwfl_report_elf(session_.get(), path.c_str(), path.c_str(), -1, 0, true);
    dwfl_report_end(session_.get(), nullptr, nullptr);
    if (module_ != nullptr) dwarf_ = dwfl_module_getdwarf(module_, &bias_);
  }

  const std::vector<SourcePlace>& at(uint64_t address) {
    std::vector<SourcePlace>& places = known_[address];
    if (!places.empty()) return places;
    places = described(address - bias_);
    if (places.back().function.empty()) places.back().function = symbol_at(address);
    return places;
  }

 private:
  std::vector<SourcePlace> described(Dwarf_Addr address) const {
    std::vector<SourcePlace> places(1);
    // Clang writes no index of addresses, so each unit is asked.
    Dwarf_CU* position = nullptr;
    Dwarf_Die unit, split_unit;
    uint8_t type = 0;
    do {
      if (dwarf_get_units(dwarf_, position, &position, nullptr, &type, &unit, nullptr) != 0) return places;
    } while (dwarf_haspc(&unit, address) != 1);

    if (Dwarf_Line* line = dwarf_getsrc_die(&unit, address)) {
      places[0].file = source_path(dwarf_linesrc(line, nullptr, nullptr));
      dwarf_lineno(line, &places[0].line);
    }
    const bool is_split =
        type == DW_UT_skeleton &&
        dwarf_cu_info(position, nullptr, nullptr, nullptr, &split_unit, nullptr, nullptr, nullptr) == 0 &&
        split_unit.addr != nullptr;
    std::vector<Dwarf_Die> functions;
    find_functions(is_split ? split_unit : unit, address, functions);
    for (Dwarf_Die& function : functions) {
      places.back().function = function_name_of(function);
      if (&function != &functions.back()) places.push_back(call_of(unit, function));
    }
    return places;
  }

  // In a stripped library, the nearest symbol is another function's.
  std::string symbol_at(uint64_t address) const {
    GElf_Off offset = 0;
    GElf_Sym symbol{};
    const char* name = dwfl_module_addrinfo(module_, address, &offset, &symbol, nullptr, nullptr, nullptr);
    return name != nullptr && offset < symbol.st_size ? plain_function_name(name) : "";
  }

  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_{dwfl_begin(&local_files), dwfl_end};
  Dwfl_Module* module_ = nullptr;
  Dwarf* dwarf_ = nullptr;
  Dwarf_Addr bias_ = 0;
  std::map<uint64_t, std::vector<SourcePlace>> known_;
};

Symbols::Symbols() = default;
Symbols::~Symbols() = default;

const std::vector<SourcePlace>& Symbols::at(const std::string& library, uint64_t address) {
  std::unique_ptr<Library>& known = libraries_[library];
  if (!known) known = std::make_unique<Library>(library);
  return known->at(address);
}

std::string plain_function_name(const std::string& symbol) {
  // What follows a dot or an at sign names a clone or a version.
  const std::string bare = symbol.substr(0, symbol.find_first_of(".@"));
  const std::unique_ptr<char, void (*)(void*)> demangled(
      bare.starts_with("_Z") ? abi::__cxa_demangle(bare.c_str(), nullptr, nullptr, nullptr) : nullptr, std::free);
  std::string_view rest = demangled ? demangled.get() : bare.c_str();

  std::string name;
  const auto skip = [&](std::string_view text) {
    const bool is_next = rest.starts_with(text);
    if (is_next) rest.remove_prefix(text.size());
    return is_next;
  };
  for (int depth = 0; !rest.empty();) {
    if (skip("(anonymous namespace)::") || skip(" const") || skip(" &&") || skip(" &")) continue;
    if (name.ends_with("operator") && depth == 0) {
      const size_t size = rest.starts_with("()") ? 2 : std::min(rest.find('('), rest.size());
      name += rest.substr(0, size);
      rest.remove_prefix(size);
      if (size > 0) continue;
    }
    const char letter = rest[0];
    rest.remove_prefix(1);
    if (letter == '<' || letter == '(' || letter == '[') {
      ++depth;
    } else if (letter == '>' || letter == ')' || letter == ']') {
      depth = std::max(depth - 1, 0);
    } else if (depth == 0) {
      letter == ' ' ? name.clear() : name.push_back(letter);  // what came before was the type of its result
    }
  }
  return name;
}

}  // namespace fossilstat
