#pragma once

#include "core/compiler_table.h"
#include "core/file.h"

namespace fossilstat::gl {

// In a worker, before it loads EGL: sets the variables that choose the row's driver and make it compile as it links.
// They are the same in every run, so they are no part of a run's settings. EGL reads the returned file.
FileDescriptor set_driver_variables(const CompilerRow& row);

}  // namespace fossilstat::gl
