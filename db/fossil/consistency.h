#pragma once

#include "core/pipeline.h"

namespace fossilstat::fossil {

// Readies a freshly decoded object for a driver. It clears what replaying ignores, and throws Damaged where a driver
// would follow a null pointer or an index out of range. The objects that it refers to have been through this.
void make_consistent(Object& object);

}  // namespace fossilstat::fossil
