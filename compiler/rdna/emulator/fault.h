#pragma once

#include "core/error.h"

namespace fossilstat::rdna::emulator {

// The program did something that has no defined result on the hardware, or could not be run to its end.
class Fault : public Error {
 public:
  using Error::Error;

  enum class Kind : uint8_t {
    Broken,
    Hazard,   // a register was used before its wait
    Endless,  // the step limit
    Lacking,  // the emulator's own shortcoming
  };
  Fault as(Kind which) && {
    kind = which;
    return std::move(*this);
  }

  Kind kind = Kind::Broken;
};

inline Fault lacks(std::string_view what) { return Fault("the emulator lacks {}", what).as(Fault::Kind::Lacking); }

}  // namespace fossilstat::rdna::emulator
