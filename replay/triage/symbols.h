#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace fossilstat {

// A place in the source. What the debug information does not tell is empty or 0.
struct SourcePlace {
  std::string function;  // without its parameters and template arguments
  std::string file;
  int line = 0;
};

// Names addresses in libraries, with libdw. It reads each library once and each address once, so a thousand crashes in
// one place cost what one does. Debug information comes from this machine's files, and never from a debuginfod server.
class Symbols {
 public:
  Symbols();
  ~Symbols();

  // At least one place: that of the address, and then each call by which its function was inlined.
  const std::vector<SourcePlace>& at(const std::string& library, uint64_t address);

 private:
  class Library;
  std::map<std::string, std::unique_ptr<Library>> libraries_;
};

// "aco::emit" for the symbol of "void aco::(anonymous namespace)::emit<int>(Program*) [clone .cold]".
std::string plain_function_name(const std::string& symbol);

}  // namespace fossilstat
